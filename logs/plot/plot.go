package plot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/logs"
)

// What Write creates in its folder.
const (
	ReportFile    = "report.html"
	FiguresFolder = "plots"
)

// maxRuns is how many runs have a colour of their own.
const maxRuns = len(chart.Categories)

// ErrTooManyRuns is returned for more runs than can be told apart in one figure.
var ErrTooManyRuns = fmt.Errorf("at most %d runs can be drawn side by side", maxRuns)

// Write draws the runs side by side, and returns the number of figures. Each is written as PNG, SVG and PDF, with
// its data as CSV. A figure for which nothing has been logged yet is left out. Seeds that were trained together, and
// share their validation instances, count as one run with a mean and a band.
func Write(ctx context.Context, dir string, all ...*logs.Run) (int, error) {
	if len(all) == 0 {
		return 0, errors.New("there is no run to draw")
	}
	runs := named(all)
	variants := variantsOf(runs)
	if i := slices.IndexFunc(runs, func(r run) bool { return r.Objectives().String() != runs[0].Objectives().String() }); i >= 0 {
		return 0, fault.Inputf("%s is judged by %s, and %s by %s; draw them one at a time",
			runs[0].name, runs[0].Objectives().Phrase(), runs[i].name, runs[i].Objectives().Phrase())
	}
	each := runs
	if len(variants) > maxRuns {
		return 0, ErrTooManyRuns
	}
	if len(runs) > maxRuns { // the figures with a panel for each run show each variant's first seed
		each = nil
		for _, v := range variants {
			each = append(each, v.seeds[0])
		}
	}
	figures := slices.DeleteFunc(append([]*figure{
		frontsFigure(variants), frontFigure(variants), validationFigure(variants), returnFigure(variants), lossesFigure(each),
		diagnosticsFigure(each), placementsFigure(each),
	}, graphFigures(each)...), func(f *figure) bool { return len(f.data) <= 1 })

	if err := output.Check(outputs(dir, figures)); err != nil {
		return 0, err
	}
	err := parallel.Each(ctx, parallel.Workers(0), len(figures), func(_ context.Context, _, i int) error {
		stem := filepath.Join(dir, FiguresFolder, figures[i].name)
		for _, extension := range pictureExtensions {
			if err := figures[i].Write(stem + extension); err != nil {
				return err
			}
		}
		narrow, err := figures[i].NarrowSVG()
		if err != nil {
			return err
		}
		figures[i].narrow = narrow
		return atomicfile.WriteBytes(stem+".csv", table.Encode(figures[i].data))
	})
	if err != nil {
		return 0, err
	}
	return len(figures), writeReport(dir, variants, figures)
}

var (
	pictureExtensions = []string{".png", ".svg", ".pdf"}

	reportKind = output.Beginning("a run's report", `<!DOCTYPE html>\n(?:.*\n){4}.*'unsafe-inline'">\n.*\n<title>ppotrain: `)
	dataKind   = output.Beginning("a figure's data", `run,(?:code|method),`)
)

func outputs(dir string, figures []*figure) []output.File {
	files := []output.File{reportKind.At(filepath.Join(dir, ReportFile))}
	for _, f := range figures {
		stem := filepath.Join(dir, FiguresFolder, f.name)
		files = append(files, dataKind.At(stem+".csv"))
		for _, extension := range pictureExtensions {
			files = append(files, chart.Picture.At(stem+extension))
		}
	}
	return files
}

// run is a run with the name that figures call it by.
type run struct {
	*logs.Run
	name   string
	colour color.RGBA // of its variant, in every figure
}

// named calls each run by its folder's name. If another has the same, the nearest of its parents that tells them apart
// goes before it, as in "wide seed-1".
func named(all []*logs.Run) (runs []run) {
	folders := make([][]string, len(all)) // of each run, from the innermost outwards
	for i, r := range all {
		path, _ := filepath.Abs(string(r.Folder))
		folders[i] = strings.Split(cmp.Or(path, string(r.Folder)), string(filepath.Separator))
		slices.Reverse(folders[i])
	}
	for i, own := range folders {
		depth := 0
		for j, other := range folders {
			for level := 0; j != i && level < min(len(own), len(other))-1 && own[level] == other[level]; level++ {
				depth = max(depth, level+1)
			}
		}
		name := own[0]
		if depth > 0 {
			name = own[depth] + " " + name
		}
		runs = append(runs, run{Run: all[i], name: chart.Printable(name)})
	}
	return runs
}

// validatedOn returns a text that is equal for runs with the same validation instances.
func validatedOn(r *logs.Run) string {
	flags := r.Settings.Flags
	source := cmp.Or(flags["data"], flags["validation-seed"], flags["seed"])
	return cmp.Or(flags["validation"], fmt.Sprint(source, " ", flags["validation-count"], " ", r.Graph))
}

// apart reports whether some of the runs were validated on other instances than the rest.
func apart(runs []run) bool {
	return slices.ContainsFunc(runs, func(r run) bool { return validatedOn(r.Run) != validatedOn(runs[0].Run) })
}

// withCaveat warns, in a figure of validation results, if the runs were validated on different instances.
func (f *figure) withCaveat(runs []run) *figure {
	if apart(runs) {
		f.LegendTitle = "each run on its own instances:"
		f.caption += " These runs have different validation instances, so compare each with its own baselines. " +
			"To compare the runs, give them one --validation file, or use eval."
	}
	return f
}

const longestLabel = 28

// short fits the run's name in a legend or a title.
func (r run) short() string { return chart.Shortened(r.name, longestLabel) }

// titled adds the run's name to a panel's title when there are several runs.
func titled(title string, r run, runs []run) string {
	switch {
	case len(runs) == 1:
		return title
	case title == "":
		return r.short()
	}
	return r.short() + "\n" + title
}

// figure is a chart with its place in the report, and the data that it shows.
type figure struct {
	chart.Figure
	name, title, caption string
	data                 [][]string // with a header
	narrow               []byte     // its SVG for a small screen, once it is drawn
	rules                []string   // that have a shape of their own
}

// record adds a row of data: a run's name, other text, and numbers.
func (f *figure) record(r run, words []string, numbers ...float64) {
	row := append([]string{table.AsText(r.name)}, words...)
	for _, v := range numbers {
		row = append(row, strconv.FormatFloat(v, 'g', 10, 64))
	}
	f.data = append(f.data, row)
}

// oneIf is a truth as a column of data holds it.
func oneIf(truth bool) float64 {
	if truth {
		return 1
	}
	return 0
}
