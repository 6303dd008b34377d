package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

const (
	runsFolder = "runs"  // holds the runs that are given no --dir
	seedPrefix = "seed-" // begins the name of each run of --seeds
)

// training is what pareto and train share.
type training struct {
	settings *sweep.Settings
	problem  envs.Problem
	options  sweep.Options
	name     string
	seeds    []uint64
}

func newTraining() *training { return &training{options: sweep.DefaultOptions(""), name: "default"} }

func (t *training) Flags(flags *flag.FlagSet) {
	o := &t.options
	flags.StringVar(&o.Dir, "dir", "", "run `FOLDER` (default: runs/<name>_<jobs>_<devices> for placement, else runs/<name>_<env>)")
	flags.StringVar(&t.name, "name", t.name, "`NAME` in the default run folder")
	flags.Var(setting.Value(&o.Updates), "updates", "`N` updates a weight; more extends a run; --conditioned takes 8 times the default")
	flags.Var(setting.List(&t.seeds), "seeds", "`LIST` of seeds, each trained in <dir>/seed-<seed>; it overrides --seed")
	flags.StringVar(&o.Validation, "validation", "", "npz `FILE` of the instances that pick the best checkpoints (default: generated)")
	flags.StringVar(&o.Base, "base", "", "checkpoint `FILE` to start from")
	flags.BoolVar(&o.Fresh, "fresh", false, "move an earlier run to <dir>/previous, and start over")
	flags.Var(setting.List(&o.PlacementUpdates), "log-placements", "`LIST` of updates after which a placement is logged, besides the last")
	threadsFlag(flags, &o.Threads)
}

func declareTraining(own setting.Binder) []cli.Flag {
	settings, _ := sweep.DefaultSettings(defaultEnv) // the name is registered
	learning := declare(learningFlags, &settings.Network, &settings.PPO)
	flags := slices.Concat(declare("", newTraining(), own), declareEnvironments(), learning)
	return withNew(flags, declare("", settings))
}

type trainFunc func(context.Context, *sweep.Settings, sweep.Options) (*logs.Run, error)

// trainingAction parses the shared flags and the command's own, and then trains.
func trainingAction(own setting.Binder, train trainFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		t, err := parseTraining(c, own)
		if err != nil {
			return err
		}
		return t.run(c.Context, train)
	}
}

func parseTraining(c *cli.Context, own setting.Binder) (t *training, err error) {
	t = newTraining()
	if t.settings, err = chosenSettings(c); err != nil {
		return nil, err
	}
	if path := c.String("base"); path != "" {
		// The architecture and the features are the base's, unless a flag contradicts them.
		base, _, err := models.Load(path)
		if err != nil {
			return nil, fault.Inputf("--base: %w", err)
		}
		t.settings.Network = base.Model.Config
		if view := base.Model.Shape.View; view != "" && base.Env == t.settings.Env {
			if err := setting.Apply(map[string]string{"features": view}, t.settings); err != nil {
				return nil, fault.Inputf("--base: %s: %w", path, err)
			}
		}
	}
	if c.Bool("conditioned") || t.settings.Network.Conditioned {
		t.settings.Condition(&t.options)
	}
	if err := apply(c, t, own, t.settings); err != nil {
		return nil, err
	}
	t.problem, err = t.settings.Check()
	switch {
	case err != nil:
		return nil, err
	case c.IsSet("seeds") && len(t.seeds) == 0:
		return nil, fault.Inputf("--seeds needs a list such as 1,2,3")
	case c.IsSet("dir"):
		return t, nil
	case strings.ContainsAny(t.name, `/\`):
		return nil, fault.Inputf("--name %q has a slash; give a path with --dir", t.name)
	}
	label := t.settings.Env
	if labelled, ok := t.problem.(envs.Labelled); ok {
		label = labelled.Label()
	}
	t.options.Dir = filepath.Join(runsFolder, t.name+"_"+label)
	return t, nil
}

// run calls train for the one seed, or for each of --seeds, and prints each result.
func (t *training) run(ctx context.Context, train trainFunc) error {
	group := t.options.Dir
	if len(t.seeds) == 0 {
		for _, f := range logs.Find(group) {
			if string(f) != group && strings.HasPrefix(filepath.Base(string(f)), seedPrefix) {
				return fault.Inputf("%s holds runs of several seeds, such as %s; repeat its --seeds, or choose another --dir or --name", group, f)
			}
		}
		return t.runOne(ctx, train)
	}
	if _, err := logs.Folder(group).ReadSettings(); !errors.Is(err, logs.ErrNoRun) {
		return fault.Inputf("%s already holds a run of one seed; give --seeds another --dir or --name", group)
	}
	for _, seed := range t.seeds {
		t.settings.PPO.Seed, t.options.Dir = seed, filepath.Join(group, fmt.Sprint(seedPrefix, seed))
		if err := t.runOne(ctx, train); err != nil {
			return err
		}
	}
	return nil
}

func (t *training) runOne(ctx context.Context, train trainFunc) error {
	printNote(t.settings.Env, t.settings.Problem)
	about := envs.AboutOf(t.settings.Env)
	if about.Warnings != nil {
		warnAll(about.Warnings(t.problem))
	}
	progress := newProgress(t.options.Dir)
	t.options.Hooks = progress.hooks()
	run, err := train(ctx, t.settings, t.options)
	progress.close()
	if errors.Is(err, context.Canceled) {
		notef("progress is saved in %s; run the same command again, without --fresh, to continue", t.options.Dir)
	}
	if err != nil {
		return err
	}
	defer outliveClosedPipes()()
	if warnAll(run.Warnings); about.Export != nil {
		err = printConfigurations(ctx, run, t.settings.Env, t.problem)
	} else {
		err = printFront(os.Stdout, run)
	}
	if errors.Is(err, syscall.EPIPE) {
		return nil // the next seed is trained even if nobody reads this one's table
	}
	return err
}
