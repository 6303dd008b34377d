package plot

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/logs"
)

// drawing is one placement to show on the instance's graph.
type drawing struct {
	code string
	rows []logs.Placement
}

func placed(r run) []logs.History {
	return slices.DeleteFunc(slices.Clone(r.Weights), func(h logs.History) bool { return len(h.Placements) == 0 })
}

func mostBalanced(all []logs.History) logs.History {
	return slices.MinFunc(all, func(a, b logs.History) int {
		x, _ := a.Scope.Goal()
		y, _ := b.Scope.Goal()
		return cmp.Compare(math.Abs(x.Weights.Time-0.5), math.Abs(y.Weights.Time-0.5))
	})
}

// acrossWeights picks the latest placement of the fastest, the most balanced and the cheapest weight.
func acrossWeights(all []logs.History) (drawings []drawing) {
	for _, h := range []logs.History{all[0], mostBalanced(all), all[len(all)-1]} {
		if len(drawings) == 0 || drawings[len(drawings)-1].code != h.Code {
			taken := snapshots(&h)
			drawings = append(drawings, drawing{h.Code, taken[len(taken)-1]})
		}
	}
	return drawings
}

// acrossUpdates picks the first two placements of the most balanced weight, and its latest.
func acrossUpdates(all []logs.History) (drawings []drawing) {
	h := mostBalanced(all)
	taken := snapshots(&h)
	for i, rows := range taken {
		if i < 2 || i == len(taken)-1 {
			drawings = append(drawings, drawing{h.Code, rows})
		}
	}
	return drawings
}

// graphFigures draws the instance in two figures, in which a device has one colour.
func graphFigures(runs []run) []*figure {
	weights := make([][]drawing, len(runs))
	updates := make([][]drawing, len(runs))
	for i, r := range runs {
		if all := placed(r); len(all) > 0 {
			weights[i] = acrossWeights(all)
			updates[i] = acrossUpdates(all)
		}
	}
	palette := deviceColors(slices.Concat(slices.Concat(weights, updates)...))
	return []*figure{
		(&figure{
			name: "graph", title: "An instance, coloured by device",
			caption: "The first validation instance, from the first objective's weight to the second's. Lines are dependencies. " +
				"These are the policies of the latest logged update, which need not be the best checkpoints.",
		}).graphs(runs, weights, palette),
		(&figure{
			name: "graph_training", title: "The same instance during training",
			caption: "The first validation instance at the most balanced weight, after the first logged updates and the latest.",
		}).graphs(runs, updates, palette),
	}
}

// graphs fills a figure with each run's drawings.
func (f *figure) graphs(runs []run, drawings [][]drawing, palette []string) *figure {
	f.PanelSize = vg.Point{X: 190, Y: 200}
	f.LegendTitle = "device (speed, cost, latency):"
	f.data = [][]string{{"run", "code", "update", "task", "row", "column", "device", "speed", "cost", "latency"}}
	for _, own := range drawings {
		f.Columns = max(f.Columns, len(own))
	}
	if f.Columns == 1 {
		f.PanelSize = vg.Point{X: 400, Y: 360}
	}
	for i, r := range runs {
		for _, d := range drawings[i] {
			title := fmt.Sprintf("weight %s, update %d", r.Label(d.code), d.rows[0].Update)
			p := &chart.Panel{Title: titled(title, r, runs), X: "depth", Y: "tasks at that depth",
				WholeX: true, WholeY: true, Downward: true}
			places, inJobs := byJob(d.rows, r.Graph)
			if inJobs {
				p.X, p.Y = "position in job", "job"
			} else {
				places = byDepth(d.rows, r.Graph)
			}
			f.addDrawing(p, r, d, places, palette)
		}
	}
	return f
}

func deviceLabel(p logs.Placement) string {
	return fmt.Sprintf("%d (%.4g, %.4g, %.4g)", p.Device, p.Attributes.Speed, p.Attributes.Cost, p.Attributes.Latency)
}

var deviceShapes = [...]draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}}

// deviceColors returns the devices that get a colour and shape of their own, the busiest first.
func deviceColors(drawings []drawing) []string {
	tasks := map[string]int{}
	for _, d := range drawings {
		for _, p := range d.rows {
			tasks[deviceLabel(p)]++
		}
	}
	busiest := slices.SortedFunc(maps.Keys(tasks), func(a, b string) int { return cmp.Or(tasks[b]-tasks[a], cmp.Compare(a, b)) })
	return busiest[:min(len(busiest), len(deviceShapes)*len(chart.Categories))]
}

func (f *figure) addDrawing(p *chart.Panel, r run, d drawing, places map[int]plotter.XY, palette []string) {
	f.Panels = append(f.Panels, p)
	extent := 1.0
	for _, at := range places {
		extent = max(extent, at.X+1, at.Y+1)
	}
	for _, e := range r.Graph {
		from, hasFrom := places[e.From]
		if to, hasTo := places[e.To]; hasFrom && hasTo {
			f.Add(p, "", chart.Style{Line: draw.LineStyle{Color: chart.PaleGrey, Width: 0.3}}, plotter.XYs{from, to})
		}
	}
	marks := make([]plotter.XYs, len(palette)+1)
	for _, row := range d.rows {
		at := places[row.Task]
		a := row.Attributes
		f.record(r, []string{d.code}, float64(row.Update), float64(row.Task), at.Y, at.X,
			float64(row.Device), a.Speed, a.Cost, a.Latency)
		group := slices.Index(palette, deviceLabel(row))
		if group < 0 {
			group = len(palette)
		}
		marks[group] = append(marks[group], at)
	}
	for i, points := range marks {
		label := "other devices"
		s := chart.Marks(chart.PaleGrey, draw.BoxGlyph{}, 3.5)
		if i < len(palette) {
			label = palette[i]
			s = chart.Marks(chart.Category(i), deviceShapes[i/len(chart.Categories)], 3.5)
		}
		if len(points) > 0 {
			f.Explain(label, s)
		}
		s.Glyph.Radius = min(5, 0.24*f.PanelSize.X/vg.Length(extent))
		f.Add(p, "", s, points)
	}
}
