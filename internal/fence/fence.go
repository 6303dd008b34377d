// Package fence lets processes on several machines take over each other's work in one folder, with no lock.
//
// An attempt works in a folder of its own, and changes the shared files only by renaming through its gate: an empty
// folder that is made once. Its successor deletes that gate before it reads anything. So wherever an attempt is
// paused, each of its renames either came before the successor began, or fails.
//
//	<dir>/.attempts/gates/<term>/<unit>/<attempt>
//	<dir>/.attempts/work/<term>/<unit>/<attempt>
package fence

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// Term is one command's hold on a folder. Attempts are numbered within it, and end with it.
type Term struct {
	Dir  string `json:"dir"`
	Name string `json:"name"`
}

const revokedPrefix = "revoked-"

func gates(dir string) string { return filepath.Join(dir, ".attempts", "gates") }
func work(dir string) string  { return filepath.Join(dir, ".attempts", "work") }

// Path returns the place of a file that lasts as long as the term. Its name must not be a number.
func (t Term) Path(name string) string { return filepath.Join(gates(t.Dir), t.Name, name) }

// Begin ends any earlier term in a folder, and starts one. The caller must keep others from doing so meanwhile.
func Begin(dir string) (Term, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = Clear(dir)
	}
	if err != nil {
		return Term{}, err
	}
	t := Term{Dir: dir, Name: strings.ToLower(rand.Text()[:16])}
	return t, atomicfile.MakeDir(t.Path(""))
}

// Current returns the term that has begun in a folder and not ended.
func Current(dir string) (t Term, found bool) {
	dir, _ = filepath.Abs(dir)
	entries, _ := os.ReadDir(gates(dir))
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), revokedPrefix) {
			return Term{Dir: dir, Name: entry.Name()}, true
		}
	}
	return Term{}, false
}

// Clear ends whatever term a folder has.
func Clear(dir string) error {
	entries, err := os.ReadDir(gates(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if err := revoke(filepath.Join(gates(dir), entry.Name())); err != nil {
			return err
		}
	}
	_ = os.RemoveAll(work(dir)) // only scratch, which a stalled attempt may still be filling
	return nil
}

// End takes the right to publish from every attempt of the term.
func (t Term) End() error {
	if err := revoke(t.Path("")); err != nil {
		return err
	}
	_ = os.RemoveAll(filepath.Join(work(t.Dir), t.Name)) // as in Clear
	return nil
}

// revoke renames a folder first, so that nothing half deleted is published from it. It must then be deleted too,
// since a client of a network file system can still reach a renamed folder by its handle.
func revoke(path string) error {
	moved := filepath.Join(filepath.Dir(path), revokedPrefix+rand.Text())
	err := robustio.Rename(path, moved)
	if err == nil {
		err = os.RemoveAll(moved)
		if err != nil { // a rename that was under way may have landed in it
			err = robustio.RemoveAll(moved)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot shut out an earlier attempt: %w", err)
	}
	return nil
}
