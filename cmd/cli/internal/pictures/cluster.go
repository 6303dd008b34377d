package pictures

import (
	"cmp"
	"image/color"
	"maps"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/internal/chart"
)

const hour = 3600

// Profile is the picture of one application's time against its GPU-hours.
type Profile struct {
	Title string
	Sizes []Size
}

// Size is the seconds and the GPU-hours of a job on some GPUs.
type Size struct {
	GPUs int
	envs.Objectives
	Efficient bool
}

// Write draws the picture in the format that the path's extension names.
func (p *Profile) Write(path string) error {
	title := chart.Shortened(p.Title, 60) + ", labelled with the number of GPUs"
	only := &chart.Panel{Title: title, X: "completion time in hours", Y: "GPU-hours"}
	f := &chart.Figure{Columns: 1, PanelSize: vg.Point{X: 440, Y: 300}, Panels: []*chart.Panel{only}}
	var all, efficient plotter.XYs
	for _, s := range p.Sizes {
		at := plotter.XY{X: s.Time / hour, Y: s.Cost}
		all = append(all, at)
		if s.Efficient {
			efficient = append(efficient, at)
		}
		only.Label(at, strconv.Itoa(s.GPUs), chart.Categories[0])
	}
	f.Add(only, "the fastest batch", chart.Line(chart.Categories[0]).Dotted(), all)
	f.Add(only, "efficient", chart.Marks(chart.Categories[1], draw.RingGlyph{}, 4.5), efficient)
	return f.Write(path)
}

// Allocations is the picture of a workload under some schedulers: who held the GPUs, and how many jobs there were.
type Allocations struct {
	GPUs      int
	Histories []History
}

// History is what one scheduler did.
type History struct {
	Scheduler string
	*sim.Result
}

// bins is how many equal times a history is averaged over.
const bins = 600

// Write draws the picture in the format that the path's extension names.
func (a *Allocations) Write(path string) error {
	f := &chart.Figure{Columns: 1, PanelSize: vg.Point{X: 600, Y: 135}}
	var end float64
	used := map[string]float64{}
	for _, h := range a.Histories {
		for _, stint := range h.Timeline {
			end = max(end, stint.End)
			used[h.Jobs[stint.Job].Application.Name] += float64(stint.GPUs) * (stint.End - stint.Start)
		}
	}
	byUse := func(x, y string) int { return cmp.Or(cmp.Compare(used[y], used[x]), cmp.Compare(x, y)) }
	largest := slices.SortedFunc(maps.Keys(used), byUse)
	jobs := &chart.Panel{Title: "jobs that are waiting or running", X: "hours", Y: "jobs", WholeY: true}
	for i, h := range a.Histories {
		f.Panels = append(f.Panels, a.stack(f, h, largest, end))
		counts := make([]float64, bins)
		for j := range h.Jobs {
			spread(counts, h.Jobs[j].Submitted, h.Jobs[j].Finished, 1, end)
		}
		dashes := [...][]vg.Length{nil, {4, 2}, {1, 1.5}, {6, 2, 1, 2}}[i%4]
		look := chart.Style{Line: draw.LineStyle{Color: color.Black, Width: 0.8, Dashes: dashes}}
		f.Add(jobs, h.Scheduler, look, curve(counts, end))
	}
	f.Panels = append(f.Panels, jobs)
	return f.Write(path)
}

// stack gives each of the largest applications a layer, and the others one together.
func (a *Allocations) stack(f *chart.Figure, h History, largest []string, end float64) *chart.Panel {
	p := &chart.Panel{Title: h.Scheduler, Y: "GPUs", WholeY: true}
	layers := make([][]float64, min(len(largest), len(chart.Categories)))
	for i := range layers {
		layers[i] = make([]float64, bins)
	}
	for _, stint := range h.Timeline {
		rank := slices.Index(largest, h.Jobs[stint.Job].Application.Name)
		// A layer is drawn from the axis up, so it includes those below it.
		for _, layer := range layers[min(rank, len(layers)-1):] {
			spread(layer, stint.Start, stint.End, float64(stint.GPUs), end)
		}
	}
	for i, layer := range slices.Backward(layers) {
		name := chart.Shortened(largest[i], 30)
		if i+1 == len(layers) && len(largest) > len(layers) {
			name = "other applications"
		}
		f.Explain(name, chart.Marks(chart.Categories[i], draw.BoxGlyph{}, 4))
		f.Add(p, "", chart.Style{Fill: chart.Categories[i]}, curve(layer, end))
	}
	f.Add(p, "", chart.Line(chart.Grey).Dashed(), plotter.XYs{{Y: float64(a.GPUs)}, {X: end / hour, Y: float64(a.GPUs)}})
	return p
}

// spread adds an amount that lasts from start to finish to the means of the bins up to end.
func spread(means []float64, start, finish, amount, end float64) {
	from, to := start/end*bins, finish/end*bins
	for bin := int(from); bin < bins && float64(bin) < to; bin++ {
		means[bin] += amount * (min(to, float64(bin+1)) - max(from, float64(bin)))
	}
}

// curve begins and ends on the axis.
func curve(means []float64, end float64) plotter.XYs {
	points := plotter.XYs{{}}
	for bin, mean := range means {
		points = append(points, plotter.XY{X: (float64(bin) + 0.5) / bins * end / hour, Y: mean})
	}
	return append(points, plotter.XY{X: end / hour})
}
