package plot

import (
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/logs"
)

// snapshots splits a weight's placement rows by update.
func snapshots(h *logs.History) (all [][]logs.Placement) {
	for rows := h.Placements; len(rows) > 0; {
		end := slices.IndexFunc(rows, func(p logs.Placement) bool { return p.Update != rows[0].Update })
		if end < 0 {
			end = len(rows)
		}
		all = append(all, rows[:end])
		rows = rows[end:]
	}
	return all
}

func placementsFigure(runs []run) *figure {
	f := &figure{name: "placements", title: "Placements during training",
		caption: "The devices that the greedy policy gives the tasks of the first validation instance, after the logged updates."}
	metrics := []string{"devices used", "mean speed", "mean cost", "mean latency"}
	f.byMetric(runs, metrics, func(h *logs.History) (samples []sample) {
		for _, rows := range snapshots(h) {
			used := map[int]bool{}
			means := make([]float64, 3)
			n := float64(len(rows))
			for _, p := range rows {
				used[p.Device] = true
				a := p.Attributes
				means[0] += a.Speed / n
				means[1] += a.Cost / n
				means[2] += a.Latency / n
			}
			samples = append(samples, sample{rows[0].Update, append([]float64{float64(len(used))}, means...)})
		}
		return samples
	})
	for i, p := range f.Panels {
		p.WholeY = i < len(runs)
		spaceEvenly(p)
	}
	return f
}

// spaceEvenly gives each x that occurs the same room, since logged updates crowd near zero. It marks the points,
// and sets the series a little apart so that equal ones all show.
func spaceEvenly(p *chart.Panel) {
	var all []float64
	for _, s := range p.Series {
		for _, point := range s.Points {
			all = append(all, point.X)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	for _, x := range all {
		p.XNames = append(p.XNames, strconv.Itoa(int(x)))
	}
	for i, s := range p.Series {
		p.Series[i].Style = s.Style.Dotted()
		for j, point := range s.Points {
			at, _ := slices.BinarySearch(all, point.X)
			s.Points[j].X = float64(at) + 0.03*(float64(i)-float64(len(p.Series)-1)/2)
		}
	}
}
