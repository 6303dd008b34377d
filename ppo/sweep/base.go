package sweep

import (
	"os"
	"strings"

	"github.com/ppotrain/ppotrain/internal/tensorfile"
	"github.com/ppotrain/ppotrain/models"
)

// BuiltinPrefix followed by the name of a [models.Builtin] stands for that checkpoint's file.
const BuiltinPrefix = "builtin:"

// LoadBase is [models.Load] for a file or a built-in checkpoint.
func LoadBase(name string) (_ *models.Checkpoint, hash string, _ error) {
	builtin, isBuiltin := strings.CutPrefix(name, BuiltinPrefix)
	if _, err := os.Stat(name); !isBuiltin || err == nil {
		return models.Load(name)
	}
	c, err := models.Builtin(builtin)
	if err != nil {
		return nil, "", err
	}
	data, err := c.MarshalBinary()
	return c, tensorfile.Hash(data), err
}
