package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs/plot"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

type evalOptions struct {
	solve.Settings
	data, optimum, out, checkpoint string
	platform                       string
	front                          referenceFront
	methods                        solve.Methods
	weights                        weightList
	reference                      []float64
	plot                           plotFlag
	instance                       int      // the one that is drawn
	dirs                           []string // the arguments that name runs
}

func (o *evalOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.data, "data", "", dataUsage+", or a cluster's workload (default: the run's validation set)")
	flags.StringVar(&o.platform, "platform", "", platformUsage+" (default: the run's)")
	flags.Var(&o.methods, "methods", methodsUsage())
	flags.Var(&o.weights, "weights", "`CODES` to evaluate (default: those that have a checkpoint)")
	flags.StringVar(&o.checkpoint, "checkpoint", "",
		"use this one checkpoint `FILE`, or builtin, at every weight, in place of a run")
	flags.Var(setting.Value(&o.Episodes), "episodes",
		"`N` greedy episodes fill in a front; 0 is one for each weight, or 32 for ppo-front and greedy-front")
	flags.Var(setting.Value(&o.Samples), "samples", "keep the best of the greedy episode and `N` sampled ones")
	flags.Var(solve.Count(&o.Moves), "moves", movesUsage)
	flags.StringVar(&o.optimum, "optimum", "", "CSV `FILE` with the columns instance, code and optimum; adds gaps")
	flags.Var(setting.List(&o.reference), "reference",
		"one reference `POINT` for every hypervolume, with a number for each objective (default: one for each instance)")
	flags.StringVar(&o.out, "out", "", "CSV `FILE` to write every solution to")
	o.plot.declare(flags, "one instance's fronts, against ga and nsga2 at three budgets")
	flags.Var(setting.Value(&o.instance), "instance", "`INDEX` of the instance that --plot draws")
	flags.Var(setting.Value(&o.Seed), "seed", "`SEED` of sampling and of the random and genetic methods")
	threadsFlag(flags, &o.Threads)
	o.front.Flags(flags)
	o.Search.Flags(flags)
}

func newEvalOptions() *evalOptions {
	return &evalOptions{
		Settings: solve.Settings{Moves: solve.Auto, Seed: 1, Search: baseline.DefaultConfig()},
		methods:  solve.Methods{{Name: solve.Policy}},
		front:    referenceFront{source: joinedFront},
	}
}

func evalCommand() *cli.Command {
	options := newEvalOptions()
	return command(anyNumber, &cli.Command{
		Name:  "eval",
		Usage: "measure a run's policies and the baselines on a dataset",
		Description: "Several runs count as training seeds of one method; compare is for several methods.\n" +
			"The environment's settings are the run's.\n\n" +
			"Example:\n  ppotrain eval --dir runs/default_20_10 --data runs/test.npz --methods ppo,single,nsga2 --out runs/results.csv",
		Flags:  slices.Concat(declare("", options), []cli.Flag{dirsFlag(), jsonFlag(), dataEnvFlag()}, declareRules()),
		Action: options.evaluate,
	})
}

func dataEnvFlag() cli.Flag {
	return &cli.StringFlag{Name: "env", Usage: "`NAME` of the environment, to measure baselines on --data without a run"}
}

func (o *evalOptions) evaluate(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	if err := apply(c, o); err != nil {
		return err
	}
	if err := o.check(c); err != nil {
		return fault.Input(err)
	}
	testbed, err := o.load(c)
	if err != nil {
		return fault.Input(err)
	}
	methods, err := o.methods.For(testbed.instances[0])
	if err != nil {
		return fault.Input(err)
	}
	evaluation := testbed.evaluation(testbed.weights, o.Seed, o.Threads)
	rows, err := o.rows(methods, testbed.policies, evaluation)
	if err != nil {
		return err
	}
	if err := testbed.checkFairness(methods); err != nil {
		return fault.Input(err)
	}
	if err := cmp.Or(o.checkObjectives(testbed), o.checkOutputs(c, testbed)); err != nil {
		return err
	}
	printNote(testbed.problem)
	var optima [][]validate.Optimum
	if o.optimum != "" {
		var warnings []string
		optima, warnings, err = evaluation.ReadOptima(o.optimum)
		if err != nil {
			return fault.Inputf("--optimum: %w", err)
		}
		warnAll(warnings)
	}
	if err := o.front.prepare(c, testbed, o.Threads); err != nil {
		return err
	}

	entries, interrupted := answerAll(c, evaluation, rows)
	if interrupted != nil && (c.Err() == nil || len(entries) == 0) {
		return interrupted
	}
	// The file comes before the tables, since a reader that closes its pipe ends the program.
	var unwritten error
	if o.out != "" {
		withSteps := !envs.Describe(testbed.instances[0]).OmitSteps
		unwritten = atomicfile.Write(o.out, func(w io.Writer) error {
			return validate.WriteCSV(w, testbed.objectives(), entries, withSteps)
		})
	}
	if interrupted == nil {
		unwritten = errors.Join(unwritten, o.draw(c.Context, evaluation, entries))
	}
	// The best single device is always reported beside the policy, but --out holds only what was asked for.
	reported := entries
	if interrupted != nil {
		notef("stopped early; these are the methods that had finished")
	} else {
		single, err := o.singleBeside(c, methods, evaluation)
		if err != nil {
			return errors.Join(err, unwritten)
		}
		reported = slices.Concat(entries, single)
	}
	unwritten = errors.Join(unwritten, o.front.settle(testbed, evaluation, reported, optima))
	filesWritten()
	return cmp.Or(errors.Join(o.report(c, testbed, evaluation, reported, optima), unwritten), interrupted)
}

// singleBeside returns the entry of the best single device, if the policy is among the methods and that is not.
func (o *evalOptions) singleBeside(c *cli.Context, methods solve.Methods, e validate.Evaluation) ([]validate.Entry, error) {
	single := solve.Method{Name: singleMethod}
	if !slices.Contains(methods, solve.Method{Name: solve.Policy}) || slices.Contains(methods, single) {
		return nil, nil
	}
	rows, err := o.rows(solve.Methods{single}, nil, e)
	if err != nil {
		return nil, err
	}
	return answerAll(c, e, rows)
}

// report compares the methods and prints the result, after any doubts about it.
func (o *evalOptions) report(c *cli.Context, testbed *testbed, evaluation validate.Evaluation,
	reported []validate.Entry, optima [][]validate.Optimum) error {
	if err := validate.CheckOptima(reported, optima); err != nil {
		notef("warning: %v; is %s for another dataset?", err, o.optimum)
	}
	if rules := testbed.unusualRules(); optima != nil && len(rules) > 0 {
		var words []string
		for _, name := range slices.Sorted(maps.Keys(rules)) {
			words = append(words, "--"+name, rules[name])
		}
		notef("the gaps hold only if %s was computed with %s", o.optimum, strings.Join(words, " "))
	}

	var reference *envs.Objectives
	if o.reference != nil {
		reference = new(envs.ObjectivesOf(o.reference...))
		warnOfReference(testbed.objectives(), *reference, reported)
	}
	comparison := evaluation.Compare(o.front.fronts, reported, optima, reference)
	report := newEvalReport(testbed, o.Samples, reference, comparison)
	report.Passed = o.front.passed
	report.Counted = cmp.Or(len(testbed.counted(evaluation)), report.Instances)
	report.Front = o.front.source
	report.relativeTo = o.front.describe()
	if report.Front == joinedFront {
		report.relativeTo += " and any --optimum points.\n" +
			"To compare figures between commands, give --reference-front fixed"
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	return report.print(os.Stdout)
}

// draw draws one instance's fronts, if --plot asks for that.
func (o *evalOptions) draw(ctx context.Context, evaluation validate.Evaluation, entries []validate.Entry) error {
	return o.plot.draw(func(path string) error {
		points, err := evaluation.Example(ctx, o.instance, entries, o.Search.AtBudgets())
		if err != nil {
			return err
		}
		return plot.Fronts(path, evaluation.Objectives(), points)
	})
}

// checkObjectives refuses the flags that do not suit the instances' objectives.
func (o *evalOptions) checkObjectives(s *testbed) error {
	named := envs.AboutOf(s.problem).Objectives
	if o.reference != nil && (len(o.reference) != len(named) || setting.EachWithin("reference", o.reference, 1e-100, 1e100) != nil) {
		example := []string{"2000", "8000", "500", "50"}[:len(named)]
		return fault.Inputf("--reference must be a positive %s, as in %s", strings.ToUpper(named.String()), strings.Join(example, ","))
	}
	if own := s.objectives(); o.plot.wanted && len(own) == 1 {
		return fault.Inputf("--plot draws fronts, and %s alone has none; compare --plot draws the results", own[0].Name)
	}
	return nil
}

func (o *evalOptions) checkOutputs(c *cli.Context, s *testbed) error {
	if err := setting.Within("instance", o.instance, 0, len(s.instances)-1); err != nil {
		return fault.Input(err)
	}
	o.plot.beside(cmp.Or(o.out, filepath.Join(runsFolder, "fronts")), ".png")
	warnOfName(o.out, "CSV")
	outputs := []output.File{resultsFile.At(o.out), o.plot.file(), frontsFile.At(o.front.save)}
	return checkOutputs(c, outputs, o.inputs(s)...)
}

func (o *evalOptions) inputs(s *testbed) []string {
	named := []string{s.platform, o.optimum, o.checkpoint, o.front.file()}
	return append(named, s.files...)
}

// checkEffort refuses a count of -1 too, which would be taken for [solve.Auto].
func (o *evalOptions) checkEffort() error {
	return cmp.Or(o.Validate(), setting.Within("episodes", o.Episodes, 0, 1_000_000),
		setting.Within("samples", o.Samples, 0, 1_000_000))
}

func (o *evalOptions) check(c *cli.Context) error {
	o.dirs = slices.Concat(c.StringSlice("dir"), o.plot.takeName(c))
	if len(o.dirs) == 1 && o.checkpoint == "" && solve.IsBuiltin(o.dirs[0]) {
		o.checkpoint = o.dirs[0]
		o.dirs = nil
	}
	errs := []error{o.checkEffort()}
	if c.IsSet("instance") && !o.plot.wanted {
		errs = append(errs, errors.New("--instance says what --plot draws; give both, or neither"))
	}
	return errors.Join(errs...)
}
