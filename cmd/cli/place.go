package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
	"github.com/ppotrain/ppotrain/solve"
)

// placeOptions are the flags of place. With several files each has a copy, which also holds what is known of it.
type placeOptions struct {
	place.Options
	limits
	shop                            shopOptions
	env, platform, dag, calibration string
	instance                        int
	partial                         bool
	weight                          float64
	out, html                       string
	exports                         []string
	plot                            plotFlag
	rows, pick                      int
	details                         bool

	// Of the whole command:
	engine       replay.Engine                 // from the calibration
	readPlatform func() (*gen.Platform, error) // reads it once for all the files
	told         map[string]bool               // the notes that several files would repeat
	words        []string                      // to repeat the command

	// Of one file:
	file        string
	drawn       bool        // the instance is generated
	inputs      []string    // the files that the command names
	shopData    *gen.Shop   // nil unless it is a shop
	job         *engineJob  // nil unless it is planned for an engine
	rules       place.Rules // of a workflow
	solveFile   func(context.Context, place.Options) (*place.Result, error)
	bounds      *workflow.Bounds // of the result, if it is a workflow's
	interrupted bool
}

func (o *placeOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.platform, "platform", "", "CSV or YAML `FILE` of the devices (default: a built-in platform)")
	flags.StringVar(&o.env, "env", "", "`NAME` of the environment (default: the run's, or the one that suits the file)")
	flags.StringVar(&o.dag, "dag", "", dagUsage)
	flags.BoolVar(&o.partial, "partial", false, partialUsage)
	flags.StringVar(&o.calibration, "calibration", "", "YAML `FILE` from replay --fit, for the overhead and the store")
	flags.Var(deadlineFlag{&o.deadline, &o.shop}, "deadline",
		"choose the cheapest schedule that ends within this `TIME`, in seconds or as in 1h30m; for a shop, also a date")
	flags.Var((*share)(&o.Confidence), "confidence", "meet the deadline in this `SHARE` of the runs under --noise, such as 0.95")
	flags.Var((*share)(&o.Noise), "noise", noiseUsage+"; under --online, run so")
	flags.BoolVar(&o.byEngine, "by-engine", false, "plan for Nextflow or Snakemake, which follow no timetable; on for a run of theirs "+
		"and for an export to them, unless --by-engine=false")
	flags.Var(setting.Value(&o.pick), "pick", "take the schedule with this `NUMBER`, as the page gives it, in place of the chosen one")
	flags.BoolVar(&o.details, "details", false, "also print what lies behind the answer: the other plans, each process and each method")
	flags.Var(&o.budget, "budget", "choose the fastest schedule that costs at most this `AMOUNT`")
	flags.Var(setting.Value(&o.weight), "time-weight",
		"find only the best schedule at this `WEIGHT` of the first of two objectives, from 0 to 1")
	flags.Var(setting.List(&o.Weights), "weight", "find only the best schedule at these `WEIGHTS`, one for each objective, as in 1,3")
	flags.StringVar(&o.out, "out", "", "JSON `FILE` for the front, or for the chosen schedule alone (default: runs/<name>.front.json)")
	o.plot.declare(flags, "the front and a Gantt chart, beside --out")
	flags.StringVar(&o.html, "html", "", "HTML `FILE` on which a click on a point of the front shows its schedule")
	flags.Var(setting.Names(&o.exports), "export", "write the chosen plan beside --out, as a `KIND`: nextflow, snakemake or csv")
	flags.Var(setting.Value(&o.rows), "rows", "print at most `N` schedules besides the chosen one; 0 is all")
	flags.StringVar(&o.Dir, "dir", "", "run `FOLDER` whose policies to use (default: the built-in ones)")
	flags.Var(setting.Value(&o.instance), "instance", "`INDEX` of the instance in a dataset")
	flags.Var(setting.Names(&o.Methods), "methods", methodsUsage()+" (default: ppo and the quick heuristics, then search)")
	flags.Var(solve.Count(&o.Episodes), "episodes", "`N` greedy episodes of the policy, to fill in the front")
	flags.Var(solve.Count(&o.Samples), "samples", "`N` more episodes with sampled choices; 0 is greedy")
	flags.Var(solve.Count(&o.Moves), "moves", movesUsage)
	flags.Var(setting.Value(&o.Seed), "seed", "`SEED` of the search")
	threadsFlag(flags, &o.Threads)
	o.Search.Flags(flags)
	o.shop.Flags(flags)
}

func placeCommand() *cli.Command {
	options := &placeOptions{Options: place.DefaultOptions(), rows: 15, limits: noLimits(), told: map[string]bool{}}
	options.rules.Rules = fleet.DefaultRules()
	rules := declareRules()
	for _, f := range rules {
		if text, ok := f.(*cli.StringFlag); ok {
			text.DefaultText = "" // it depends on the run and on the file
		}
	}
	flags := withNew(slices.Concat(declare("", options), []cli.Flag{limitFlag(), jsonFlag()}, declareFleet()), rules)
	findFlag(flags, "time-weight").(*cli.StringFlag).DefaultText = "a whole front"
	return command(anyNumber, &cli.Command{
		Name:      "place",
		Usage:     "schedule a workflow or a shop, and show what each objective costs in the others",
		ArgsUsage: "FILE...",
		Description: "FILE is a task list (YAML, JSON or CSV), WfFormat, Pegasus DAX, SAGA's JSON, a Nextflow trace,\n" +
			"Snakemake's folder, log or DAG, a shop's file or folder of tables, or an npz dataset.\n" +
			"Several files give one table, and --out is then a folder.\n" +
			"If no schedule meets the limits, it says how near the best one comes, and the exit status is 1.\n" +
			"Ctrl-C ends the search, and keeps the best schedules so far.\n\n" +
			"Example:\n  ppotrain place examples/video.yaml --platform examples/platform.csv --deadline 20m --plot\n" +
			"  ppotrain place results/pipeline_info --platform vms.csv --region us-central1 --deadline 8h --export nextflow\n" +
			"  ppotrain place examples/variants.yaml --platform examples/cloud.csv " +
			"--deadline 2h --confidence 0.95 --noise 0.3 --html plan.html\n" +
			"  ppotrain place examples/factory --objectives tardiness,energy --limit tardiness=2h --export csv\n" +
			"  ppotrain place examples/factory --objectives tardiness,energy --online --noise 0.3",
		Flags:  flags,
		Action: options.place,
	})
}

func (o *placeOptions) place(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	files, err := o.parse(c)
	if err != nil {
		return fault.Input(err)
	}
	if len(files) > 1 {
		return o.placeSeveral(c, files, filesWritten)
	}
	o.file = files[0]
	if err := o.load(c); err != nil {
		return err
	}
	if o.out == "" {
		err = o.nameOutputs(c, files, runsFolder, inputName(o.file))
	} else {
		err = o.checkOutputs(c, files)
	}
	if err != nil {
		return err
	}
	result, interrupted := o.solve(c.Context, "")
	if result == nil {
		return interrupted
	}
	return cmp.Or(o.deliver(c, result, filesWritten), interrupted)
}

func (o *placeOptions) parse(c *cli.Context) (files []string, err error) {
	if err := cmp.Or(apply(c, o), applyFleet(c, &o.rules.Rules)); err != nil {
		return nil, err
	}
	o.words = repeatable(c)
	o.env = strings.ToLower(strings.TrimSpace(o.env))
	o.Rules = givenFlags(c, declareRules())
	for name := range setting.Text(new(placeOptions)) { // an environment that has such a rule takes it from the options
		delete(o.Rules, name)
	}
	files = o.plot.takeName(c)
	o.drawn = len(files) == 0 && o.needsNoFile()
	if o.drawn {
		files = []string{drawnInstance}
	}
	if len(files) == 0 {
		return nil, wrongArguments(c)
	}
	o.readPlatform = sync.OnceValues(func() (*gen.Platform, error) { return platformFlag(c, o.platform, selectionOf(o.rules.Rules)) })
	return files, cmp.Or(o.parseSearch(c), o.parseOutputs(c))
}

func (o *placeOptions) parseSearch(c *cli.Context) (err error) {
	if c.IsSet("methods") && len(o.Methods) == 0 {
		return errors.New("--methods needs at least one name, such as ppo")
	}
	if o.env != "" {
		if err := setting.Among("env", []string{o.env}, envs.Names()); err != nil {
			return err
		}
	}
	if err := cmp.Or(o.parseWeights(c), o.parseLimits(c)); err != nil {
		return err
	}
	if c.IsSet("calibration") {
		if c.IsSet(workflow.OverheadFlag) {
			return errors.New("a calibration has its own overhead; give --overhead or --calibration, not both")
		}
		o.engine, err = calibrationFlag(o.calibration)
		if err != nil {
			return err
		}
		o.Rules[workflow.OverheadFlag] = fmt.Sprint(o.engine.Overhead)
	}
	return cmp.Or(setting.Within("rows", o.rows, 0, math.MaxInt32), setting.Within("pick", o.pick, 0, math.MaxInt32))
}

func (o *placeOptions) parseWeights(c *cli.Context) error {
	if !c.IsSet("time-weight") {
		return nil
	}
	if c.IsSet("weight") {
		return errors.New("give --weight or --time-weight, not both")
	}
	o.Weights = []float64{o.weight, 1 - o.weight}
	return setting.Within("time-weight", o.weight, 0, 1)
}

// calibrated reports whether the time that an engine loses on each task was given.
func (o *placeOptions) calibrated() bool { return o.Rules[workflow.OverheadFlag] != "" }

func (o *placeOptions) parseOutputs(c *cli.Context) error {
	if c.IsSet("html") && o.html == "" {
		return errors.New("--html needs the name of a file, such as plan.html")
	}
	if c.IsSet("export") {
		if err := setting.Among("export", o.exports, exportKinds); err != nil {
			return err
		}
	}
	o.exports = slices.Compact(slices.Sorted(slices.Values(o.exports)))
	return nil
}

// solve begins its lines of progress with a prefix. After an interrupt it may return both a result and an error.
func (o *placeOptions) solve(ctx context.Context, prefix string) (*place.Result, error) {
	beat := startHeartbeat()
	defer beat.stop()
	o.Progress = func(p solve.Progress) { beat.tellf("%s%s", prefix, progressLine(p)) }
	result, err := o.solveFile(ctx, o.Options)
	o.interrupted = err != nil
	return result, err
}
