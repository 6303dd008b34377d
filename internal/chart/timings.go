package chart

import (
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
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
	latency := &panel{title: "as the observers see it", x: t.Varied, y: "ms a step", wideY: true}
	throughput := &panel{title: "the agent's median", x: t.Varied, y: "steps a second", wideY: true}
	f := &figure{columns: 2, panelSize: vg.Point{X: 290, Y: 220}, panels: []*panel{latency, throughput}}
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
	latency.xNames, throughput.xNames = values, values
	for i, name := range names {
		look := lineStyle(categories[i%len(categories)]).dotted()
		f.add(latency, name+", p50", look, lines[name][0])
		f.add(latency, name+", p95", look.dashed(), lines[name][1])
		f.add(throughput, "", look, lines[name][2])
	}
	return f.write(path)
}
