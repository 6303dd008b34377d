package sweep

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
)

// entries returns the names in a folder that belong to its run. Whatever else the user keeps there is left alone.
func (r *run) entries() []string {
	names := []string{"models", "state", "logs", "tensorboard", "plots", "report.html", "configurations", logs.ValidationArchive}
	return slices.Compact(append(names, r.validationName()))
}

func (r *run) validationName() string {
	if envs.AboutOf(r.problem).JSONDatasets {
		return logs.ValidationJSON
	}
	return logs.ValidationArchive
}

// firstEntry returns the path of something that a new run could overwrite, or "".
func (r *run) firstEntry() string {
	for _, name := range r.entries() {
		path := filepath.Join(r.options.Dir, name)
		info, err := os.Stat(path)
		if err != nil || atomicfile.Same(path, r.options.Validation) {
			continue
		}
		if !info.IsDir() {
			return path
		}
		inside, _ := os.ReadDir(path)
		for _, entry := range inside {
			if !strings.HasPrefix(entry.Name(), ".") {
				return filepath.Join(path, entry.Name())
			}
		}
	}
	return ""
}

// setAside moves the run to previous/<n> if Options.Fresh asks for it. The entries gather in previous/moving, so
// that a move which was cut short is seen, and finished, by the next command.
func (r *run) setAside() error {
	previous := filepath.Join(r.options.Dir, "previous")
	moving := filepath.Join(previous, "moving")
	if _, err := os.Stat(moving); err != nil && (!r.options.Fresh || r.firstEntry() == "") {
		return nil
	}
	if err := r.locks.alone(); err != nil {
		return err
	}
	if err := r.takeOver(); err != nil {
		return err
	}
	if err := atomicfile.MakeDir(moving); err != nil {
		return fmt.Errorf("cannot set the run aside: %w", err)
	}
	for _, name := range r.entries() {
		from, to := filepath.Join(r.options.Dir, name), filepath.Join(moving, name)
		var err error
		if atomicfile.Same(from, r.options.Validation) || atomicfile.Same(from, r.options.Data) {
			err = atomicfile.CopyFile(from, to)
		} else {
			_, err = os.Lstat(from) // on some systems, Rename waits for a missing file
			if err == nil {
				err = robustio.Rename(from, to)
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot set the run aside: %w", err)
		}
	}
	for n := 1; ; n++ {
		target := filepath.Join(previous, strconv.Itoa(n))
		if _, err := os.Lstat(target); err == nil {
			continue
		}
		err := errors.Join(atomicfile.SyncDir(moving), atomicfile.SyncDir(r.options.Dir), robustio.Rename(moving, target))
		if err != nil {
			return fmt.Errorf("cannot set the run aside: %w", err)
		}
		r.options.Hooks.note("the earlier run is now in " + target)
		if _, err := os.Stat(r.options.Base); r.base != nil && err != nil && !strings.HasPrefix(r.options.Base, models.BuiltinPrefix) {
			r.options.Hooks.note("the --base file moved with it; to continue this run later, name the file there")
		}
		return atomicfile.SyncDir(previous)
	}
}
