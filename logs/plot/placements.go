package plot

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/logs"
)

// snapshots splits a weight's placement rows by update.
func snapshots(h *logs.History) (all [][]logs.Placement) {
	for rows := h.Placements; len(rows) > 0; {
		end := slices.IndexFunc(rows, func(p logs.Placement) bool { return p.Update != rows[0].Update })
		if end < 0 {
			end = len(rows)
		}
		all, rows = append(all, rows[:end]), rows[end:]
	}
	return all
}

func placementsFigure(runs []run) *figure {
	f := &figure{name: "placements", title: "Placements during training",
		caption: "The devices that the greedy policy gives the tasks of the first validation instance, after the logged updates."}
	f.byMetric(runs, []string{"devices used", "mean speed", "mean cost", "mean latency"}, func(h *logs.History) (samples []sample) {
		for _, rows := range snapshots(h) {
			used, means, n := map[int]bool{}, make([]float64, 3), float64(len(rows))
			for _, p := range rows {
				used[p.Device] = true
				means[0], means[1], means[2] = means[0]+p.Attributes.Speed/n, means[1]+p.Attributes.Cost/n, means[2]+p.Attributes.Latency/n
			}
			samples = append(samples, sample{rows[0].Update, append([]float64{float64(len(used))}, means...)})
		}
		return samples
	})
	for i, p := range f.panels {
		p.wholeY = i < len(runs)
		p.spaceEvenly()
	}
	return f
}

// spaceEvenly gives each x that occurs the same room, and marks the points. Logged updates crowd near zero.
func (p *panel) spaceEvenly() {
	var all []float64
	for _, s := range p.series {
		for _, point := range s.points {
			all = append(all, point.X)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	for _, x := range all {
		p.xNames = append(p.xNames, strconv.Itoa(int(x)))
	}
	for i, s := range p.series {
		p.series[i].style = s.style.dotted()
		for j, point := range s.points {
			at, _ := slices.BinarySearch(all, point.X)
			s.points[j].X = float64(at)
		}
	}
}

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
		return cmp.Compare(math.Abs(a.Weight.Time()-0.5), math.Abs(b.Weight.Time()-0.5))
	})
}

func graphFigure(runs []run) *figure {
	f := &figure{name: "graph", title: "An instance, coloured by device",
		caption: "The first validation instance after the latest logged update, from the fastest weight to the cheapest. Lines are dependencies."}
	return f.graphs(runs, func(all []logs.History) (drawings []drawing) {
		for _, h := range []logs.History{all[0], mostBalanced(all), all[len(all)-1]} {
			if len(drawings) == 0 || drawings[len(drawings)-1].code != h.Code {
				taken := snapshots(&h)
				drawings = append(drawings, drawing{h.Code, taken[len(taken)-1]})
			}
		}
		return drawings
	})
}

func graphTrainingFigure(runs []run) *figure {
	f := &figure{name: "graph_training", title: "The same instance during training",
		caption: "The first validation instance at the most balanced weight, after the first logged updates and the latest."}
	return f.graphs(runs, func(all []logs.History) (drawings []drawing) {
		h := mostBalanced(all)
		taken := snapshots(&h)
		for i, rows := range taken {
			if i < 2 || i == len(taken)-1 {
				drawings = append(drawings, drawing{h.Code, rows})
			}
		}
		return drawings
	})
}

// graphs fills a figure with a row of drawings for each run.
func (f *figure) graphs(runs []run, choose func([]logs.History) []drawing) *figure {
	f.panelSize, f.legendTitle = vg.Point{X: 190, Y: 200}, "device (speed, cost, latency):"
	f.data = [][]string{{"run", "code", "update", "task", "job", "position", "device", "speed", "cost", "latency"}}
	drawings := make([][]drawing, len(runs))
	for i, r := range runs {
		if all := placed(r); len(all) > 0 {
			drawings[i] = choose(all)
			f.columns = max(f.columns, len(drawings[i]))
		}
	}
	if f.columns == 1 {
		f.panelSize = vg.Point{X: 400, Y: 360}
	}
	palette := deviceColors(slices.Concat(drawings...))
	for i, r := range runs {
		for _, d := range drawings[i] {
			title := fmt.Sprintf("weight %s, update %d", d.code, d.rows[0].Update)
			f.addDrawing(&panel{title: titled(title, r, runs), x: "position in job", y: "job", wholeX: true, wholeY: true, downward: true}, r, d, palette)
		}
	}
	return f
}

func deviceLabel(p logs.Placement) string {
	return fmt.Sprintf("%d (%.4g, %.4g, %.4g)", p.Device, p.Attributes.Speed, p.Attributes.Cost, p.Attributes.Latency)
}

// deviceColors returns the devices that get a colour each, the busiest first.
func deviceColors(drawings []drawing) []string {
	tasks := map[string]int{}
	for _, d := range drawings {
		for _, p := range d.rows {
			tasks[deviceLabel(p)]++
		}
	}
	busiest := slices.SortedFunc(maps.Keys(tasks), func(a, b string) int { return cmp.Or(tasks[b]-tasks[a], cmp.Compare(a, b)) })
	return busiest[:min(len(busiest), len(categories))]
}

// layout puts each run of consecutive tasks that depend on one another, which is a job, on a line of its own.
func layout(rows []logs.Placement, edges []logs.Edge) (places map[int]plotter.XY, extent float64) {
	follows := map[int]bool{}
	for _, e := range edges {
		follows[e.To] = follows[e.To] || e.From+1 == e.To
	}
	places, at := map[int]plotter.XY{}, plotter.XY{Y: -1}
	for i, p := range rows {
		if at.X++; i == 0 || !follows[p.Task] {
			at = plotter.XY{Y: at.Y + 1}
		}
		places[p.Task], extent = at, max(extent, at.X+1, at.Y+1)
	}
	return places, extent
}

func (f *figure) addDrawing(p *panel, r run, d drawing, palette []string) {
	f.panels = append(f.panels, p)
	places, extent := layout(d.rows, r.Graph)
	for _, e := range r.Graph {
		from, hasFrom := places[e.From]
		if to, hasTo := places[e.To]; hasFrom && hasTo {
			f.add(p, "", style{line: draw.LineStyle{Color: paleGrey, Width: 0.3}}, plotter.XYs{from, to})
		}
	}
	marks := make([]plotter.XYs, len(palette)+1)
	for _, row := range d.rows {
		at, a := places[row.Task], row.Attributes
		f.record(r, []string{d.code}, float64(row.Update), float64(row.Task), at.Y, at.X, float64(row.Device), a.Speed, a.Cost, a.Latency)
		group := slices.Index(palette, deviceLabel(row))
		if group < 0 {
			group = len(palette)
		}
		marks[group] = append(marks[group], at)
	}
	styles := func(radius vg.Length) (keys []key) {
		for i, label := range palette {
			keys = append(keys, key{label, markStyle(categories[i], draw.CircleGlyph{}, radius)})
		}
		return append(keys, key{"other devices", markStyle(paleGrey, draw.BoxGlyph{}, radius)})
	}
	for i, k := range styles(min(5, 0.24*f.panelSize.X/vg.Length(extent))) {
		f.add(p, "", k.style, marks[i])
	}
	if len(f.legend) <= len(palette) {
		f.legend = styles(3.5)[:len(palette)+min(len(marks[len(palette)]), 1)]
	}
}
