package chart

import (
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/ppotrain/ppotrain/logs"
)

const weightsLegend = "weight (time, cost):"

func columnName(label string) string { return strings.ToLower(strings.ReplaceAll(label, " ", "_")) }

// sample is the values of a figure's metrics after some update.
type sample struct {
	update int
	values []float64
}

// byMetric fills a figure with a panel for each metric and run, and a line for each weight.
func (f *figure) byMetric(runs []run, metrics []string, samples func(*logs.History) []sample) *figure {
	f.columns, f.panelSize, f.legendTitle = max(len(runs), 2), vg.Point{X: 250, Y: 170}, weightsLegend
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

func lossesFigure(runs []run) *figure {
	f := &figure{name: "losses", title: "Losses", caption: "The clipped policy loss and the Huber value loss, as means over both actors."}
	return f.byMetric(runs, []string{"policy loss", "value loss"}, ofUpdates(func(u logs.Update) []float64 { return []float64{u.PolicyLoss, u.ValueLoss} }))
}

func diagnosticsFigure(runs []run) *figure {
	f := &figure{name: "diagnostics", title: "Diagnostics", caption: "As a policy settles, its entropy levels off and its KL and clip fraction fall."}
	return f.byMetric(runs, []string{"entropy", "approx KL", "clip fraction", "explained variance", "learning rate", "steps per second"},
		ofUpdates(func(u logs.Update) []float64 {
			return []float64{u.Entropy, u.ApproxKL, u.ClipFraction, u.ExplainedVariance, u.LearningRate, u.StepsPerSecond}
		}))
}
