package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/logs"
)

func policyLabel(r run, runs []run) string {
	if len(runs) == 1 {
		return "policy"
	}
	return r.short()
}

// byWeight fills a figure with a panel for each weight, to which add adds each run. Objectives at different
// weights are not comparable, so each panel has its own scale.
func (f *figure) byWeight(runs []run, y string,
	add func(p *chart.Panel, r run, h *logs.History, label string, s chart.Style)) *figure {
	var weights []envs.Weight
	for _, r := range runs {
		for _, h := range r.Histories() {
			if !slices.Contains(weights, h.Weight) {
				weights = append(weights, h.Weight)
			}
		}
	}
	slices.SortFunc(weights, func(a, b envs.Weight) int { return cmp.Compare(b, a) })
	f.Columns, f.PanelSize = 3, vg.Point{X: 170, Y: 130}
	if len(weights) < f.Columns {
		f.PanelSize = vg.Point{X: 500 / vg.Length(max(len(weights), 1)), Y: 220}
	}
	for _, weight := range weights {
		p := &chart.Panel{Title: logs.Title(weight.Code()), X: "update", Y: y, WholeX: true}
		for i, r := range runs {
			all := r.Histories()
			if at := slices.IndexFunc(all, func(h logs.History) bool { return h.Weight == weight }); at >= 0 {
				add(p, r, &all[at], policyLabel(r, runs), chart.Line(chart.Categories[i]))
			}
		}
		if len(p.Series) > 0 {
			f.Panels = append(f.Panels, p)
		}
	}
	return f
}

func returnFigure(runs []run) *figure {
	f := &figure{
		name: "return", title: "Return", data: [][]string{{"run", "code", "update", "mean_return"}},
		caption: "The mean return of each update's sampled episodes, which is minus their objective; higher is better. " +
			"Every update draws fresh instances, the same for each weight, so the lines wobble together.",
	}
	return f.byWeight(runs, "mean return", func(p *chart.Panel, r run, h *logs.History, label string, s chart.Style) {
		var line plotter.XYs
		for _, u := range h.Updates {
			f.record(r, []string{h.Code}, float64(u.Update), u.Return)
			line = append(line, plotter.XY{X: float64(u.Update), Y: u.Return})
		}
		f.Add(p, label, s, line)
	})
}

func validationFigure(runs []run) *figure {
	f := &figure{
		name: "validation", title: "Validation",
		data:    [][]string{{"run", "code", "update", "time", "cost", "objective", "best"}},
		caption: "The greedy policy's mean objective on the validation instances; lower is better. Each panel has its own scale.",
	}
	f.byWeight(runs, "objective", func(p *chart.Panel, r run, h *logs.History, label string, s chart.Style) {
		line := f.addValidations(p, r, h, label, s)
		yardstick := r.Yardstick()
		if h.Weight == envs.FrontWeight && len(h.Baselines) > 0 {
			yardstick, p.Y = h.Baselines[0].Method, "-hypervolume"
		}
		if score, logged := h.Baselines.Find(yardstick); logged && len(line) > 0 {
			f.addBaselineLevel(p, line, logs.Baseline{Method: yardstick, Score: score}, s, len(runs) == 1)
		}
		if len(runs) == 1 && h.Unchanged() {
			p.Title += "\nno better than at the start"
		}
	})
	f.Explain("best checkpoint", chart.Marks(chart.Grey, draw.RingGlyph{}, 4.5))
	if anyBaseline(runs) {
		f.Explain("the baseline, if in range", chart.Line(chart.Grey).Dashed())
	}
	return f.withCaveat(runs)
}

func (f *figure) addValidations(p *chart.Panel, r run, h *logs.History, label string, s chart.Style) (line plotter.XYs) {
	best, found := h.Best()
	for _, v := range h.Validations {
		isBest := oneIf(found && v.Update == best.Update)
		f.record(r, []string{h.Code}, float64(v.Update), v.Time, v.Cost, v.Objective, isBest)
		line = append(line, plotter.XY{X: float64(v.Update), Y: v.Objective})
	}
	f.Add(p, label, s.Dotted(), line)
	if found && !h.Unchanged() {
		f.Add(p, "", chart.Marks(s.Line.Color, draw.RingGlyph{}, 4.5), plotter.XYs{{X: float64(best.Update), Y: best.Objective}})
	}
	return line
}

// addBaselineLevel draws a baseline over a curve, unless it is so far off that the curve would look flat.
// A lone run's panel also gives its value.
func (f *figure) addBaselineLevel(p *chart.Panel, curve plotter.XYs, baseline logs.Baseline, s chart.Style, lone bool) {
	objective := baseline.Objective
	if lone {
		p.Title += fmt.Sprintf(" (%s: %.5g)", baseline.Method, objective)
		s = chart.Line(chart.Grey)
	}
	_, end, low, high := plotter.XYRange(curve)
	if reach := max(2*(high-low), 0.02*math.Abs(high)); objective >= low-reach && objective <= high+reach {
		f.Add(p, "", s.Dashed(), plotter.XYs{{Y: objective}, {X: end, Y: objective}})
	}
}
