package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/replay"
)

type replayOptions struct {
	files, dags                []string
	platform, fit, calibration string
	planOptions
	partial bool
	rules   fleet.Rules
}

func (o *replayOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.platform, "platform", "",
		"CSV or YAML `FILE` of the machines (default: the run's own, if it has them)")
	flags.StringVar(&o.fit, "fit", "", "fit the engine's constants to the runs, and write them to a YAML `FILE`")
	flags.StringVar(&o.calibration, "calibration", "", "YAML `FILE` of the engine's constants, from --fit")
	flags.BoolVar(&o.partial, "partial", false, partialUsage)
}

func replayCommand() *cli.Command {
	options := new(replayOptions)
	options.Seed = 1
	dags := &cli.StringSliceFlag{Name: "dag", Usage: dagUsage + "; once for all the runs, or once for each"}
	return command(anyNumber, &cli.Command{
		Name:      "replay",
		Usage:     "predict how long a workflow engine takes, beside what was recorded",
		ArgsUsage: "FILE...",
		Description: "FILE is a Nextflow trace, Snakemake's folder, log or DAG, or any other workflow of place.\n" +
			"Fit on the machines that the runs had, and then replay on others.\n\n" +
			"Example:\n  ppotrain replay trace.txt --dag dag.dot --platform cluster.csv --fit engine.yaml\n" +
			"  ppotrain replay trace.txt --dag dag.dot --platform larger.csv --calibration engine.yaml\n" +
			"  ppotrain replay examples/video.yaml --platform examples/platform.csv --plan runs/video.front.json --noise 0.3",
		Flags: slices.Concat(declare("", options), []cli.Flag{dags, jsonFlag()}, declareFleet(),
			declare("Scoring a saved plan", &options.planOptions)),
		Action: options.replay,
	})
}

func (o *replayOptions) replay(c *cli.Context) error {
	if err := o.parse(c); err != nil {
		return fault.Input(err)
	}
	if c.IsSet("plan") {
		return o.scorePlans(c)
	}
	o.rules = fleet.DefaultRules()
	o.rules.Noise = 0
	if err := applyFleet(c, &o.rules); err != nil {
		return fault.Input(err)
	}
	runs, err := o.load(c)
	if err != nil {
		return fault.Input(err)
	}
	engine, err := o.engine(c, runs)
	if err != nil {
		return err
	}
	report := replayReport{FormatVersion: reportVersion, Engine: engineReport(engine)}
	for i, run := range runs {
		row, err := o.predict(c, run, engine)
		if err != nil {
			return cmp.Or(c.Err(), fault.Inputf("%s: %w", o.files[i], err))
		}
		row.File = o.files[i]
		report.Runs = append(report.Runs, row)
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	return report.print()
}

// predict plays a run on all the platform's machines. With a rule of renting, it also gives the bill.
func (o *replayOptions) predict(c *cli.Context, run replay.Run, engine replay.Engine) (row replayedRun, err error) {
	row = replayedRun{Tasks: len(run.Workflow.Tasks), Devices: len(run.Workflow.Devices)}
	if run.Seconds > 0 && o.rules.Scale == 1 {
		row.Recorded = &run.Seconds
	}
	if givenFleetFlag(c) == "" {
		prediction, err := engine.Predict(run.Workflow, nil)
		if err == nil {
			row.Predicted = prediction.Time
		}
		return row, err
	}
	w := *run.Workflow
	rules := o.rules
	w.Offers = nil // there is no search to choose among them
	rules.Overhead = engine.Overhead
	rules.Dispatch = engine.Dispatch
	rules.Store = engine.Bandwidth
	point, err := fleet.Everywhere(&w, rules).On(c.Context, &w, rules, o.Trial)
	if err != nil {
		return row, err
	}
	if rules.Scale > 1 {
		notef("--scale took these processes for shared: %s", cmp.Or(gen.QuotedNames(fleet.FindSamples(&w).Shared, ", "), "none"))
	}
	row.Tasks = len(point.Tasks)
	row.Predicted = point.Time
	row.Cost = &point.Cost
	return row, nil
}

func (o *replayOptions) parse(c *cli.Context) error {
	if err := cmp.Or(apply(c, o, &o.planOptions), o.check(c)); err != nil {
		return err
	}
	o.files, o.dags = c.Args().Slice(), c.StringSlice("dag")
	switch {
	case len(o.files) == 0:
		return wrongArguments(c)
	case c.IsSet("fit") && c.IsSet("calibration"):
		return errors.New("--fit makes a calibration, and --calibration reads one; give only one of them")
	case c.IsSet("fit") && givenFleetFlag(c) != "":
		return fmt.Errorf("--fit takes a run as it was recorded, and so no --%s", givenFleetFlag(c))
	case c.IsSet("fit") && o.fit == "":
		return errors.New("--fit needs the name of a file, such as engine.yaml")
	case len(o.dags) > 1 && len(o.dags) != len(o.files):
		return fmt.Errorf("--dag is given %d times for %s; give it once, or once for each",
			len(o.dags), count(len(o.files), "run"))
	}
	warnOfName(o.fit, "YAML")
	return checkOutputs(c, []output.File{calibrationFile.At(o.fit)}, slices.Concat(o.files, o.dags, []string{o.platform})...)
}

func (o *replayOptions) load(c *cli.Context) (runs []replay.Run, err error) {
	options := resizing(importer.Options{RecordedMachines: true, Partial: o.partial}, o.rules)
	options.Platform, err = platformFlag(c, o.platform, selectionOf(o.rules))
	if err != nil {
		return nil, err
	}
	for i, file := range o.files {
		if err := c.Err(); err != nil {
			return nil, err
		}
		if len(o.dags) > 0 {
			options.DAG = o.dags[i%len(o.dags)]
		}
		input, err := loadWorkflow(file, options)
		if err != nil {
			return nil, err
		}
		builtin := options.Platform == nil && !input.OwnPlatform
		switch {
		case o.fit != "" && input.Recorded == 0:
			return nil, fmt.Errorf("%s does not say how long its run took, which --fit needs", file)
		case o.fit != "" && builtin:
			return nil, fmt.Errorf("%s does not say which machines it ran on; for --fit, describe them with "+
				"--platform", file)
		case builtin:
			notef("%s: using the built-in platform; describe your own with --platform", file)
		}
		runs = append(runs, replay.Run{Workflow: input.Workflow, Seconds: input.Recorded, Starts: input.Starts})
	}
	return runs, nil
}

// engine fits the constants and writes them, or reads them.
func (o *replayOptions) engine(c *cli.Context, runs []replay.Run) (engine replay.Engine, err error) {
	if c.IsSet("calibration") {
		return calibrationFlag(o.calibration)
	}
	if o.fit == "" {
		notef("with no --calibration the engine loses no time, so expect a real run to take longer; --fit makes one")
		return engine, nil
	}
	beat := startHeartbeat()
	defer beat.stop()
	beat.tellf("fitting the constants to %s", count(len(runs), "run"))
	engine, err = replay.Fit(c.Context, runs)
	if err != nil {
		return engine, fault.Input(err)
	}
	for i, run := range runs {
		if doubt := doubtOfFit(run, engine); doubt != "" {
			notef("warning: %s: %s", o.files[i], doubt)
		}
	}
	if err := atomicfile.Write(o.fit, engine.WriteCalibration); err != nil {
		return engine, err
	}
	notef("wrote %s; the errors are those of the runs that it was fitted on, and other runs' will be larger", o.fit)
	return engine, nil
}

// doubtOfFit says why a run's record does not support the constants, or nothing.
func doubtOfFit(run replay.Run, engine replay.Engine) string {
	const farAbove, slack = 5, 2
	if run.LacksRequests() {
		return "the record cannot support a fit of the run's length: it does not say what the tasks requested, so a wait " +
			"for room would pass for overhead. Only its starts were used. Keep the execution report beside the trace, or add " +
			"cpus and memory to trace.fields"
	}
	handover, found := run.Handover()
	if found && engine.Overhead > farAbove*handover+slack {
		return fmt.Sprintf("the record does not support an overhead of %s s, since tasks began %s s after their parents; the "+
			"run may have had fewer machines than --platform, or have waited for something else", significant(engine.Overhead),
			significant(handover))
	}
	return ""
}
