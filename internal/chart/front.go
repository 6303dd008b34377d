package chart

import (
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/validate"
)

// baselineShapes are open or thin, so that a policy's point on top of a baseline's leaves both visible.
var baselineShapes = map[string]draw.GlyphDrawer{
	"single": draw.SquareGlyph{}, "greedy": draw.TriangleGlyph{}, "nearest": draw.PlusGlyph{}, "cheapest": draw.CrossGlyph{},
	"moheft": diamondGlyph{}, "heft": starGlyph{}, "tiresias": diamondGlyph{}, "optimus": starGlyph{}, "fifo": draw.SquareGlyph{},
}

// frontFigure has a panel with the policy and the baselines that follow a weight, and one with all the
// baselines, some of which lie so far off that they would squeeze the front into a corner.
func frontFigure(runs []run) *figure {
	f := &figure{
		name: "front", title: "Front", columns: 2, panelSize: vg.Point{X: 270, Y: 250},
		caption: "Each weight's best checkpoint, labelled with its code, and the baselines, as means over the validation instances. " +
			"Nearer the lower left is better. A hollow point is dominated by another weight of its run.",
		data: [][]string{{"run", "method", "code", "time", "cost", "objective", "dominated"}},
	}
	near := &panel{title: "the front", x: "mean time", y: "mean cost"}
	near.labels = &labels{panel: near}
	whole := &panel{title: "with every baseline", x: "mean time", y: "mean cost"}
	f.panels = []*panel{near, whole}
	for i, r := range runs {
		f.addPolicy(near, whole, r, policyLabel(r, runs), i)
	}
	for i, r := range runs {
		f.addBaselines(near, whole, r, i, len(runs))
	}
	if !anyBaseline(runs) {
		f.panels, f.panelSize.X = f.panels[:1], 400
	}
	return f.withCaveat(runs)
}

func anyBaseline(runs []run) bool {
	return slices.ContainsFunc(runs, func(r run) bool {
		return slices.ContainsFunc(r.Front, func(p logs.Point) bool { return len(p.Baselines) > 0 })
	})
}

func xy(o envs.Objectives) plotter.XY { return plotter.XY{X: o.Time, Y: o.Cost} }

func (f *figure) addPolicy(near, whole *panel, r run, label string, index int) {
	front := validate.NonDominated(r.Points())
	var line, beaten plotter.XYs
	for _, point := range front {
		line = append(line, xy(point))
	}
	for _, best := range r.Front {
		dominated := 0.0
		if !slices.Contains(front, best.Objectives) {
			dominated, beaten = 1, append(beaten, xy(best.Objectives))
		}
		f.record(r, []string{"ppo", best.Code}, best.Time, best.Cost, best.Objective, dominated)
		near.labels.add(xy(best.Objectives), best.Code, categories[index])
	}
	s := lineStyle(categories[index]).dotted()
	s.glyph.Radius = 2.6
	for _, p := range []*panel{near, whole} {
		f.add(p, label, s, line)
		f.add(p, "dominated", markStyle(categories[index], draw.RingGlyph{}, 2.6), beaten)
	}
}

func (f *figure) addBaselines(near, whole *panel, r run, index, runs int) {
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
			dominated := 0.0
			if slices.ContainsFunc(points[b.Method], func(p envs.Objectives) bool { return validate.Dominates(p, b.Objectives) }) {
				dominated = 1
			}
			f.record(r, []string{table.AsText(b.Method), h.Code}, b.Time, b.Cost, b.Objective, dominated)
		}
	}
	for _, method := range methods {
		s := markStyle(grey, draw.PyramidGlyph{}, 4.5)
		if shape, found := baselineShapes[method]; found {
			s.glyph.Shape = shape
		}
		name := method
		if baselineShapes[method] == nil && method != "cloud" {
			name = "other rules"
		}
		f.explain(name, s)
		if runs > 1 {
			s.glyph.Color = categories[index] // each run has validation instances of its own
		}
		var marks plotter.XYs
		for _, point := range points[method] {
			marks = append(marks, xy(point))
		}
		f.add(whole, "", s, marks)
		if method == "greedy" || method == "moheft" || method == r.Yardstick() {
			f.add(near, "", s, marks)
		}
	}
}
