package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/setting"
)

type gridOptions struct {
	dir, against       string
	atOnce             int
	dryRun, reportOnly bool
	plot               plotFlag
}

func (o *gridOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.dir, "dir", o.dir, "`FOLDER` of the records and reports (default: runs/grid_<the file's name>)")
	flags.Var(setting.Value(&o.atOnce), "parallel", "`N` repeats at a time; 0 is one, or with --temporal as many as the workers take")
	flags.BoolVar(&o.dryRun, "dry-run", o.dryRun, "print what is left to run, and write nothing")
	flags.BoolVar(&o.reportOnly, "report", o.reportOnly, "run nothing, and report what is done so far")
	flags.StringVar(&o.against, "against", o.against, "`AXIS` to plot against (default: the file's, the worker count, or the last)")
	flags.String("repeats", "", "`N` runs of each cell (default: the file's, or 5)")
	flags.String("retries", "", "`N` more tries at a repeat that fails (default: the file's, or 0)")
	flags.String("time-limit", "", "`TIME` after which a step is stopped, as in 90s (default: the file's, or 24h)")
	o.plot.declare(flags, "every metric, in <dir>/report.png")
}

func gridCommand() *cli.Command {
	options := &gridOptions{plot: plotFlag{wanted: true}}
	return command(anyNumber, &cli.Command{
		Name:      "grid",
		Usage:     "run a command over every combination of some axes, several times each, and report the means",
		ArgsUsage: "FILE.yaml",
		Description: "Finished repeats are kept, so the same command continues after any stop, " +
			"and a new axis value adds only its cells.\n\n" +
			"Example:\n  ppotrain grid examples/grid.yaml --dir runs/scaling",
		Flags:  append(append(declare("", options), jsonFlag()), declareTemporal()...),
		Action: options.grid,
	})
}

func (o *gridOptions) grid(c *cli.Context) error {
	spec, err := o.open(c)
	if err != nil {
		return fault.Input(err)
	}
	client, err := temporalClient(c)
	switch {
	case err != nil:
	case o.dryRun:
		err = o.preview(spec)
	case o.reportOnly:
	case client != nil:
		err = client.Grid(c.Context, spec, o.dir, o.atOnce)
	default:
		err = o.run(c.Context, spec)
	}
	if err != nil || o.dryRun {
		return err
	}
	return o.report(spec, c.Bool("json"))
}

func (o *gridOptions) open(c *cli.Context) (*grid.Spec, error) {
	if err := apply(c, o); err != nil {
		return nil, err
	}
	files, err := o.plot.take(c, 1)
	err = errors.Join(err, setting.Within("parallel", o.atOnce, 0, maxParallel))
	if err != nil {
		return nil, err
	}
	spec, err := grid.Read(files[0])
	if err != nil {
		return nil, err
	}
	warnAll(spec.Warnings)
	for _, name := range []string{"repeats", "retries", "time-limit"} {
		if c.IsSet(name) {
			if err := spec.Set(strings.ReplaceAll(name, "-", "_"), c.String(name)); err != nil {
				return nil, fmt.Errorf("--%s %q: %w", name, c.String(name), err)
			}
		}
	}
	if o.against != "" {
		spec.Against, err = spec.Axis(o.against)
		if err != nil {
			return nil, fmt.Errorf("--against: %w", err)
		}
	}
	if !c.IsSet("dir") {
		o.dir = filepath.Join(runsFolder, "grid_"+stem(filepath.Base(files[0])))
	}
	if err := grid.CheckFolder(o.dir, o.reportOnly); err != nil {
		return nil, err
	}
	o.plot.beside(filepath.Join(o.dir, "report.json"), ".png")
	outputs := []output.File{
		gridJSONFile.At(filepath.Join(o.dir, "report.json")), gridCSVFile.At(filepath.Join(o.dir, "report.csv")), o.plot.file(),
	}
	return spec, checkOutputs(c, outputs, files[0])
}

func (o *gridOptions) describe(plan *grid.Backlog) string {
	all := len(plan.Cells) * plan.Repeats
	return fmt.Sprintf("%s: %s of %s; %d done, %d to run",
		o.dir, count(len(plan.Cells), "cell"), count(plan.Repeats, "repeat"), all-len(plan.Units), len(plan.Units))
}

func (o *gridOptions) preview(spec *grid.Spec) error {
	plan, err := spec.Backlog(o.dir)
	if err != nil {
		return err
	}
	noteLine(o.describe(plan))
	for unit := range plan.Units {
		if _, err := fmt.Printf("# %s\n%s\n", plan.Label(unit), strings.Join(plan.CommandLines(unit), "\n")); err != nil {
			return err
		}
	}
	return nil
}

func (o *gridOptions) run(ctx context.Context, spec *grid.Spec) error {
	err := spec.Hold(o.dir, func(plan *grid.Backlog, term fence.Term) error {
		noteLine(o.describe(plan))
		tried := map[int]bool{}
		err := plan.Run(ctx, term, o.atOnce, func(unit int, r *grid.Record) {
			tried[unit] = true
			notef("[%d/%d] %s: %s", len(tried), len(plan.Units), plan.Label(unit), r.Outcome())
		})
		return errors.Join(err, term.End())
	})
	if errors.Is(err, context.Canceled) {
		notef("the finished repeats are kept in %s; run the same command again to continue, or add --report to see them", o.dir)
	}
	return err
}
