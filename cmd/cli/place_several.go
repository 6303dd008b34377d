package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/place"
)

// placeSeveral solves each file as if it were alone, and prints one table. All are read before any is solved.
func (o *placeOptions) placeSeveral(c *cli.Context, files []string, filesWritten func()) error {
	jobs, err := o.loadSeveral(c, files)
	if err != nil {
		return cmp.Or(c.Err(), fault.Input(err))
	}
	report := placedFiles{FormatVersion: reportVersion}
	var failures []error
	for i := 0; i < len(jobs) && c.Err() == nil; i++ {
		row, err := jobs[i].placeOneOf(c.Context, fmt.Sprintf("file %d of %d: ", i+1, len(jobs)))
		if row != nil {
			report.Files = append(report.Files, *row)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", files[i], err))
		}
	}
	filesWritten()
	if len(report.Files) > 0 {
		if c.Bool("json") {
			err = printJSON(report)
		} else {
			err = report.print(o.given())
		}
		notef("the schedules are in %s", filepath.Dir(jobs[0].out))
	}
	if c.Err() != nil {
		notef("stopped early, at file %d of %d", max(len(report.Files), 1), len(files))
	}
	return errors.Join(append(failures, err, c.Err())...)
}

// loadSeveral returns a copy of the options for each file, with its own outputs.
func (o *placeOptions) loadSeveral(c *cli.Context, files []string) (jobs []*placeOptions, err error) {
	folder := cmp.Or(o.out, runsFolder)
	if info, err := os.Stat(folder); err == nil && !info.IsDir() || strings.EqualFold(filepath.Ext(folder), ".json") {
		return nil, fmt.Errorf("with several files --out is a folder, which %s is not", folder)
	}
	if c.IsSet("html") || o.plot.path != "" {
		return nil, errors.New("--html, or a name after --plot, takes one file; --plot alone draws a picture of each")
	}
	for _, file := range files {
		job := *o
		job.file = file
		if err := c.Err(); err != nil {
			return nil, err
		}
		if err := job.load(c); err != nil {
			return nil, fmt.Errorf("%w\nnone of the %d files was solved (is a flag missing before one?)", err, len(files))
		}
		jobs = append(jobs, &job)
	}
	for i, name := range distinctNames(files) {
		if err := jobs[i].nameOutputs(c, files, folder, name); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

// placeOneOf solves one of the files, and writes what belongs to it. There may be both a row and an error.
func (o *placeOptions) placeOneOf(ctx context.Context, progress string) (*placedFile, error) {
	result, err := o.solve(ctx, progress)
	if result == nil {
		return nil, err
	}
	d, err := o.store(ctx, result)
	if err != nil {
		return nil, err
	}
	for _, note := range d.notes {
		noteLine(note)
	}
	front := result.Front
	least, _ := pareto.Bounds(front.Points())
	row := &placedFile{
		File: o.file, Out: o.out, Tasks: len(d.Tasks), Schedules: len(front),
		Fastest: front[0].Objectives, Cheapest: front[len(front)-1].Objectives,
		Least: result.Objectives.Map(least), Named: d.Named, objectives: result.Objectives,
		Chosen: d.Objectives, Devices: usedDevices(d.Schedule), Method: d.Method, Met: d.missed == nil,
	}
	if d.answer != nil {
		row.Engine = d.answer.Engine
		row.Spread = d.answer.Spread
	}
	if d.ofShop != nil {
		row.Spread = d.ofShop.Spread
	}
	return row, errors.Join(d.unwritten, d.undrawn, d.missed)
}

type placedFiles struct {
	FormatVersion int          `json:"format_version"`
	Files         []placedFile `json:"files"`
}

type placedFile struct {
	File      string             `json:"file"`
	Out       string             `json:"out"`
	Tasks     int                `json:"tasks"`
	Schedules int                `json:"schedules"`
	Fastest   envs.Objectives    `json:"fastest"`
	Cheapest  envs.Objectives    `json:"cheapest"`
	Least     map[string]float64 `json:"least"` // of each objective
	// The rest tell of the schedule that the limits choose, or of the most balanced one.
	Chosen  envs.Objectives    `json:"chosen"`
	Named   map[string]float64 `json:"objectives"`
	Devices int                `json:"devices"`
	Method  string             `json:"method"`
	Met     bool               `json:"met"` // it is within the limits
	Engine  *place.EngineRun   `json:"engine,omitempty"`
	Spread  *place.Spread      `json:"spread,omitempty"`

	objectives envs.ObjectiveList
}

func (r placedFiles) print(limited bool) error {
	kind := "balanced"
	if limited {
		kind = "chosen"
	}
	var objectives envs.ObjectiveList // of all the files
	for _, f := range r.Files {
		for _, objective := range f.objectives {
			if objectives.Index(objective.Name) < 0 {
				objectives = append(objectives, objective)
			}
		}
	}
	chosen := objectives.Names()
	chosen[0] = kind + ": " + chosen[0]
	rows := [][]string{slices.Concat([]string{"file", "tasks", "schedules"}, leastOf(objectives), chosen,
		[]string{"devices", "95% of replays", "on time", "on an engine: time", "cost", "method"})}
	cells := func(totals map[string]float64) []string {
		row := make([]string, len(objectives))
		for i, name := range objectives.Names() {
			if total, found := totals[name]; found {
				row[i] = roundedUp(total)
			}
		}
		return row
	}
	for _, f := range r.Files {
		noisy, engine := make([]string, 2), make([]string, 2)
		if f.Spread != nil {
			noisy[0] = significant(f.Spread.Time.P95)
			if f.Spread.OnTime != nil {
				noisy[1] = onTime(*f.Spread.OnTime)
			}
		}
		if f.Engine != nil && limited {
			engine = []string{roundedUp(f.Engine.Time), roundedUp(f.Engine.Cost)}
		}
		if !f.Met {
			f.Method += "  <- misses a limit"
		}
		sizes := []string{chart.Printable(f.File), strconv.Itoa(f.Tasks), strconv.Itoa(f.Schedules)}
		rows = append(rows,
			slices.Concat(sizes, cells(f.Least), cells(f.Named), []string{strconv.Itoa(f.Devices)}, noisy, engine, []string{f.Method}))
	}
	return printTable(os.Stdout, withoutEmptyColumns(rows))
}
