package sweep

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/logs"
)

// Step is a task for someone else to do.
type Step struct {
	Task
	// Ancestors are the codes of the weights that must be finished first, from its parent to the base.
	Ancestors []string
}

// Delegate sets the folder up as [Pareto] does, and calls start with the steps that remain, each after its
// ancestors. Nobody trains in the folder, or can begin to, until start returns.
//
// To do a step, copy the [Files] of the run, of the ancestors and of the weight to another folder, call Pareto there
// for the scope with the step's code, and copy the weight's files back.
func Delegate(
	ctx context.Context, settings *Settings, options Options, scopes []envs.Scope, start func([]Step) error,
) (err error) {
	options.delegated = true
	r, jobs, err := newRun(ctx, settings, options, func(objectives int) ([]*job, error) {
		return planPareto(settings, options, scopes, objectives)
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.locks.release()) }()
	if err := r.open(ctx); err != nil {
		return err
	}
	if err := r.locks.alone(); err != nil {
		return err
	}
	var steps []Step
	for _, j := range r.possible(jobs) {
		if err := r.claim(j); err != nil {
			return err
		}
		step := Step{Task: j.task()}
		for ancestor := j.parent; ancestor != nil; ancestor = ancestor.parent {
			step.Ancestors = append(step.Ancestors, ancestor.scope.Code())
		}
		if !j.settled {
			steps = append(steps, step)
		}
	}
	return start(steps)
}

// takeOver shuts out the workers that an earlier command delegated to, since they hold no locks.
func (r *run) takeOver() error {
	if _, found := fence.Current(r.options.Dir); !found {
		return nil
	}
	r.options.Hooks.note("an earlier command left this run with workers; they can no longer write to it")
	return fence.Clear(r.options.Dir)
}

// Files returns the paths, from a run's folder, of the files that a weight has, or with no code those that the
// weights share. Replacing them one by one in this order leaves, at any point, a run that can continue.
func Files(dir, code string) (paths []string) {
	// add lists a folder's files that pass a test.
	add := func(folder string, wanted func(name string) bool) {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && !strings.HasPrefix(name, ".") && wanted(name) {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	among := func(names ...string) func(string) bool {
		return func(name string) bool { return slices.Contains(names, name) }
	}
	if code == "" {
		add("logs", among("settings.json", "validation.sha256"))
		add("", among(logs.ValidationArchive, logs.ValidationJSON))
		return paths
	}
	own := logs.Stem(code)
	add("logs", func(name string) bool {
		// A conditioned policy logs the baselines of every weight.
		return among(own+".train.csv", own+".validation.csv", own+".placements.csv", own+".baselines.csv")(name) ||
			(code == envs.Conditioned.Code() && strings.HasSuffix(name, ".baselines.csv"))
	})
	add(filepath.Join("tensorboard", own), func(name string) bool { return strings.HasPrefix(name, "events.") })
	add("state", among(own+".safetensors"))
	add("models", among(own+".safetensors"))
	add("logs", among(own+".front.csv", own+".comparison.csv", own+".example.csv", own+".progress.json"))
	return paths
}
