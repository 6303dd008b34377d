package models

import "embed"

// builtin holds the checkpoints that are part of the program. "make models" trains them, with the settings beside them.
//
//go:embed builtin/*.safetensors
var builtin embed.FS
