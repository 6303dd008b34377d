package plot

import (
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/logs"
)

func columnName(label string) string { return strings.ToLower(strings.ReplaceAll(label, " ", "_")) }

// sample is the values of a figure's metrics after some update.
type sample struct {
	update int
	values []float64
}

// byMetric fills a figure with a panel for each metric and run, and a line for each weight.
func (f *figure) byMetric(runs []run, metrics []string, samples func(*logs.History) []sample) *figure {
	f.Columns = max(len(runs), 2)
	f.PanelSize = vg.Point{X: 250, Y: 170}
	f.LegendTitle = "weight:"
	f.data = [][]string{{"run", "code", "update"}}
	for _, metric := range metrics {
		f.data[0] = append(f.data[0], columnName(metric))
		for _, r := range runs {
			f.Panels = append(f.Panels, &chart.Panel{Title: titled("", r, runs), X: "update", Y: metric, WholeX: true})
		}
	}
	for i, r := range runs {
		for _, h := range r.Histories() {
			lines := make([]plotter.XYs, len(metrics))
			for _, s := range samples(&h) {
				f.record(r, []string{h.Code}, append([]float64{float64(s.update)}, s.values...)...)
				for m, v := range s.values {
					lines[m] = append(lines[m], plotter.XY{X: float64(s.update), Y: v})
				}
			}
			for m, line := range lines {
				f.Add(f.Panels[m*len(runs)+i], r.Label(h.Code), weightStyle(h.Scope), line)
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
	f := &figure{name: "losses", title: "Losses",
		caption: "The clipped policy loss and the Huber value loss, as means over both actors."}
	return f.byMetric(runs, []string{"policy loss", "value loss"},
		ofUpdates(func(u logs.Update) []float64 { return []float64{u.PolicyLoss, u.ValueLoss} }))
}

func diagnosticsFigure(runs []run) *figure {
	f := &figure{name: "diagnostics", title: "Diagnostics",
		caption: "As a policy settles, its entropy levels off and its KL and clip fraction fall."}
	metrics := []string{"entropy", "approx KL", "clip fraction", "explained variance", "learning rate", "steps per second"}
	return f.byMetric(runs, metrics, ofUpdates(func(u logs.Update) []float64 {
		return []float64{u.Entropy, u.ApproxKL, u.ClipFraction, u.ExplainedVariance, u.LearningRate, u.StepsPerSecond}
	}))
}

// weightColor runs from dark to light along the viridis scale, so the order also shows in greyscale.
func weightColor(w envs.Goal) color.RGBA {
	stops := [...]uint32{0x440154, 0x414487, 0x2a788e, 0x22a884, 0x7ad151, 0xd8e219}
	at := w.Weights.Cost * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*(at-float64(i))) }
	from, to := chart.RGB(stops[i]), chart.RGB(stops[i+1])
	return color.RGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 0xff}
}

// weightStyle dashes every other tenth, so that neighbours differ in more than colour.
func weightStyle(scope envs.Scope) chart.Style {
	w, _ := scope.Goal()
	switch scope {
	case envs.Conditioned:
		return chart.Line(chart.Categories[0])
	case envs.Front:
		return chart.Line(chart.Categories[1])
	}
	if s := chart.Line(weightColor(w)); int(math.Round(10*w.Weights.Time))%2 == 1 {
		return s
	}
	return chart.Line(weightColor(w)).Dashed()
}
