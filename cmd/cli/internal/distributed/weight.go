package distributed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	var weights []envs.Weight
	if !settings.Network.Conditioned {
		weight, err := envs.ParseCode(step.Code)
		if err != nil {
			return err
		}
		weights = append(weights, weight)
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
		Base: p.Base, Validation: p.Validation, PlacementUpdates: p.PlacementUpdates,
		Hooks: sweep.Hooks{Saved: m.saved, Noted: note, Started: func(task sweep.Task) {
			if task.Done > 0 {
				note(fmt.Sprintf("continuing after update %d", task.Done))
			}
		}},
	}, weights...)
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
	names, outgoing := sweep.Files(m.own, m.code), filepath.Join(m.attempt.Work, "outgoing")
	for _, name := range names {
		if err := atomicfile.CopyFile(filepath.Join(m.own, name), outgoing); err != nil {
			return err
		}
		if err := m.attempt.Publish(outgoing, filepath.Join(m.shared, name)); err != nil {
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

// sharedPathError is an error that names the files which the user can find, not the attempt's copies.
type sharedPathError struct {
	error
	*mirror
}

func (e sharedPathError) Error() string { return strings.ReplaceAll(e.error.Error(), e.own, e.shared) }
func (e sharedPathError) Unwrap() error { return e.error }
