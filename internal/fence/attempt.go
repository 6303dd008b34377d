package fence

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// ErrSuperseded is wrapped by the error of an attempt that has lost its right to publish.
var ErrSuperseded = errors.New("a later attempt or another command has taken this work over")

// Attempt is one try at one unit of work.
type Attempt struct {
	// Work is a folder that nobody else reads.
	Work string
	gate string
}

// Claim shuts out a unit's attempts with lower numbers, and fails if there is one with a higher.
func (t Term) Claim(unit, number int) (*Attempt, error) {
	unitGates := t.Path(strconv.Itoa(unit))
	unitWork := filepath.Join(work(t.Dir), t.Name, strconv.Itoa(unit))
	a := &Attempt{Work: filepath.Join(unitWork, strconv.Itoa(number)), gate: filepath.Join(unitGates, strconv.Itoa(number))}
	// Never MkdirAll, which would bring an ended term back.
	err := os.Mkdir(unitGates, 0o777)
	if err == nil || errors.Is(err, fs.ErrExist) {
		err = os.Mkdir(a.gate, 0o777)
	}
	// Each makes its gate before it looks for others, so of any two, at least one sees the other.
	var others []os.DirEntry
	if err == nil {
		others, err = os.ReadDir(unitGates)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
		return nil, ErrSuperseded
	} else if err != nil {
		return nil, err
	}
	for _, other := range others {
		n, _ := strconv.Atoi(other.Name())
		switch {
		case n > number:
			return nil, ErrSuperseded
		case n < number:
			if err := revoke(filepath.Join(unitGates, other.Name())); err != nil {
				return nil, err
			}
			_ = os.RemoveAll(filepath.Join(unitWork, other.Name())) // as in Clear
		}
	}
	return a, os.MkdirAll(a.Work, 0o777)
}

// Publish moves a file or a folder, which must be closed and synced, from under Work to its shared place.
func (a *Attempt) Publish(from, to string) error {
	passing := filepath.Join(a.gate, rand.Text())
	err := robustio.Rename(from, passing)
	if err == nil {
		err = atomicfile.MakeDir(filepath.Dir(to))
	}
	if err == nil {
		err = robustio.Rename(passing, to)
	}
	if err == nil {
		err = atomicfile.SyncDir(filepath.Dir(to))
	}
	return a.explain(to, err)
}

// Remove deletes a shared file.
func (a *Attempt) Remove(path string) error {
	passing := filepath.Join(a.gate, rand.Text())
	err := robustio.Rename(path, passing)
	if err == nil {
		err = os.Remove(passing)
	}
	return a.explain(path, err)
}

// Superseded reports whether the attempt has been shut out. It explains a failure, and guards nothing.
func (a *Attempt) Superseded() bool {
	_, err := os.Stat(a.gate)
	return errors.Is(err, fs.ErrNotExist)
}

func (a *Attempt) explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if a.Superseded() {
		err = ErrSuperseded
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Close deletes the working folder, as far as it can. The gate stays, to turn away a lower attempt that begins late.
func (a *Attempt) Close() { _ = os.RemoveAll(a.Work) }
