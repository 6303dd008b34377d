package plot

import (
	"cmp"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
)

const weightsLegend = "weight (time, cost):"

func columnName(label string) string { return strings.ToLower(strings.ReplaceAll(label, " ", "_")) }

// sample is the values of a figure's metrics after some update.
type sample struct {
	update int
	values []float64
}

// perWeight fills a figure with a panel for each metric and run, and a line for each weight.
func (f *figure) perWeight(runs []run, metrics []string, samples func(*logs.History) []sample) *figure {
	f.columns, f.panelSize, f.legendTitle = max(len(runs), 2), vg.Point{X: 250, Y: 170}, weightsLegend
	if len(runs)*len(metrics) == 1 {
		f.panelSize = vg.Point{X: 500, Y: 260}
	}
	f.data = [][]string{{"run", "code", "update"}}
	for _, metric := range metrics {
		f.data[0] = append(f.data[0], columnName(metric))
		for _, r := range runs {
			f.panels = append(f.panels, &panel{title: titled("", r, runs), x: "update", y: metric, wholeX: true})
		}
	}
	for i, r := range runs {
		for _, h := range r.Weights {
			lines := make([]plotter.XYs, len(metrics))
			for _, s := range samples(&h) {
				f.record(r, []string{h.Code}, append([]float64{float64(s.update)}, s.values...)...)
				for m, v := range s.values {
					lines[m] = append(lines[m], plotter.XY{X: float64(s.update), Y: v})
				}
			}
			for m, line := range lines {
				f.add(f.panels[m*len(runs)+i], h.Code, weightStyle(h.Weight), line)
			}
		}
	}
	return f
}

func ofUpdates(values func(logs.Update) []float64) func(*logs.History) []sample {
	return func(h *logs.History) (samples []sample) {
		for _, u := range h.Updates {
			samples = append(samples, sample{u.Update, values(u)})
		}
		return samples
	}
}

func returnFigure(runs []run) *figure {
	f := &figure{name: "return", title: "Return", caption: "The mean return of each update's sampled episodes, which is minus their objective. " +
		"Every update draws fresh instances, the same for each weight, so the lines wobble together."}
	return f.perWeight(runs, []string{"mean return"}, ofUpdates(func(u logs.Update) []float64 { return []float64{u.Return} }))
}

func lossesFigure(runs []run) *figure {
	f := &figure{name: "losses", title: "Losses", caption: "The clipped policy loss and the Huber value loss, as means over both actors."}
	return f.perWeight(runs, []string{"policy loss", "value loss"}, ofUpdates(func(u logs.Update) []float64 { return []float64{u.PolicyLoss, u.ValueLoss} }))
}

func diagnosticsFigure(runs []run) *figure {
	f := &figure{name: "diagnostics", title: "Diagnostics", caption: "As a policy settles, its entropy levels off and its KL and clip fraction fall."}
	return f.perWeight(runs, []string{"entropy", "approx KL", "clip fraction", "explained variance", "learning rate", "steps per second"},
		ofUpdates(func(u logs.Update) []float64 {
			return []float64{u.Entropy, u.ApproxKL, u.ClipFraction, u.ExplainedVariance, u.LearningRate, u.StepsPerSecond}
		}))
}

func policyLabel(r run, runs []run) string {
	if len(runs) == 1 {
		return "policy"
	}
	return r.short()
}

func validationFigure(runs []run) *figure {
	f := &figure{
		name: "validation", title: "Validation", columns: 3, panelSize: vg.Point{X: 170, Y: 130},
		caption: "The greedy policy's mean objective on the validation instances; lower is better. Each panel has its own scale.",
		data:    [][]string{{"run", "code", "update", "time", "cost", "objective", "best"}},
	}
	var weights []envs.Weight
	for _, r := range runs {
		for _, h := range r.Weights {
			if len(h.Validations) > 0 && !slices.Contains(weights, h.Weight) {
				weights = append(weights, h.Weight)
			}
		}
	}
	slices.SortFunc(weights, func(a, b envs.Weight) int { return cmp.Compare(b, a) })
	if len(weights) < f.columns {
		f.panelSize = vg.Point{X: 500 / vg.Length(max(len(weights), 1)), Y: 220}
	}
	for _, weight := range weights {
		p := &panel{title: "weight " + weight.Code(), x: "update", y: "objective", wholeX: true}
		f.panels = append(f.panels, p)
		for i, r := range runs {
			if at := slices.IndexFunc(r.Weights, func(h logs.History) bool { return h.Weight == weight }); at >= 0 {
				f.addValidations(p, r, &r.Weights[at], policyLabel(r, runs), lineStyle(categories[i]))
			}
		}
	}
	f.legend = append(f.legend,
		key{"best checkpoint", markStyle(grey, draw.RingGlyph{}, 4.5)}, key{"best single device", lineStyle(grey).dashed()})
	return f
}

func (f *figure) addValidations(p *panel, r run, h *logs.History, label string, s style) {
	best, found := h.Best()
	var line plotter.XYs
	for _, v := range h.Validations {
		isBest := 0.0
		if found && v.Update == best.Update {
			isBest = 1
		}
		f.record(r, []string{h.Code}, float64(v.Update), v.Time, v.Cost, v.Objective, isBest)
		line = append(line, plotter.XY{X: float64(v.Update), Y: v.Objective})
	}
	if single, logged := h.Baseline("single"); logged && len(line) > 0 {
		yardstick := s.dashed()
		yardstick.line.Width = 0.7
		f.add(p, "", yardstick, plotter.XYs{{Y: single.Objective}, {X: line[len(line)-1].X, Y: single.Objective}})
	}
	f.add(p, label, s.dotted(), line)
	if found {
		f.add(p, "", markStyle(s.line.Color, draw.RingGlyph{}, 4.5), plotter.XYs{{X: float64(best.Update), Y: best.Objective}})
	}
}
