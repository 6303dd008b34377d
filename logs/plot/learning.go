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

// label is what a legend calls one of some variants.
func (v variant) label(variants int) string {
	switch {
	case variants > 1:
		return v.short()
	case len(v.seeds) > 1:
		return fmt.Sprintf("policy, %d seeds", len(v.seeds))
	}
	return "policy"
}

// byWeight fills a figure with a panel for each weight, to which add adds each variant. Objectives at different
// weights are not comparable, so each panel has its own scale.
func (f *figure) byWeight(variants []variant, y string,
	add func(p *chart.Panel, v variant, weight envs.Scope, label string, s chart.Style)) *figure {
	var weights []envs.Scope
	for _, v := range variants {
		for _, h := range v.Histories() {
			if !slices.Contains(weights, h.Scope) {
				weights = append(weights, h.Scope)
			}
		}
	}
	slices.SortFunc(weights, envs.Scope.Compare)
	f.Columns, f.PanelSize = 3, vg.Point{X: 170, Y: 130}
	if len(weights) < f.Columns {
		f.PanelSize = vg.Point{X: 500 / vg.Length(max(len(weights), 1)), Y: 220}
	}
	for _, weight := range weights {
		p := &chart.Panel{Title: logs.Title(weight.Code()), X: "update", Y: y, WholeX: true}
		for i, v := range variants {
			if slices.ContainsFunc(v.Histories(), func(h logs.History) bool { return h.Scope == weight }) {
				add(p, v, weight, v.label(len(variants)), chart.Line(chart.Categories[i]))
			}
		}
		if len(p.Series) > 0 {
			f.Panels = append(f.Panels, p)
		}
	}
	return f
}

func returnFigure(variants []variant) *figure {
	f := &figure{
		name: "return", title: "Return", data: [][]string{{"run", "code", "update", "mean_return"}},
		caption: "The mean return of each update's sampled episodes, which is minus their objective; higher is better. " +
			"Every update draws fresh instances, the same for each weight, so the lines wobble together.",
	}
	return f.byWeight(variants, "mean return", func(p *chart.Panel, v variant, w envs.Scope, label string, s chart.Style) {
		var curves []plotter.XYs
		v.histories(w, func(r run, h *logs.History) {
			var line plotter.XYs
			for _, u := range h.Updates {
				f.record(r, []string{h.Code}, float64(u.Update), u.Return)
				line = append(line, plotter.XY{X: float64(u.Update), Y: u.Return})
			}
			curves = append(curves, line)
		})
		f.Add(p, label, s, f.addBand(p, s, curves))
	})
}

func validationFigure(variants []variant) *figure {
	runs := leaders(variants)
	f := &figure{
		name: "validation", title: "Validation",
		data:    [][]string{{"run", "code", "update", "time", "cost", "objective", "best"}},
		caption: "The greedy policy's mean objective on the validation instances; lower is better. Each panel has its own scale.",
	}
	f.byWeight(variants, "objective", func(p *chart.Panel, v variant, w envs.Scope, label string, s chart.Style) {
		line, h := f.addValidations(p, v, w, label, s)
		yardstick := v.Yardstick()
		if h.Scope == envs.Front && len(h.Baselines) > 0 {
			yardstick, p.Y = h.Baselines[0].Method, "-hypervolume"
		}
		if score, logged := h.Baselines.Find(yardstick); logged && len(line) > 0 {
			f.addBaselineLevel(p, line, logs.Baseline{Method: yardstick, Score: score}, s, len(runs) == 1)
		}
		if len(runs) == 1 && len(v.seeds) == 1 && h.Unchanged() {
			p.Title += "\nno better than at the start"
		}
	})
	f.Explain("best checkpoint", chart.Marks(chart.Grey, draw.RingGlyph{}, 4.5))
	if anyBaseline(runs) {
		f.Explain("the baseline, if in range", chart.Line(chart.Grey).Dashed())
	}
	return f.withCaveat(runs)
}

// addValidations returns the line that it drew, and the first seed's history.
func (f *figure) addValidations(
	p *chart.Panel, v variant, w envs.Scope, label string, s chart.Style,
) (line plotter.XYs, first *logs.History) {
	var curves []plotter.XYs
	var picked plotter.XYs
	v.histories(w, func(r run, h *logs.History) {
		best, found := h.Best()
		var curve plotter.XYs
		for _, v := range h.Validations {
			isBest := oneIf(found && v.Update == best.Update)
			f.record(r, []string{h.Code}, float64(v.Update), v.Time, v.Cost, v.Objective, isBest)
			curve = append(curve, plotter.XY{X: float64(v.Update), Y: v.Objective})
		}
		if curves, first = append(curves, curve), cmp.Or(first, h); found && !h.Unchanged() {
			picked = append(picked, plotter.XY{X: float64(best.Update), Y: best.Objective})
		}
	})
	line = f.addBand(p, s, curves)
	f.Add(p, label, s.Dotted(), line)
	f.Add(p, "", chart.Marks(s.Line.Color, draw.RingGlyph{}, 4.5), picked)
	return line, first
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
