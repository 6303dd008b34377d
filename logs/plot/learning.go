package plot

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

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

// scopesOf returns those that any of the variants has begun to train.
func scopesOf(variants []variant) (scopes []envs.Scope) {
	for _, v := range variants {
		for _, h := range v.Histories() {
			scopes = append(scopes, h.Scope)
		}
	}
	slices.SortFunc(scopes, envs.Scope.Compare)
	return slices.Compact(scopes)
}

// byWeight fills a figure with a panel for each of some scopes, to which add adds each variant. Objectives at different
// weights are not comparable, so each panel has its own scale.
func (f *figure) byWeight(variants []variant, scopes []envs.Scope, y string,
	add func(p *chart.Panel, v variant, weight envs.Scope, label string, s chart.Style)) *figure {
	f.Columns = 3
	f.PanelSize = vg.Point{X: 170, Y: 130}
	if len(scopes) < f.Columns {
		f.PanelSize = vg.Point{X: 500 / vg.Length(max(len(scopes), 1)), Y: 220}
	}
	for _, scope := range scopes {
		p := &chart.Panel{Title: logs.Title(variants[0].Label(scope.Code())), X: "update", Y: y, WholeX: true}
		for _, v := range variants {
			if slices.ContainsFunc(v.Histories(), func(h logs.History) bool { return h.Scope == scope }) {
				add(p, v, scope, v.label(len(variants)), chart.Line(v.colour))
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
	add := func(p *chart.Panel, v variant, w envs.Scope, label string, s chart.Style) {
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
	}
	return f.byWeight(variants, scopesOf(variants), "mean return", add)
}
