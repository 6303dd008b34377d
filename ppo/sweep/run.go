package sweep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/internal/tensorfile"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
)

// run is what the weights of one command share.
type run struct {
	settings   *Settings
	options    Options
	problem    envs.Problem
	source     envs.Problem // of the training instances
	objectives envs.ObjectiveList
	stored     logs.Settings
	folder     logs.Folder
	locks      locks

	validation []envs.Instance    // nil if they are played remotely
	data       []logs.Datum       // the user's own instances
	base       *models.Checkpoint // from Options.Base
	baseHash   string

	weightBytes float64           // a low estimate of what one weight holds while it trains
	weights     []envs.Goal       // that are left to train
	fronts      map[string]scores // by baseline, at those weights
	frontsMutex sync.Mutex
}

// newRun checks all the input, before anything is written.
func newRun(ctx context.Context, settings *Settings, options Options, plan planner) (*run, []*job, error) {
	// A folder that cannot be read is reported when it is opened.
	if stored, err := logs.Folder(options.Dir).ReadSettings(); err == nil && !options.Fresh {
		if err := settings.adopt(stored); err != nil {
			return nil, nil, err
		}
	}
	problem, err := settings.Check()
	if err != nil {
		return nil, nil, err
	}
	jobs, err := plan(len(envs.AboutOf(problem).Objectives))
	if err != nil {
		return nil, nil, err
	}
	r, err := readInputs(ctx, settings, options, problem)
	return r, jobs, err
}

// readInputs returns a run with its base and its instances.
func readInputs(ctx context.Context, settings *Settings, options Options, problem envs.Problem) (_ *run, err error) {
	r := &run{
		settings: settings, options: options, problem: problem, folder: logs.Folder(options.Dir), locks: locks{dir: options.Dir},
		stored: Stored(settings.Env, settings, problem), fronts: map[string]scores{}, source: problem,
		objectives: envs.AboutOf(problem).Objectives,
	}
	if info, err := os.Stat(options.Dir); err == nil && !info.IsDir() {
		return nil, fault.Inputf("--dir %s is a file, not a folder", options.Dir)
	}
	if options.Base != "" {
		if err := r.readBase(); err != nil {
			return nil, fault.Inputf("--base: %w", err)
		}
	}
	if err := envs.Prepare(ctx, problem, options.Threads); err != nil {
		return nil, err
	}
	if err := r.readOwn(); err != nil {
		return nil, fault.Input(err)
	}
	r.weightBytes, err = checkMemory(ctx, settings, options, r.source, memoryLimit())
	if err != nil || r.validation != nil {
		return r, err
	}
	r.validation, err = settings.ValidationInstances(problem)
	if errors.Is(err, envs.ErrNoInstances) && options.Remote != nil {
		return r, nil
	}
	return r, err
}

func (r *run) readBase() (err error) {
	r.base, r.baseHash, err = models.Open(r.options.Base)
	if err != nil {
		return err
	}
	if err := r.base.Fits(r.settings.Env, r.problem.Shape()); err != nil {
		return fmt.Errorf("%s: %w", r.options.Base, err)
	}
	if view := r.base.Model.Shape.View; view != r.problem.Shape().View {
		if view == "" || r.problem.Shape().Extends != view {
			return fmt.Errorf("%s: it needs --features %s", r.options.Base, view)
		}
		r.base.Model, err = r.base.Model.Widened(r.problem.Shape())
		if err != nil {
			return fmt.Errorf("%s: %w", r.options.Base, err)
		}
	}
	wanted := r.network()
	if wanted.Conditioned {
		r.base.Model = r.base.Model.Conditioned(wanted.Objectives)
	}
	has := r.base.Model.Config
	if wanted.Conditioned && has.Objectives != wanted.Objectives {
		return fmt.Errorf("%s: it is conditioned on the weights of %d objectives, and the run has %d",
			r.options.Base, has.Objectives, len(r.objectives))
	}
	if has != wanted {
		return fmt.Errorf("%s: its network needs --hidden %d --gnn-layers %d --neighbour-pooling %s --graph-pooling %s "+
			"--conditioned=%t --encoder %s",
			r.options.Base, has.Hidden, has.Layers, has.Neighbours, has.Readout, has.Conditioned, has.Encoder)
	}
	r.stored.Flags[baseSetting] = setting.HashPrefix + r.baseHash
	return nil
}

// network returns the settings' network, with an input for each weight that it must be told.
func (r *run) network() models.Config {
	config := r.settings.Network
	config.Objectives = 0
	if config.Conditioned && len(r.objectives) > 2 && !r.problem.Shape().ShowsGoal {
		config.Objectives = len(r.objectives)
	}
	return config
}

// open makes the folder a run with these settings, or checks that it is one. Others wait until locks.join.
func (r *run) open(ctx context.Context) error {
	if err := r.locks.enter(ctx); err != nil {
		return err
	}
	if err := r.setAside(); err != nil {
		return err
	}
	stored, err := r.folder.ReadSettings()
	switch {
	case errors.Is(err, logs.ErrNoRun):
		if entry := r.firstEntry(); entry != "" {
			return fault.Inputf("%s has no logs/settings.json, but %s is in the way; choose another --dir, or add --fresh to set it aside", r.folder, entry)
		}
		err = r.folder.WriteSettings(r.stored)
	case err != nil:
		err = fault.Input(err)
	default:
		err = checkUnchanged("the run in "+string(r.folder), stored, r.stored)
		if err == nil && !maps.Equal(stored.Paths, r.stored.Paths) {
			stored.Paths = r.stored.Paths
			err = r.folder.WriteSettings(stored)
		}
	}
	if err == nil {
		err = r.takeOver()
	}
	if err == nil && r.data != nil {
		err = r.folder.WriteData(r.data)
	}
	if err != nil || r.validation == nil {
		return err
	}
	return r.saveValidation(ctx)
}

// saveValidation puts the validation instances in the folder, where later commands look for them.
func (r *run) saveValidation(ctx context.Context) error {
	episode, err := r.validation[0].Start(ctx, envs.Even(len(r.objectives)))
	if err != nil {
		return err
	}
	var edges []logs.Edge
	for _, e := range episode.Graph().Edges {
		edges = append(edges, logs.Edge{From: int(e.From), To: int(e.To)})
	}
	if err := r.folder.WriteGraph(edges); err != nil {
		return err
	}
	datasets := envs.DatasetsOf(r.problem)
	if datasets == nil {
		return nil
	}
	if err := r.folder.CheckValidation(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return r.folder.WriteValidation(r.validationName(), func(w io.Writer) error {
		if r.validationIsFile() {
			return atomicfile.Copy(w, r.options.Validation)
		}
		return datasets.WriteDataset(w, len(r.validation), func(i int) (envs.Instance, error) { return r.validation[i], ctx.Err() })
	})
}

// claim loads a job's state, and locks its weight unless nothing is left to do. So processes that train different
// weights can all read the same finished base.
func (r *run) claim(j *job) error {
	if err := r.inspect(j); err == nil && j.settled {
		if !j.needed {
			r.options.Hooks.note(fmt.Sprintf("%s: already done, after %d updates", logs.Title(j.scope.Code()), j.state.optimizer.Updates))
		}
		return nil
	}
	if err := r.locks.lock(j.scope.Code()); err != nil {
		return err
	}
	return r.inspect(j) // again, as another process may have saved in between
}

func (r *run) inspect(j *job) (err error) {
	code := j.scope.Code()
	model, modelErr := tensorfile.Read(r.folder.Model(code))
	j.state, err = r.loadState(code)
	switch {
	case errors.Is(err, fs.ErrNotExist) && errors.Is(modelErr, fs.ErrNotExist):
		return nil
	case err != nil:
		return fault.Inputf("weight %s cannot continue: %w\nnothing was changed; restore that file, or move %s and %s away to train this weight again",
			code, err, r.statePath(code), r.folder.Model(code))
	}
	// An ancestor that has finished its own training is taken as it is.
	if j.needed && j.state.Done {
		j.updates = j.state.optimizer.Updates
	}
	progress, err := r.folder.ReadProgress(code)
	j.settled = j.state.Done && j.state.optimizer.Updates >= j.updates &&
		bytes.Equal(model, j.state.best) && err == nil && progress.Done && progress.Update == j.state.optimizer.Updates &&
		r.folder.At(code, j.state.Logs)
	return nil
}
