package distributed

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// sweepPlan is what a worker needs to train a weight. Its paths are absolute.
type sweepPlan struct {
	Settings         logs.Settings `json:"settings"`
	Base             string        `json:"base,omitempty"`
	Data             string        `json:"data,omitempty"`
	Platform         string        `json:"platform,omitempty"`
	Validation       string        `json:"validation,omitempty"`
	PlacementUpdates []int         `json:"log_placements"`
	Threads          int           `json:"threads"`
	Steps            []sweep.Step  `json:"steps"`
}

// Pareto is [sweep.Pareto], with each weight trained by a worker.
func (c *Client) Pareto(ctx context.Context, settings *sweep.Settings, options sweep.Options,
	scopes ...envs.Scope) (*logs.Run, error) {
	p, err := newSweepPlan(settings, options)
	if err != nil {
		return nil, err
	}
	s, err := c.open(ctx, options.Dir)
	if err != nil {
		return nil, err
	}
	defer s.server.Close()
	if term, running, _ := s.running(ctx); running && options.Fresh {
		return nil, fault.Inputf("the workflow %s is training in %s; leave out --fresh to attach to it, or first run: %s",
			workflowID(term), options.Dir, s.stopCommand(term))
	}
	if err := s.attach(ctx); err != nil {
		return nil, err
	}
	var j job
	err = sweep.Delegate(ctx, settings, options, scopes, func(steps []sweep.Step) (err error) {
		p.Steps = steps
		if len(steps) == 0 {
			return nil
		}
		j.Term, err = fence.Begin(options.Dir)
		if err != nil {
			return err
		}
		j.After = order(steps)
		return s.start(ctx, &plan{Sweep: p}, j)
	})
	if err == nil && len(p.Steps) > 0 {
		err = s.follow(ctx, j.Term)
	}
	if err != nil {
		return nil, err
	}
	run, err := logs.Read(logs.Folder(options.Dir))
	if err != nil {
		return nil, err
	}
	return run, run.WriteSummary()
}

// order makes each step wait for the nearest of its ancestors that is a step too.
func order(steps []sweep.Step) map[int]int {
	after := map[int]int{}
	for i, step := range steps {
		for _, code := range slices.Backward(step.Ancestors) {
			if first := slices.IndexFunc(steps, func(s sweep.Step) bool { return s.Code == code }); first >= 0 {
				after[i] = first
			}
		}
	}
	return after
}

func newSweepPlan(settings *sweep.Settings, options sweep.Options) (*sweepPlan, error) {
	problem, err := settings.Check()
	if err != nil {
		return nil, err
	}
	absolute := func(path string) string {
		if full, err := filepath.Abs(path); err == nil && path != "" {
			return full
		}
		return path
	}
	each := func(list string) string {
		paths := setting.Paths(list)
		for i := range paths {
			paths[i] = absolute(paths[i])
		}
		return strings.Join(paths, ",")
	}
	base := options.Base
	if !strings.HasPrefix(base, models.BuiltinPrefix) {
		base = absolute(base)
	}
	flags := setting.Text(settings)
	for name, file := range envs.AboutOf(problem).Files {
		flags[name] = cmp.Or(file.Path, each(flags[name]))
	}
	return &sweepPlan{
		Settings: logs.Settings{Env: settings.Env, Flags: flags},
		Base:     base, Data: each(options.Data), Validation: each(options.Validation), Platform: absolute(options.Platform),
		PlacementUpdates: options.PlacementUpdates, Threads: options.Threads,
	}, nil
}
