package logs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// A run's validation dataset has one of these names, by its environment's format.
const (
	ValidationArchive = "validation.npz"
	ValidationJSON    = "validation.json"
)

// Validation returns the path of the run's validation dataset.
func (f Folder) Validation() string {
	path := filepath.Join(string(f), ValidationJSON)
	_, archiveErr := os.Stat(filepath.Join(string(f), ValidationArchive))
	if _, err := os.Stat(path); err == nil && archiveErr != nil {
		return path
	}
	return filepath.Join(string(f), ValidationArchive)
}

// WriteValidation stores the validation dataset under one of its names, after its hash.
func (f Folder) WriteValidation(name string, write func(io.Writer) error) error {
	path := filepath.Join(string(f), name)
	atomicfile.RemoveLeftovers(path)
	return atomicfile.Write(path, func(w io.Writer) error {
		hash := sha256.New()
		if err := write(io.MultiWriter(w, hash)); err != nil {
			return err
		}
		return atomicfile.WriteBytes(f.log("validation.sha256"), fmt.Appendf(nil, "%x\n", hash.Sum(nil)))
	})
}

// CheckValidation reports whether the validation dataset is the one that was stored. If the dataset or its hash
// is missing, the error wraps [fs.ErrNotExist].
func (f Folder) CheckValidation() error {
	want, err := readFile(f.log("validation.sha256"))
	if err != nil {
		return err
	}
	hash, err := atomicfile.Hash(f.Validation())
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; run the training command again to restore it", err)
	} else if err != nil {
		return err
	}
	if hash != strings.TrimSpace(string(want)) {
		return fault.Inputf("%s is not the file that the run validates on; "+
			"move it away, and the training command will write that one again", f.Validation())
	}
	return nil
}
