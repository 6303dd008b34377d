package models

import (
	"os"
	"strings"

	"github.com/ppotrain/ppotrain/internal/tensorfile"
)

// BuiltinPrefix followed by the name of a [Builtin] stands for that checkpoint's file.
const BuiltinPrefix = "builtin:"

// Open is [Load] for a file or a built-in checkpoint.
func Open(name string) (_ *Checkpoint, hash string, _ error) {
	builtin, isBuiltin := strings.CutPrefix(name, BuiltinPrefix)
	_, err := os.Stat(name)
	if !isBuiltin || err == nil {
		return Load(name)
	}
	c, err := Builtin(builtin)
	if err != nil {
		return nil, "", err
	}
	data, err := c.MarshalBinary()
	return c, tensorfile.Hash(data), err
}
