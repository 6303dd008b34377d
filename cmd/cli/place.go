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
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
)

type placeOptions struct {
	place.Options
	file, platform, out string
	env                 string
	instance, rows      int
	plot                plotFlag
	weight              float64
	overhead            setting.Seconds
	dag, calibration    string
	engine              replay.Engine // from the calibration
	html                string
	exports             []string
	bounds              *workflow.Bounds // of the result, if it is a workflow's
	inputs              []string         // the files that the command names
	interrupted         bool
	limits

	readPlatform func() (*gen.Platform, error)                               // reads it once for all the files
	loaded       func(context.Context, place.Options) (*place.Result, error) // solves the file
	told         map[string]bool                                             // the notes that several files would repeat
	partial      bool
}

func (o *placeOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.platform, "platform", "", "CSV or YAML `FILE` of the devices (default: a built-in platform)")
	flags.StringVar(&o.env, "env", "", "`PROBLEM` that a task list poses: workflow or placement (default: the run's, or workflow)")
	flags.StringVar(&o.dag, "dag", "", dagUsage)
	flags.BoolVar(&o.partial, "partial", false, partialUsage)
	flags.StringVar(&o.calibration, "calibration", "", "YAML `FILE` from replay --fit, for the overhead and the store")
	flags.StringVar(&o.Billing, "billing", "", "`KIND` of billing: lease or busy (default: the run's, or lease)")
	flags.StringVar(&o.Cost, "cost", "", "`KIND` of cost: money, or energy in watt-hours (default: the run's, or money)")
	flags.Var(&o.overhead, "overhead", "`TIME` that is added to every task, at any speed")
	flags.Var(&o.deadline, "deadline", "choose the cheapest schedule that ends within this `TIME`, in seconds or as in 1h30m")
	flags.Var((*share)(&o.Confidence), "confidence", "meet the deadline in this `SHARE` of the runs under --noise, such as 0.95")
	flags.Var((*share)(&o.Noise), "noise", noiseUsage)
	flags.BoolVar(&o.byEngine, "by-engine", false, "choose the machines and routes with which an engine, which follows no timetable, meets the limits")
	flags.Var(&o.budget, "budget", "choose the fastest schedule that costs at most this `AMOUNT`")
	flags.Var(setting.Value(&o.weight), "time-weight", "find only the best schedule at this `WEIGHT` of time, from 0 to 1")
	flags.StringVar(&o.out, "out", "", "JSON `FILE` for the front, or for the chosen schedule alone (default: runs/<name>.front.json)")
	o.plot.declare(flags, "the front and a Gantt chart, beside --out")
	flags.StringVar(&o.html, "html", "", "HTML `FILE` on which a click on a point of the front shows its schedule and its bill")
	flags.Var(setting.Names(&o.exports), "export", "write the chosen plan beside --out, as a `KIND`: nextflow, snakemake or csv")
	flags.Var(setting.Value(&o.rows), "rows", "print at most `N` schedules besides the chosen one; 0 is all")
	flags.StringVar(&o.Dir, "dir", "", "run `FOLDER` whose policies to use (default: the built-in ones)")
	flags.Var(setting.Value(&o.instance), "instance", "`INDEX` of the instance in an npz file")
	flags.Var(setting.Names(&o.Methods), "methods", methodsUsage()+" (default: ppo and the quick heuristics, then search)")
	flags.Var(autoCount{&o.Episodes}, "episodes", "`N` greedy episodes of the policy, to fill in the front")
	flags.Var(autoCount{&o.Samples}, "samples", "`N` more episodes with sampled choices; 0 is greedy")
	flags.Var(autoCount{&o.Moves}, "moves", movesUsage)
	flags.Var(setting.Value(&o.Seed), "seed", "`SEED` of the search")
	threadsFlag(flags, &o.Threads)
	o.Search.Flags(flags)
}

// autoCount is a flag for a number of episodes or moves.
type autoCount struct{ count *int }

func (a autoCount) String() string {
	if a.count == nil || *a.count == place.Auto {
		return "auto"
	}
	return fmt.Sprint(*a.count)
}

func (a autoCount) Set(text string) error {
	if strings.EqualFold(text, "auto") {
		*a.count = place.Auto
	} else if err := setting.Value(a.count).Set(text); err != nil || *a.count < 0 {
		return errors.New("expected a whole number that is not negative, or auto")
	}
	return nil
}

func placeCommand() *cli.Command {
	options := &placeOptions{Options: place.DefaultOptions(), rows: 15, limits: noLimits(), told: map[string]bool{}}
	flags := append(declare("", options), jsonFlag())
	findFlag(flags, "time-weight").(*cli.StringFlag).DefaultText = "a whole front"
	return command(anyNumber, &cli.Command{
		Name:      "place",
		Usage:     "schedule a workflow or a job shop, from the fastest way to the cheapest",
		ArgsUsage: "FILE...",
		Description: "FILE is a task list (YAML, JSON or CSV), WfFormat, Pegasus DAX, SAGA's JSON, a Nextflow trace,\n" +
			"Snakemake's folder, log or DAG, a job shop or an npz dataset.\n" +
			"Several files give one table, and --out is then a folder.\n" +
			"If no schedule meets --deadline or --budget, it says how near the best one comes, and the exit status is 1.\n" +
			"Ctrl-C ends the search, and keeps the best schedules so far.\n\n" +
			"Example:\n  ppotrain place examples/video.yaml --platform examples/platform.csv --deadline 20m --plot\n" +
			"  ppotrain place examples/variants.yaml --platform examples/cloud.csv " +
			"--deadline 2h --confidence 0.95 --noise 0.3 --html plan.html",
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
	if err := apply(c, o); err != nil {
		return nil, err
	}
	if files = o.plot.takeName(c); len(files) == 0 {
		return nil, fmt.Errorf("usage: %s %s", c.Command.HelpName, c.Command.ArgsUsage)
	}
	o.readPlatform = sync.OnceValues(func() (*gen.Platform, error) { return platformFlag(c, o.platform) })
	return files, cmp.Or(o.parseSearch(c), o.parseOutputs(c))
}

func (o *placeOptions) parseSearch(c *cli.Context) (err error) {
	if c.IsSet("methods") && len(o.Methods) == 0 {
		return errors.New("--methods needs at least one name, such as ppo")
	}
	if o.env = strings.ToLower(o.env); o.env != "" {
		if err := setting.Among("env", []string{o.env}, []string{workflow.Name, placement.Name}); err != nil {
			return err
		}
	}
	if c.IsSet("time-weight") {
		if c.IsSet("deadline") || c.IsSet("budget") {
			return errors.New("--deadline and --budget choose from a whole front; give them or --time-weight, not both")
		}
		o.Weight = new(envs.TimeWeight(o.weight))
	}
	if err := o.parseLimits(c); err != nil {
		return err
	}
	if c.IsSet("overhead") {
		o.Overhead = new(float64(o.overhead))
	}
	if c.IsSet("calibration") {
		if c.IsSet("overhead") {
			return errors.New("a calibration has its own overhead; give --overhead or --calibration, not both")
		}
		if o.engine, err = calibrationFlag(o.calibration); err != nil {
			return err
		}
		o.Overhead = &o.engine.Overhead
	}
	return setting.Within("rows", o.rows, 0, math.MaxInt32)
}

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
	o.Progress = func(p place.Progress) { beat.tellf("%s%s", prefix, progressLine(p)) }
	result, err := o.loaded(ctx, o.Options)
	o.interrupted = err != nil
	return result, err
}
