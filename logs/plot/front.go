package plot

import (
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/logs"
)

// frontFigure has a panel with the policy and the baselines that follow a weight, and one with all the
// baselines, some of which lie so far off that they would squeeze the front into a corner.
func frontFigure(variants []variant) *figure {
	f := &figure{
		name: "front", title: "Front", Figure: chart.Figure{Columns: 2, PanelSize: vg.Point{X: 270, Y: 250}},
		caption: "Each weight's best checkpoint, labelled with its code, and the baselines, as means over " +
			"the validation instances. Nearer the lower left is better. " +
			"A hollow point is dominated by another weight of its run.",
		data: [][]string{{"run", "method", "code", "time", "cost", "objective", "dominated"}},
	}
	near := &chart.Panel{Title: "the front", X: "mean time", Y: "mean cost"}
	whole := &chart.Panel{Title: "with every baseline", X: "mean time", Y: "mean cost"}
	f.Panels = []*chart.Panel{near, whole}
	var runs []run
	for i, v := range variants {
		mean, spread := v.meanFront()
		for at := 0; len(v.seeds) > 1 && at < len(spread); at++ {
			f.addCross(near, chart.Categories[i], mean.Front[at].Objectives, spread[at])
		}
		f.addPolicy(near, whole, mean, v.label(len(variants)), i)
		runs = append(runs, mean)
	}
	for i, r := range runs {
		f.addBaselines(near, whole, r, i, len(runs))
	}
	if !anyBaseline(runs) {
		f.Panels, f.PanelSize.X = f.Panels[:1], 400
	}
	return f.withCaveat(runs)
}

func anyBaseline(runs []run) bool {
	return slices.ContainsFunc(runs, func(r run) bool {
		return slices.ContainsFunc(r.Front, func(p logs.Point) bool { return len(p.Baselines) > 0 })
	})
}

func (f *figure) addPolicy(near, whole *chart.Panel, r run, label string, index int) {
	front := pareto.NonDominated(r.Points())
	var line, hollow plotter.XYs
	for _, point := range front {
		line = append(line, xy(point))
	}
	for _, best := range r.Front {
		dominated := 0.0
		if !slices.Contains(front, best.Objectives) {
			dominated, hollow = 1, append(hollow, xy(best.Objectives))
		}
		f.record(r, []string{"ppo", best.Code}, best.Time, best.Cost, best.Objective, dominated)
		near.Label(xy(best.Objectives), best.Code, chart.Categories[index])
	}
	s := chart.Line(chart.Categories[index]).Dotted()
	s.Glyph.Radius = 2.6
	for _, p := range []*chart.Panel{near, whole} {
		f.Add(p, label, s, line)
		f.Add(p, "dominated", chart.Marks(chart.Categories[index], draw.RingGlyph{}, 2.6), hollow)
	}
}

func (f *figure) addBaselines(near, whole *chart.Panel, r run, index, runs int) {
	var methods []string
	points := map[string][]envs.Objectives{}
	for _, h := range r.Front {
		for _, b := range h.Baselines {
			if points[b.Method] == nil {
				methods = append(methods, b.Method)
			}
			points[b.Method] = append(points[b.Method], b.Objectives)
		}
	}
	for _, h := range r.Front {
		for _, b := range h.Baselines {
			beats := func(p envs.Objectives) bool { return pareto.Dominates(p, b.Objectives) }
			dominated := oneIf(slices.ContainsFunc(points[b.Method], beats))
			f.record(r, []string{table.AsText(b.Method), h.Code}, b.Time, b.Cost, b.Objective, dominated)
		}
	}
	for _, method := range methods {
		s := chart.Marks(chart.Grey, draw.PyramidGlyph{}, 4.5)
		if shape, found := chart.BaselineShapes[method]; found {
			s.Glyph.Shape = shape
		}
		name := method
		if chart.BaselineShapes[method] == nil && method != "cloud" {
			name = "other rules"
		}
		f.Explain(name, s)
		if runs > 1 {
			s.Glyph.Color = chart.Categories[index] // each run has validation instances of its own
		}
		var marks plotter.XYs
		for _, point := range points[method] {
			marks = append(marks, xy(point))
		}
		f.Add(whole, "", s, marks)
		if method == "greedy" || method == "moheft" || method == r.Yardstick() {
			f.Add(near, "", s, marks)
		}
	}
}

func xy(o envs.Objectives) plotter.XY { return plotter.XY{X: o.Time, Y: o.Cost} }
