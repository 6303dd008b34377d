package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
)

type placeOptions struct {
	place.Options
	file, platform, out string
	instance, rows      int
	plot                plotFlag
	weight              float64
	overhead            setting.Seconds
	dag, calibration    string
	engine              replay.Engine // from the calibration
	interrupted         bool
	limits
}

func (o *placeOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.platform, "platform", "", "CSV or YAML `FILE` of the devices (default: a built-in platform)")
	flags.StringVar(&o.dag, "dag", "", dagUsage)
	flags.StringVar(&o.calibration, "calibration", "", "YAML `FILE` from replay --fit, for the overhead and the store")
	flags.StringVar(&o.Billing, "billing", "", "`KIND` of billing: lease or busy (default: the run's, or lease)")
	flags.StringVar(&o.Cost, "cost", "", "`KIND` of cost: money, or energy in watt-hours (default: the run's, or money)")
	flags.Var(&o.overhead, "overhead", "`TIME` that is added to every task, at any speed")
	flags.Var(&o.deadline, "deadline", "choose the cheapest schedule that ends within this `TIME`, in seconds or as in 1h30m")
	flags.Var(&o.budget, "budget", "choose the fastest schedule that costs at most this `AMOUNT`")
	flags.Var(setting.Value(&o.weight), "time-weight", "find only the best schedule at this `WEIGHT` of time, from 0 to 1")
	flags.StringVar(&o.out, "out", "", "JSON `FILE` for the front, or for the chosen schedule alone (default: runs/<name>.front.json)")
	o.plot.declare(flags, "the front and a Gantt chart, beside --out")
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
	options := &placeOptions{Options: place.DefaultOptions(), rows: 15, limits: limits{setting.Seconds(math.Inf(1)), amount(math.Inf(1))}}
	flags := append(declare("", options), jsonFlag())
	findFlag(flags, "time-weight").(*cli.StringFlag).DefaultText = "a whole front"
	return command(anyNumber, &cli.Command{
		Name:      "place",
		Usage:     "schedule a workflow or a job shop, from the fastest way to the cheapest",
		ArgsUsage: "FILE",
		Description: "FILE is a task list (YAML, JSON or CSV), WfFormat, Pegasus DAX, SAGA's JSON, a Nextflow trace,\n" +
			"Snakemake's folder, log or DAG, a job shop or an npz dataset.\n" +
			"If no schedule meets --deadline or --budget, it says how near the best one comes, and the exit status is 1.\n" +
			"Ctrl-C ends the search, and keeps the best schedules so far.\n\n" +
			"Example:\n  ppotrain place examples/video.yaml --platform examples/platform.csv --deadline 20m --plot",
		Flags:  flags,
		Action: options.place,
	})
}

func (o *placeOptions) place(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	if err := o.parse(c); err != nil {
		return fault.Input(err)
	}
	result, interrupted := o.solve(c)
	if result == nil {
		return interrupted
	}
	o.interrupted = interrupted != nil
	return cmp.Or(o.deliver(c, result, filesWritten), interrupted)
}

// deliver writes, draws and prints a result. Printing is last, since a reader that closes its pipe ends the program.
func (o *placeOptions) deliver(c *cli.Context, result *place.Result, filesWritten func()) (err error) {
	chosen, missed := o.choose(result.Front)
	written, shown := result.Front, knee(result.Front)
	if chosen >= 0 {
		shown = chosen
	}
	if chosen >= 0 && missed == nil {
		written = result.Front[chosen : chosen+1]
	}
	picture := pictures.Schedules{Title: filepath.Base(o.file), Result: result, Shown: result.Front[shown]}
	unwritten := atomicfile.Write(o.out, written.WriteJSON)
	undrawn := o.plot.draw(picture.Write)
	if filesWritten(); o.interrupted {
		notef("stopped early; these are the best schedules so far")
	}
	if c.Bool("json") {
		err = written.WriteJSON(os.Stdout)
	} else {
		err = o.print(os.Stdout, result, chosen, missed == nil)
	}
	if unwritten == nil {
		notef("wrote %s to %s", count(len(written), "schedule"), o.out)
	}
	if missed != nil && o.interrupted { // the exit status is the interrupt's
		notef("%v", missed)
		missed = nil
	}
	return errors.Join(err, unwritten, undrawn, missed)
}

func (o *placeOptions) parse(c *cli.Context) error {
	if err := apply(c, o); err != nil {
		return err
	}
	files, err := o.plot.take(c, 1)
	if err != nil {
		return err
	}
	if c.IsSet("methods") && len(o.Methods) == 0 {
		return errors.New("--methods needs at least one name, such as ppo")
	}
	if o.file = files[0]; c.IsSet("time-weight") {
		if c.IsSet("deadline") || c.IsSet("budget") {
			return errors.New("--deadline and --budget choose from a whole front; give them or --time-weight, not both")
		}
		o.Weight = new(envs.Weight(o.weight))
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
	if budget := float64(o.budget); !math.IsInf(budget, 1) {
		o.Budgets = []float64{budget}
	}
	if o.out == "" {
		o.out = filepath.Join(runsFolder, inputName(o.file)+".front.json")
	}
	o.plot.beside(o.out, ".png")
	warnOfName(o.out, "JSON")
	return errors.Join(checkOutputs([]string{o.out, o.plot.path}, o.file, o.platform, o.dag, o.calibration, c.String("config")),
		setting.Within("rows", o.rows, 0, math.MaxInt32))
}

func (o *placeOptions) solve(c *cli.Context) (*place.Result, error) {
	beat := startHeartbeat()
	defer beat.stop()
	o.Progress = func(p place.Progress) { beat.tellf("%s", progressLine(p)) }
	if info, err := os.Stat(o.file); err == nil && info.Mode().IsRegular() {
		if dataset, _ := isDataset(o.file); dataset {
			if o.platform != "" {
				return nil, fault.Inputf("--platform does not apply to %s, whose instances have their own devices", o.file)
			}
			if o.dag != "" || o.engine.Bandwidth > 0 {
				return nil, fault.Inputf("neither --dag nor a calibration's store applies to the dataset %s", o.file)
			}
			return place.Dataset(c.Context, o.file, o.instance, o.Options)
		}
	}
	if c.IsSet("instance") {
		return nil, fault.Inputf("--instance applies only to an npz dataset")
	}
	platform, err := platformFlag(c, o.platform)
	if err != nil {
		return nil, err
	}
	input, err := loadWorkflow(o.file, importer.Options{Platform: platform, DAG: o.dag})
	if err != nil {
		return nil, err
	}
	if platform == nil && !input.OwnPlatform {
		notef("using the built-in platform; describe your own with --platform")
	}
	w := input.Workflow
	if o.calibration != "" {
		throttle(w, o.engine)
	}
	return place.Workflow(c.Context, w, o.Options)
}
