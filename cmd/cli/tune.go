package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/tune"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/setting"
)

type tuneOptions struct {
	settings simulator.Settings
	config   tune.Config
	methods  []string
	out      string
	retry    bool
	plot     plotFlag
}

func (o *tuneOptions) Flags(flags *flag.FlagSet) {
	o.settings.Flags(flags)
	o.config.Flags(flags)
	flags.Var(setting.Names(&o.methods), "method", "`LIST` of "+strings.Join(tune.Methods(), ", ")+"; each gets the whole budget")
	flags.StringVar(&o.out, "out", o.out, "CSV `FILE` with a row for each run; the best configurations go in a folder beside it")
	flags.BoolVar(&o.retry, "retry-failures", false, "run again what the cache holds as failed")
	o.plot.declare(flags, "the best result so far and the front, beside --out")
}

func tuneCommand() *cli.Command {
	options := &tuneOptions{config: tune.DefaultConfig(), methods: []string{"ppo"}, plot: plotFlag{wanted: true}}
	options.out = filepath.Join(runsFolder, "tune.csv")
	return command(anyNumber, &cli.Command{
		Name:  "tune",
		Usage: "search a command-line simulator's configurations for the front of its objectives",
		Description: "Every run is kept in a cache, so the same command continues after any stop, " +
			"and so does one with a larger --budget.\n\n" +
			"Example:\n  ppotrain tune --spec examples/simulator/spec.yaml --method ppo --budget 60",
		Flags:  append(declare("", options), jsonFlag()),
		Action: options.tune,
	})
}

func (o *tuneOptions) tune(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	sim, err := o.open(c)
	if err != nil {
		return fault.Input(err)
	}
	report := &tuneReport{sim: sim}
	budget := min(float64(o.config.Budget), sim.Space().Size())
	for _, method := range o.methods {
		done := 0
		o.config.Ran = func(t tune.Trial) {
			done++
			notef("%s: run %d/%.0f: %s", method, done, budget, describeTrial(report.sim.Objectives(), t))
		}
		var trials []tune.Trial
		trials, err = tune.Search(c.Context, sim, method, o.config)
		report.add(method, trials)
		if err != nil {
			break
		}
		if float64(len(trials)) < budget {
			notef("%s: stopped at the cap on steps; raise --max-steps to use the whole budget", method)
		}
	}
	if errors.Is(err, context.Canceled) {
		notef("the finished runs are in the cache; run the same command again to continue")
	}
	warnAll(sim.Warnings()) // the runs may have added some
	best := report.best()
	err = errors.Join(err, o.write(report, best))
	filesWritten()
	switch {
	case len(best) == 0:
		return err
	case c.Bool("json"):
		return errors.Join(err, printJSON(report.front(best)))
	}
	return errors.Join(err, report.print(os.Stdout, best))
}

func (o *tuneOptions) open(c *cli.Context) (*simulator.Simulator, error) {
	if err := apply(c, o); err != nil {
		return nil, err
	}
	_, err := o.plot.take(c, 0)
	o.plot.beside(o.out, ".png")
	warnOfName(o.out, "CSV")
	errs := []error{err, o.config.Validate(), setting.Among("method", o.methods, tune.Methods())}
	if o.out == "" {
		errs = append(errs, errors.New("--out is empty; name a file"))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	sim, err := o.settings.Open()
	if err != nil {
		return nil, err
	}
	warnAll(sim.Warnings())
	sim.RetryFailures = o.retry
	inputs := append(sim.Inputs(), c.String("config"))
	if err := checkOutputs(c, []output.File{trialsFile.At(o.out), o.plot.file()}, inputs...); err != nil {
		return nil, err
	}
	return sim, checkExports(besidePath(o.out, ".best"), inputs)
}

// write stores what there is, after a stop too.
func (o *tuneOptions) write(r *tuneReport, best []int) error {
	if len(r.trials) == 0 {
		return nil
	}
	if err := atomicfile.Write(o.out, r.writeCSV); err != nil {
		return err
	}
	notef("wrote %s to %s", count(len(r.trials), "run"), o.out)
	if len(best) == 0 {
		return nil
	}
	dir := besidePath(o.out, ".best")
	if err := r.export(dir, best); err != nil {
		return err
	}
	notef("wrote %s to %s", count(len(best), "configuration"), dir)
	return o.plot.draw(r.picture().Write)
}

func describeTrial(objectives envs.ObjectiveList, t tune.Trial) string {
	text := fmt.Sprintf("%s: %s", t.Status, t.Reason)
	if t.Status == simulator.OK {
		text = objectives.Format(t.Objectives, significant)
	}
	if t.Cached {
		text += " (cached)"
	}
	return text
}
