package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/internal/fault"
)

type profileOptions struct {
	settings *cluster.Settings
	app      string
	plot     plotFlag
}

func (o *profileOptions) Flags(flags *flag.FlagSet) {
	some(o.settings, "traces", "applications", "gpus-per-node")(flags)
	flags.StringVar(&o.app, "app", "", "`NAME` of the application (required if there are several)")
	o.plot.declare(flags, "time against GPU-hours, in runs/<app>.profile.png")
}

func profileCommand() *cli.Command {
	options := &profileOptions{settings: cluster.DefaultSettings(), plot: plotFlag{wanted: true}}
	return command(anyNumber, &cli.Command{
		Name:  "profile",
		Usage: "tabulate and draw one application's time against its GPU-hours",
		Description: "Each row is the fastest batch on that many GPUs, for a job that runs alone on packed nodes.\n\n" +
			"Example:\n  ppotrain cluster profile --app synthetic-medium",
		Flags:  append(declare("", options), jsonFlag()),
		Action: options.profile,
	})
}

type profileReport struct {
	Version     int          `json:"format_version"`
	Application string       `json:"application"`
	Synthetic   bool         `json:"synthetic"`
	Rows        []profileRow `json:"configurations"`
}

type profileRow struct {
	traces.Configuration
	GPUHours  float64 `json:"gpu_hours"`
	Epochs    int     `json:"epochs"`
	Metric    float64 `json:"best_metric"`
	OnePass   int     `json:"best_one_pass_batch,omitempty"`
	Efficient bool    `json:"efficient"`
}

func (o *profileOptions) profile(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	if err := apply(c, o); err != nil {
		return err
	}
	if _, err := o.plot.take(c, 0); err != nil {
		return err
	}
	a, err := o.application()
	if err != nil {
		return fault.Input(err)
	}
	o.plot.beside(filepath.Join(runsFolder, a.Name+".profile.png"), ".png")
	if note := o.settings.Note(); note != "" {
		noteLine(note)
	}
	report := profileReport{Version: reportVersion, Application: a.Name, Synthetic: o.settings.Traces == ""}
	perNode := o.settings.Cluster.GPUsPerNode
	picture := pictures.Profile{Title: a.Name}
	for _, config := range a.Profile(perNode) {
		last, _ := a.CompletionEpoch(config.Batch) // a profile's batches are in range
		end, _ := a.Epoch(config.Batch, last)
		onePass, _ := a.BestBatch(config.GPUs, perNode)
		row := profileRow{config, config.GPUHours(), last + 1, end.BestMetric, onePass, slices.Contains(a.Efficient(perNode), config)}
		report.Rows = append(report.Rows, row)
		picture.Sizes = append(picture.Sizes, pictures.Size{
			GPUs: row.GPUs, Efficient: row.Efficient, Objectives: envs.Objectives{Time: row.Seconds, Cost: row.GPUHours},
		})
	}
	err = o.plot.draw(picture.Write)
	filesWritten()
	if c.Bool("json") {
		return errors.Join(err, printJSON(report))
	}
	return errors.Join(err, report.print())
}

func (o *profileOptions) application() (*traces.Application, error) {
	if err := o.settings.Cluster.Validate(); err != nil {
		return nil, err
	}
	set, err := o.settings.ReadTraces()
	if err != nil {
		return nil, err
	}
	warnAll(set.Warnings())
	var names []string
	for _, a := range set.Applications() {
		names = append(names, a.Name)
	}
	if o.app == "" && len(names) > 1 {
		return nil, fmt.Errorf("--app is required: choose from %s", strings.Join(names, ", "))
	}
	a, err := set.Application(cmp.Or(strings.TrimSpace(o.app), names[0]))
	if err == nil && a.Inference {
		err = fmt.Errorf("--app %s is an inference job, which always takes one GPU", a.Name)
	}
	return a, err
}

func (r profileReport) print() error {
	rows := [][]string{
		{"GPUs", "batch", "seconds", "GPU-hours", "efficiency", "epochs", "best metric", "best batch in one pass", "efficient"},
	}
	for _, row := range r.Rows {
		onePass, efficient := "-", "no"
		if row.OnePass > 0 {
			onePass = strconv.Itoa(row.OnePass)
		}
		if row.Efficient {
			efficient = "yes"
		}
		rows = append(rows, []string{
			strconv.Itoa(row.GPUs), strconv.Itoa(row.Batch), significant(row.Seconds), significant(row.GPUHours),
			decimals(row.Efficiency, 2),
			strconv.Itoa(row.Epochs), strconv.FormatFloat(row.Metric, 'g', 5, 64), onePass, efficient,
		})
	}
	fmt.Printf("%s: the fastest batch on each number of GPUs\n\n", r.Application)
	return printTable(os.Stdout, rows)
}
