package distributed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/ppo"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// train does one step in a private copy of the run, with the very code of a local sweep, and publishes its saves.
// So its locks, appends and repairs touch nothing that another attempt uses.
func (p *sweepPlan) train(ctx context.Context, shared string, unit int, attempt *fence.Attempt,
	threads int, note func(string)) error {
	step := p.Steps[unit]
	settings, err := sweep.StoredSettings(p.Settings)
	if err != nil {
		return err
	}
	scope, err := envs.ParseScope(step.Code)
	if err != nil {
		return err
	}
	m := &mirror{attempt: attempt, shared: shared, own: filepath.Join(attempt.Work, "run"), code: step.Code}
	for _, code := range append([]string{"", step.Code}, step.Ancestors...) {
		for _, name := range sweep.Files(shared, code) {
			if err := atomicfile.CopyFile(filepath.Join(shared, name), filepath.Join(m.own, name)); err != nil {
				return err
			}
		}
	}
	_, err = sweep.Pareto(ctx, settings, sweep.Options{
		Dir: m.own, Updates: step.Updates, Threads: cmp.Or(threads, p.Threads),
		Base: p.Base, Data: p.Data, Validation: p.Validation, Platform: p.Platform,
		PlacementUpdates: p.PlacementUpdates,
		Hooks: sweep.Hooks{Saved: m.saved, Noted: note, Started: func(task sweep.Task) {
			if task.Done > 0 {
				note(fmt.Sprintf("continuing after update %d", task.Done))
			}
		}},
	}, scope)
	if err == nil {
		return m.publish()
	}
	if ctx.Err() != nil || errors.Is(err, ppo.ErrNonFinite) {
		err = errors.Join(err, m.publish()) // the last save may have been passed over
	}
	return sharedPathError{err, m}
}

// mirror keeps a weight's files in the shared folder up with an attempt's own.
type mirror struct {
	attempt           *fence.Attempt
	shared, own, code string
	next              time.Time // when a save is next published
}

// saved passes over a save if publishing, which copies whole logs, would take over a tenth of the time.
func (m *mirror) saved(string) error {
	start := time.Now()
	if start.Before(m.next) {
		return nil
	}
	err := m.publish()
	m.next = start.Add(10 * time.Since(start))
	return err
}

func (m *mirror) publish() error {
	names := sweep.Files(m.own, m.code)
	for _, name := range names {
		if err := m.publishFile(name); err != nil {
			return err
		}
	}
	for _, name := range sweep.Files(m.shared, m.code) {
		if !slices.Contains(names, name) { // an earlier attempt's TensorBoard file
			if err := m.attempt.Remove(filepath.Join(m.shared, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// publishFile replaces a file through the gate, except that it appends to a TensorBoard file that is already there:
// a running TensorBoard keeps reading the file that it opened. That needs no gate, since each attempt writes its
// events under a new name, and deletes the others'.
func (m *mirror) publishFile(name string) error {
	own, shared := filepath.Join(m.own, name), filepath.Join(m.shared, name)
	if strings.HasPrefix(name, "tensorboard") {
		if err := extend(shared, own); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	outgoing := filepath.Join(m.attempt.Work, "outgoing")
	if err := atomicfile.CopyFile(own, outgoing); err != nil {
		return err
	}
	return m.attempt.Publish(outgoing, shared)
}

// extend appends the rest of a file to a copy of its beginning.
func extend(beginning, whole string) error {
	file, err := os.Open(whole)
	if err != nil {
		return err
	}
	defer file.Close()
	copied, err := os.OpenFile(beginning, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	size, err := copied.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = io.Copy(copied, io.NewSectionReader(file, size, math.MaxInt64-size))
	}
	return errors.Join(err, copied.Close())
}

// sharedPathError is an error that names the files which the user can find, not the attempt's copies.
type sharedPathError struct {
	error
	*mirror
}

func (e sharedPathError) Error() string { return strings.ReplaceAll(e.error.Error(), e.own, e.shared) }
func (e sharedPathError) Unwrap() error { return e.error }
