package cli

import (
	"cmp"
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
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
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
	atOnce   int // how many of the seeds train side by side
	// again parses the same flags into settings of their own, since resuming a run may change its settings.
	again func() (*training, error)
}

func newTraining() *training {
	return &training{options: sweep.DefaultOptions(""), name: "default", atOnce: 1}
}

func (t *training) Flags(flags *flag.FlagSet) {
	o := &t.options
	flags.StringVar(&o.Dir, "dir", "", "run `FOLDER` (default: runs/<name>_<jobs>_<devices> for placement, else runs/<name>_<env>)")
	flags.StringVar(&t.name, "name", t.name, "`NAME` in the default run folder")
	flags.Var(setting.Value(&o.Updates), "updates", "`N` updates a weight; more extends a run; --conditioned takes 8 times the default")
	flags.Var(setting.List(&t.seeds), "seeds", "`LIST` of seeds, each trained in <dir>/seed-<seed>; it overrides --seed")
	flags.StringVar(&o.Validation, "validation", "",
		"`PATH`, as for --data, of the instances that pick the best checkpoints (default: held out, or generated)")
	flags.StringVar(&o.Data, "data", "", dataUsage+", to train on (default: generated)")
	flags.StringVar(&o.Platform, "platform", "", platformUsage)
	flags.StringVar(&o.Base, "base", "", "checkpoint `FILE` to start from, or builtin")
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

// runTraining parses the shared flags and the command's own, and then trains.
func runTraining(c *cli.Context, own setting.Binder, train trainFunc) error {
	t, err := parseTraining(c, own)
	if err != nil {
		return err
	}
	// Workers and outside simulators have limits of their own.
	outside := envs.AboutOf(t.problem).Prepare != nil
	if threads := parallel.Workers(t.options.Threads); threads > 1 && !outside && !c.IsSet("temporal") {
		t.options.Pool = sweep.NewPool(threads)
		t.atOnce = threads
	}
	return t.run(c.Context, train)
}

func parseTraining(c *cli.Context, own setting.Binder) (t *training, err error) {
	t = newTraining()
	t.again = func() (*training, error) { return parseTraining(c, own) }
	if err := inferEnv(c, c.String("data"), c.String("platform")); err != nil {
		return nil, err
	}
	t.settings, err = chosenSettings(c)
	if err != nil {
		return nil, err
	}
	if err := t.adoptDefaults(c); err != nil {
		return nil, err
	}
	base, err := t.adoptBase(c)
	if err != nil {
		return nil, fault.Input(err)
	}
	t.condition(c)
	if err := apply(c, t, own, t.settings); err != nil { // the flags overrule all those defaults
		return nil, err
	}
	t.options.Base = base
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
	label := cmp.Or(envs.AboutOf(t.problem).Label, t.settings.Env)
	t.options.Dir = filepath.Join(runsFolder, t.name+"_"+label)
	return t, nil
}

// run calls train for the one seed, or for each of --seeds, and prints each result.
func (t *training) run(ctx context.Context, train trainFunc) error {
	runs, err := t.runs()
	if err != nil {
		return err
	}
	printNote(t.problem)
	for together := range slices.Chunk(runs, t.atOnce) {
		err := runTogether(ctx, together, train)
		if errors.Is(err, context.Canceled) {
			notef("progress is saved in %s; run the same command again, without --fresh, to continue", t.options.Dir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runTogether trains some runs side by side, and then prints the results of those that finished.
func runTogether(ctx context.Context, runs []*training, train trainFunc) error {
	progress := newProgress()
	results := make([]*logs.Run, len(runs))
	group, running := parallel.NewGroup(ctx)
	for i, t := range runs {
		prefix := ""
		if len(runs) > 1 {
			prefix = fmt.Sprintf("seed %d, ", t.settings.PPO.Seed)
		}
		t.options.Hooks = progress.hooks(t.options.Dir, prefix, envs.AboutOf(t.problem).Objectives)
		group.Go(func() error {
			result, err := train(running, t.settings, t.options)
			if err != nil {
				return fmt.Errorf("%s%w", prefix, err)
			}
			results[i] = result
			return nil
		})
	}
	err := group.Wait()
	progress.close()
	for i, result := range results {
		if result != nil {
			err = cmp.Or(err, runs[i].print(ctx, result))
		}
	}
	return err
}

// print ends a run, under a heading if it is one of several seeds.
func (t *training) print(ctx context.Context, run *logs.Run) (err error) {
	defer outliveClosedPipes()()
	if len(t.seeds) > 1 {
		fmt.Printf("\nseed %d\n", t.settings.PPO.Seed)
	}
	warnAll(run.Warnings)
	warnAll(envs.AboutOf(t.problem).Warnings) // training may have added some
	if envs.AboutOf(t.problem).Export != nil {
		err = printConfigurations(ctx, run, t.settings.Env, t.problem)
	} else {
		err = printRun(os.Stdout, run)
	}
	if errors.Is(err, syscall.EPIPE) {
		return nil // the next seed is trained even if nobody reads this one's table
	}
	return err
}
