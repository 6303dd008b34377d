package sweep

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/logs"
)

// ErrBusy is wrapped by the error for a weight or a run that another process is training.
var ErrBusy = errors.New("is in use by another process")

// locks are a process's locks in a run folder. The system releases them when the process ends, however it ends.
type locks struct {
	dir  string
	held map[string]*flock.Flock
}

const (
	setupLock = "setup" // held alone while the folder is checked or created
	runLock   = "run"   // shared by all who train in the folder
)

func (l *locks) file(name string) *flock.Flock {
	if l.held[name] == nil {
		l.held[name] = atomicfile.NewLock(filepath.Join(l.dir, ".locks", name))
	}
	return l.held[name]
}

func (l *locks) explain(what string, locked bool, err error) error {
	switch {
	case err != nil:
		return fmt.Errorf("cannot lock %s: %w", what, err)
	case !locked:
		return fmt.Errorf("%s %w; wait for it, or stop it", what, ErrBusy)
	}
	return nil
}

// enter waits for any other process to finish setting the folder up.
func (l *locks) enter(ctx context.Context) error {
	l.held = map[string]*flock.Flock{}
	if err := atomicfile.MakeDir(filepath.Join(l.dir, ".locks")); err != nil {
		return fmt.Errorf("cannot write the run folder %s: %w", l.dir, err)
	}
	locked, err := l.file(setupLock).TryLockContext(ctx, 20*time.Millisecond)
	return l.explain("the run folder "+l.dir, locked, err)
}

// alone checks that nobody trains in the folder. Nobody can begin to until join.
func (l *locks) alone() error {
	locked, err := l.file(runLock).TryLock()
	return errors.Join(l.explain("the run in "+l.dir, locked, err), l.file(runLock).Unlock())
}

// join ends the set-up that enter began.
func (l *locks) join() error {
	locked, err := l.file(runLock).TryRLock()
	return errors.Join(l.explain("the run in "+l.dir, locked, err), l.file(setupLock).Unlock())
}

func (l *locks) lock(code string) error {
	locked, err := l.file(logs.Stem(code)).TryLock()
	return l.explain(logs.Title(code)+" in "+l.dir, locked, err)
}

func (l *locks) unlock(code string) error { return l.file(logs.Stem(code)).Unlock() }

func (l *locks) release() (err error) {
	for _, lock := range l.held {
		err = errors.Join(err, lock.Unlock())
	}
	return err
}
