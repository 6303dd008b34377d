package chart

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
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
func (f *figure) byWeight(runs []run, y string, add func(p *panel, r run, h *logs.History, label string, s style)) *figure {
	var weights []envs.Weight
	for _, r := range runs {
		for _, h := range r.Weights {
			if !slices.Contains(weights, h.Weight) {
				weights = append(weights, h.Weight)
			}
		}
	}
	slices.SortFunc(weights, func(a, b envs.Weight) int { return cmp.Compare(b, a) })
	f.columns, f.panelSize = 3, vg.Point{X: 170, Y: 130}
	if len(weights) < f.columns {
		f.panelSize = vg.Point{X: 500 / vg.Length(max(len(weights), 1)), Y: 220}
	}
	for _, weight := range weights {
		p := &panel{title: "weight " + weight.Code(), x: "update", y: y, wholeX: true}
		for i, r := range runs {
			if at := slices.IndexFunc(r.Weights, func(h logs.History) bool { return h.Weight == weight }); at >= 0 {
				add(p, r, &r.Weights[at], policyLabel(r, runs), lineStyle(categories[i]))
			}
		}
		if len(p.series) > 0 {
			f.panels = append(f.panels, p)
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
	return f.byWeight(runs, "mean return", func(p *panel, r run, h *logs.History, label string, s style) {
		var line plotter.XYs
		for _, u := range h.Updates {
			f.record(r, []string{h.Code}, float64(u.Update), u.Return)
			line = append(line, plotter.XY{X: float64(u.Update), Y: u.Return})
		}
		f.add(p, label, s, line)
	})
}

func validationFigure(runs []run) *figure {
	f := &figure{
		name: "validation", title: "Validation", data: [][]string{{"run", "code", "update", "time", "cost", "objective", "best"}},
		caption: "The greedy policy's mean objective on the validation instances; lower is better. Each panel has its own scale.",
	}
	f.byWeight(runs, "objective", func(p *panel, r run, h *logs.History, label string, s style) {
		line := f.addValidations(p, r, h, label, s)
		if score, logged := h.Baselines.Find(r.Yardstick()); logged && len(line) > 0 {
			addYardstick(p, line, logs.Baseline{Method: r.Yardstick(), Score: score}, s, len(runs) == 1)
		}
	})
	f.explain("best checkpoint", markStyle(grey, draw.RingGlyph{}, 4.5))
	if anyBaseline(runs) {
		f.explain(runs[0].Yardstick()+", if in range", lineStyle(grey).dashed())
	}
	return f.withCaveat(runs)
}

func (f *figure) addValidations(p *panel, r run, h *logs.History, label string, s style) (line plotter.XYs) {
	best, found := h.Best()
	for _, v := range h.Validations {
		isBest := 0.0
		if found && v.Update == best.Update {
			isBest = 1
		}
		f.record(r, []string{h.Code}, float64(v.Update), v.Time, v.Cost, v.Objective, isBest)
		line = append(line, plotter.XY{X: float64(v.Update), Y: v.Objective})
	}
	f.add(p, label, s.dotted(), line)
	if found {
		f.add(p, "", markStyle(s.line.Color, draw.RingGlyph{}, 4.5), plotter.XYs{{X: float64(best.Update), Y: best.Objective}})
	}
	return line
}

// addYardstick draws a baseline over a curve, unless it is so far off that the curve would look flat.
// A lone run's panel also gives its value.
func addYardstick(p *panel, curve plotter.XYs, yardstick logs.Baseline, s style, lone bool) {
	objective := yardstick.Objective
	if lone {
		p.title += fmt.Sprintf(" (%s: %.5g)", yardstick.Method, objective)
		s = lineStyle(grey)
	}
	_, end, low, high := plotter.XYRange(curve)
	if reach := max(2*(high-low), 0.02*high); objective >= low-reach && objective <= high+reach {
		p.series = append(p.series, series{s.dashed(), plotter.XYs{{Y: objective}, {X: end, Y: objective}}})
	}
}
