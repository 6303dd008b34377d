package pictures

import (
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/ppotrain/ppotrain/internal/chart"
)

// Timings is the picture of an agent's latency and throughput as one setting varies.
type Timings struct {
	Varied string
	Points []Timing
}

// Timing is one measurement. Latencies are in milliseconds.
type Timing struct {
	Series                   string
	Value                    int
	Median, Tail, Throughput float64
}

// Write draws the picture in the format that the path's extension names. The values are evenly spaced.
func (t *Timings) Write(path string) error {
	latency := &chart.Panel{Title: "as the observers see it", X: t.Varied, Y: "ms a step", WideY: true}
	throughput := &chart.Panel{Title: "the agent's median", X: t.Varied, Y: "steps a second", WideY: true}
	f := &chart.Figure{Columns: 2, PanelSize: vg.Point{X: 290, Y: 220}, Panels: []*chart.Panel{latency, throughput}}
	var names, values []string
	lines := map[string][3]plotter.XYs{}
	for _, p := range t.Points {
		if !slices.Contains(names, p.Series) {
			names = append(names, p.Series)
		}
		if !slices.Contains(values, strconv.Itoa(p.Value)) {
			values = append(values, strconv.Itoa(p.Value))
		}
		own := lines[p.Series]
		for i, y := range []float64{p.Median, p.Tail, p.Throughput} {
			own[i] = append(own[i], plotter.XY{X: float64(slices.Index(values, strconv.Itoa(p.Value))), Y: y})
		}
		lines[p.Series] = own
	}
	latency.XNames, throughput.XNames = values, values
	for i, name := range names {
		look := chart.Line(chart.Category(i)).Dotted()
		f.Add(latency, name+", p50", look, lines[name][0])
		f.Add(latency, name+", p95", look.Dashed(), lines[name][1])
		f.Add(throughput, "", look, lines[name][2])
	}
	return f.Write(path)
}
