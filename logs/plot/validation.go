package plot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/logs"
)

func validationFigure(variants []variant) *figure {
	runs := leaders(variants)
	f := &figure{
		name: "validation", title: "Validation",
		data:    [][]string{{"run", "code", "update", "time", "cost", "objective", "best"}},
		caption: "The greedy policy's mean objective on the validation instances; lower is better. Each panel has its own scale.",
	}
	f.recordValidations(variants)
	drawn, flat := splitFlat(variants)
	if slices.Contains(drawn, envs.Front) {
		f.caption += " The front policy is judged by hypervolume, of which more is better."
	}
	if len(flat) > 0 {
		f.caption += " These weights have no panel, since their score never changed: " + strings.Join(flat, ", ") + "."
	}
	f.byWeight(variants, drawn, "objective", func(p *chart.Panel, v variant, scope envs.Scope, label string, s chart.Style) {
		line, h := f.addValidations(p, v, scope, label, s)
		p.WideY = scope != envs.Front
		if scope == envs.Front {
			p.Y = "relative hypervolume"
		}
		if !apart(runs) {
			s = chart.Line(chart.Grey)
		}
		if len(h.Baselines) > 0 && len(line) > 0 {
			f.addLevel(p, line, shown(scope, h.Baselines.Ranked()[0].Objective), s)
		}
	})
	f.Explain("best checkpoint", chart.Marks(chart.Grey, draw.RingGlyph{}, 4.5))
	if anyBaseline(runs) {
		f.Explain("the best rule, if in range", chart.Line(chart.Grey).Dashed())
	}
	return f.withCaveat(runs)
}

func (f *figure) recordValidations(variants []variant) {
	numbers := f.totalsColumns(variants[0].Objectives())
	for _, scope := range scopesOf(variants) {
		for _, v := range variants {
			v.histories(scope, func(r run, h *logs.History) {
				best, found := h.Best()
				for _, row := range h.Validations {
					totals := numbers(row.Objectives, row.Objective, oneIf(found && row.Update == best.Update))
					f.record(r, []string{h.Code}, append([]float64{float64(row.Update)}, totals...)...)
				}
			})
		}
	}
}

// splitFlat returns the scopes to draw, and the labels of those whose curves are all level. If all are, all are drawn.
func splitFlat(variants []variant) (drawn []envs.Scope, flat []string) {
	all := scopesOf(variants)
	for _, scope := range all {
		level := true
		for _, v := range variants {
			v.histories(scope, func(_ run, h *logs.History) { level = level && isLevel(h.Validations) })
		}
		if level {
			flat = append(flat, variants[0].Label(scope.Code()))
		} else {
			drawn = append(drawn, scope)
		}
	}
	if drawn == nil {
		return all, nil
	}
	return drawn, flat
}

func isLevel(rows []logs.Validation) bool {
	const visible = 5e-5
	return len(rows) > 1 && !slices.ContainsFunc(rows, func(v logs.Validation) bool {
		return math.Abs(v.Objective-rows[0].Objective) > visible*math.Abs(v.Objective)
	})
}

// shown undoes the sign with which a front policy's hypervolume is logged.
func shown(scope envs.Scope, objective float64) float64 {
	if scope == envs.Front {
		return -objective
	}
	return objective
}

// addValidations returns the line that it drew, and the first seed's history.
func (f *figure) addValidations(
	p *chart.Panel, v variant, scope envs.Scope, label string, s chart.Style,
) (line plotter.XYs, first *logs.History) {
	var curves []plotter.XYs
	var picked plotter.XYs
	xy := func(row logs.Validation) plotter.XY {
		return plotter.XY{X: float64(row.Update), Y: shown(scope, row.Objective)}
	}
	v.histories(scope, func(_ run, h *logs.History) {
		var curve plotter.XYs
		for _, row := range h.Validations {
			curve = append(curve, xy(row))
		}
		curves = append(curves, curve)
		first = cmp.Or(first, h)
		if best, found := h.Best(); found {
			picked = append(picked, xy(best))
		}
	})
	line = f.addBand(p, s, curves)
	f.Add(p, label, s.Dotted(), line)
	f.Add(p, "", chart.Marks(s.Line.Color, draw.RingGlyph{}, 4.5), picked)
	return line, first
}

// addLevel draws a rule's score over a curve, unless it is so far off that the curve would look flat.
func (f *figure) addLevel(p *chart.Panel, curve plotter.XYs, level float64, s chart.Style) {
	_, end, low, high := plotter.XYRange(curve)
	if reach := max(4*(high-low), 0.02*math.Abs(high)); level >= low-reach && level <= high+reach {
		f.Add(p, "", s.Dashed(), plotter.XYs{{Y: level}, {X: end, Y: level}})
	}
}
