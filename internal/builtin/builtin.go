// Package builtin holds the checkpoints that are part of the program. "make models" trains them, with the settings
// beside them.
package builtin

import "embed"

//go:embed *.safetensors
var files embed.FS

// Checkpoint returns a checkpoint file's bytes: "workflow", which is conditioned, or "jobshop".
func Checkpoint(name string) ([]byte, error) { return files.ReadFile(name + ".safetensors") }
