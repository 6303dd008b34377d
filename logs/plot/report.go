package plot

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/validate"
)

//go:embed report.html.tmpl
var reportSource string

type reportPage struct {
	Title   string
	Runs    []reportRun
	Figures []reportFigure
}

type reportRun struct {
	Name      string
	Settings  logs.Settings
	Seconds   float64
	Warnings  []string
	Baselines []string
	Weights   []reportWeight
	Distinct  int
}

type reportWeight struct {
	Code      string
	Progress  logs.Progress
	Best      logs.Validation
	Baselines []*logs.Score // nil where one is not logged
}

type reportFigure struct {
	Name, Title, Caption string
	// Picture is the SVG as a data URL. In an img element it can run no script, whatever text it holds.
	Picture template.URL
}

func writeReport(path string, runs []run, figures []*figure, pictures [][]byte) error {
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
	for i, f := range figures {
		picture := template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(pictures[i]))
		page.Figures = append(page.Figures, reportFigure{f.name, f.title, f.caption, picture})
	}
	return atomicfile.Write(path, func(w io.Writer) error { return layout.Execute(w, page) })
}

func summarise(r run) reportRun {
	summary := reportRun{Name: r.name, Settings: r.Settings, Seconds: r.Seconds(), Warnings: r.Warnings}
	for _, h := range r.Front {
		if summary.Weights == nil {
			for _, b := range h.Baselines {
				summary.Baselines = append(summary.Baselines, b.Method)
			}
		}
		w := reportWeight{Code: h.Code, Progress: h.Progress, Best: h.Validation, Baselines: make([]*logs.Score, len(summary.Baselines))}
		for i, method := range summary.Baselines {
			if score, logged := h.Baselines.Find(method); logged {
				w.Baselines[i] = &score
			}
		}
		summary.Weights = append(summary.Weights, w)
	}
	summary.Distinct = validate.Distinct(r.Points())
	return summary
}
