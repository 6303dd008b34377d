package plot

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/logs"
)

//go:embed report.html.tmpl
var reportSource string

type reportPage struct {
	Title   string
	Lead    *reportFigure // stands before the tables
	Runs    []reportRun
	Figures []reportFigure
}

type reportRun struct {
	*logs.Run
	Name string
	// LaterSeed says that another seed of the same variant comes first, so that this one's verdict can be folded away.
	LaterSeed bool
	Rows      []reportRow
}

// reportRow is the result at one weight.
type reportRow struct {
	logs.Point
	Label  string
	Totals []string
	// Standing is nil if no rule was logged.
	Standing *logs.Standing
}

// FrontRow returns nil unless a front policy has been validated.
func (r reportRun) FrontRow() *frontRow {
	if r.FrontPolicy == nil {
		return nil
	}
	best, found := r.FrontPolicy.Best()
	if !found {
		return nil
	}
	return &frontRow{r.FrontPolicy.Progress, best.Update, math.Abs(best.Objective), logs.FrontYardstick(r.FrontPolicy)}
}

type frontRow struct {
	Progress    logs.Progress
	Update      int
	Hypervolume float64
	Yardstick   string
}

type reportFigure struct {
	Name, Title, Caption string
	// Picture is the SVG as a data URL. In an img element it can run no script, whatever text it holds.
	Picture template.URL
	// Narrow is the same for a small screen.
	Narrow template.Srcset
}

func writeReport(dir string, variants []variant, figures []*figure) error {
	functions := template.FuncMap{"figure": table.Figure, "milliseconds": func(seconds float64) float64 { return 1000 * seconds }}
	layout, err := template.New("report").Funcs(functions).Parse(reportSource)
	if err != nil {
		return err
	}
	var page reportPage
	var names []string
	for _, v := range variants {
		for i, seed := range v.seeds {
			summary := summarise(seed)
			summary.LaterSeed = i > 0
			page.Runs = append(page.Runs, summary)
		}
		names = append(names, v.name)
	}
	page.Title = strings.Join(names, "; ")
	for _, f := range figures {
		wide, err := os.ReadFile(filepath.Join(dir, FiguresFolder, f.name+".svg"))
		if err != nil {
			return err
		}
		page.Figures = append(page.Figures,
			reportFigure{f.name, f.title, f.caption, template.URL(dataURL(wide)), template.Srcset(dataURL(f.narrow))})
	}
	if len(figures) > 0 && figures[0].name == frontsName {
		page.Lead = &page.Figures[0]
		page.Figures = page.Figures[1:]
	}
	return atomicfile.Write(filepath.Join(dir, ReportFile), func(w io.Writer) error { return layout.Execute(w, page) })
}

func dataURL(svg []byte) string {
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg)
}

func summarise(r run) reportRun {
	summary := reportRun{Run: r.Run, Name: r.name}
	for _, p := range r.Front {
		row := reportRow{Point: p, Label: r.Label(p.Code), Totals: r.Objectives().Cells(p.Objectives, table.Figure)}
		if standing, found := p.Standing(); found {
			row.Standing = &standing
		}
		summary.Rows = append(summary.Rows, row)
	}
	return summary
}
