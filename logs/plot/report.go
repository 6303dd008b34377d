package plot

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ppotrain/ppotrain/envs/pareto"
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
	Name      string
	Baselines []string // the columns of its table
	Distinct  int
}

// Objective returns a baseline's at a point of the front, or "" where it is not logged.
func (reportRun) Objective(p logs.Point, method string) string {
	if score, logged := p.Baselines.Find(method); logged {
		return table.Figure(score.Objective)
	}
	return ""
}

type reportFigure struct {
	Name, Title, Caption string
	// Picture is the SVG as a data URL. In an img element it can run no script, whatever text it holds.
	Picture template.URL
}

func writeReport(dir string, runs []run, figures []*figure) error {
	layout, err := template.New("report").Funcs(template.FuncMap{"figure": table.Figure}).Parse(reportSource)
	if err != nil {
		return err
	}
	var page reportPage
	var names []string
	for _, r := range runs {
		page.Runs, names = append(page.Runs, summarise(r)), append(names, r.name)
	}
	page.Title = strings.Join(names, ", ")
	for _, f := range figures {
		svg, err := os.ReadFile(filepath.Join(dir, FiguresFolder, f.name+".svg"))
		if err != nil {
			return err
		}
		picture := template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
		page.Figures = append(page.Figures, reportFigure{f.name, f.title, f.caption, picture})
	}
	if len(figures) > 0 && figures[0].name == frontsName {
		page.Lead, page.Figures = &page.Figures[0], page.Figures[1:]
	}
	return atomicfile.Write(filepath.Join(dir, ReportFile), func(w io.Writer) error { return layout.Execute(w, page) })
}

func summarise(r run) reportRun {
	summary := reportRun{Run: r.Run, Name: r.name}
	if len(r.Front) > 0 {
		for _, b := range r.Front[0].Baselines {
			summary.Baselines = append(summary.Baselines, b.Method)
		}
	}
	summary.Distinct = pareto.Distinct(r.Points())
	return summary
}
