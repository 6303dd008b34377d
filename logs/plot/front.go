package plot

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/logs"
)

// meanFronts draws the mean result at each weight.
type meanFronts struct {
	*figure
	// near shows the policy and the best rules. whole shows all the rules, some of which lie so far off that they would
	// squeeze the front into a corner. It is left out for three or four objectives.
	near, whole []plane
	numbers     func(envs.Objectives, ...float64) []float64
}

func frontFigure(variants []variant) *figure {
	objectives := variants[0].Objectives()
	runs := leaders(variants)
	f := meanFronts{figure: &figure{
		name: "front", title: "The mean result at each weight",
		caption: "Each weight's best checkpoint and the rules, as means over the validation instances. " +
			"Nearer the lower left is better. A hollow point is dominated by another weight of its run.",
		data: [][]string{{"run", "method", "code", "time", "cost", "objective", "dominated"}},
	}}
	if len(objectives) == 1 {
		return f.figure
	}
	f.numbers = f.totalsColumns(objectives)
	f.near = f.addPlanes(objectives, "", "mean ")
	if len(objectives) == 2 && anyBaseline(runs) {
		f.near[0].Title = "with the best rules"
		f.whole = f.addPlanes(objectives, "with every baseline", "mean ")
	}
	f.arrange()
	for i, v := range variants {
		mean, spread := v.meanFront()
		for at := 0; len(v.seeds) > 1 && at < len(spread); at++ {
			for _, p := range f.near {
				f.addCross(p, v.colour, mean.Front[at].Objectives, spread[at])
			}
		}
		f.addPolicy(mean, v.label(len(variants)), i == 0)
		runs[i] = mean
	}
	for _, r := range runs {
		f.addBaselines(r, apart(runs))
	}
	return f.withCaveat(runs)
}

// arrange sizes the panels of fronts, so that the figure is about as wide as a page.
func (f *figure) arrange() {
	f.Columns = 2
	f.PanelSize = vg.Point{X: 270, Y: 250}
	if len(f.Panels) == 1 {
		f.PanelSize.X = 400
	} else if len(f.Panels)%3 == 0 {
		f.Columns = 3
		f.PanelSize = vg.Point{X: 200, Y: 190}
	}
}

func anyBaseline(runs []run) bool {
	return slices.ContainsFunc(runs, func(r run) bool {
		return slices.ContainsFunc(r.Front, func(p logs.Point) bool { return len(p.Baselines) > 0 })
	})
}

// addPolicy labels the points of only one run, since the others' lie in the same order.
func (f meanFronts) addPolicy(r run, label string, labelled bool) {
	front := pareto.NonDominated(r.Points())
	var hollow []envs.Objectives
	for _, best := range r.Front {
		dominated := !slices.Contains(front, best.Objectives)
		if dominated {
			hollow = append(hollow, best.Objectives)
		}
		f.record(r, []string{"ppo", best.Code}, f.numbers(best.Objectives, best.Objective, oneIf(dominated))...)
		for _, p := range f.near {
			if labelled && (len(f.near) == 1 || isCorner(best.Code)) {
				p.Label(p.xy(best.Objectives), r.Label(best.Code), r.colour)
			}
		}
	}
	s := chart.Line(r.colour).Dotted()
	s.Glyph.Radius = 2.6
	for _, p := range slices.Concat(f.near, f.whole) {
		f.addFront(p, label, s, front)
		f.Add(p.Panel, "dominated", chart.Marks(r.colour, draw.RingGlyph{}, 2.6), p.xys(hollow))
	}
}

func isCorner(code string) bool {
	goal, _ := envs.ParseCode(code) // a front has only valid ones
	weights := goal.Weights.Array()
	return slices.Contains(weights[:], 1)
}

// addBaselines draws the rules in the run's colour if it has validation instances of its own.
func (f meanFronts) addBaselines(r run, coloured bool) {
	var methods []string
	points := map[string][]envs.Objectives{}
	best := map[string]bool{r.Yardstick(): true}
	for _, at := range r.Front {
		for _, b := range at.Baselines {
			if points[b.Method] == nil {
				methods = append(methods, b.Method)
			}
			points[b.Method] = append(points[b.Method], b.Objectives)
		}
		if standing, found := at.Standing(); found {
			best[standing.Rule.Method] = true
		}
	}
	for _, at := range r.Front {
		for _, b := range at.Baselines {
			beats := func(p envs.Objectives) bool { return pareto.Dominates(p, b.Objectives) }
			dominated := oneIf(slices.ContainsFunc(points[b.Method], beats))
			f.record(r, []string{table.AsText(b.Method), at.Code}, f.numbers(b.Objectives, b.Objective, dominated)...)
		}
	}
	for _, method := range methods {
		planes := f.whole
		if best[method] {
			planes = slices.Concat(f.near, f.whole)
		}
		name, s := f.ruleStyle(method, best[method])
		for _, p := range planes {
			f.Explain(name, s)
			own := s
			if coloured {
				own.Glyph.Color = r.colour
			}
			f.Add(p.Panel, "", own, p.xys(points[method]))
		}
	}
}

// ruleShapes are open or thin, so that a policy's point on top of a rule's leaves both visible.
var ruleShapes = []draw.GlyphDrawer{
	draw.SquareGlyph{}, draw.TriangleGlyph{}, chart.DiamondGlyph{}, draw.PlusGlyph{}, chart.StarGlyph{},
}

// ruleStyle gives each of the best rules a shape of its own, for as long as those last.
func (f *figure) ruleStyle(method string, best bool) (label string, _ chart.Style) {
	if best && !slices.Contains(f.rules, method) {
		f.rules = append(f.rules, method)
	}
	if i := slices.Index(f.rules, method); i >= 0 && i < len(ruleShapes) {
		return chart.Shortened(method, longestLabel), chart.Marks(chart.Grey, ruleShapes[i], 4.5)
	}
	return "other rules", chart.Marks(chart.RGB(greyInks[0]), draw.CrossGlyph{}, 3.5)
}
