package grid

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
)

// maxLines is how many lines a picture can tell apart.
const maxLines = 40

// Picture plots every metric against an axis, with a line for each combination of the other axes.
func (r *Report) Picture(axis int) (*pictures.Trends, error) {
	against, lines := r.Axes[axis], r.lines(axis)
	if len(lines) > maxLines {
		return nil, fmt.Errorf("a plot against %s would have %d lines, and the limit is %d", against.Name, len(lines), maxLines)
	}
	picture, places := &pictures.Trends{X: against.Name}, against.numbers()
	if places == nil {
		places = map[string]float64{}
		for i, v := range against.Values {
			places[v], picture.Names = float64(i), append(picture.Names, fmt.Sprintf("%.24s", Display(v)))
		}
	}
	add := func(quantity string, m Metric, figure func(Summary) (y, spread *float64)) {
		panel := pictures.TrendPanel{Title: m.Name + ": " + quantity}
		for _, line := range lines {
			trend := pictures.Trend{Label: fmt.Sprintf("%.80s", line[0].Cell.labelWithout(axis))}
			for _, row := range line {
				if y, spread := figure(row.Metrics[m.Name]); y != nil {
					trend.Points = append(trend.Points, pictures.TrendPoint{X: places[row.Cell.Values[axis]], Y: *y, Spread: *cmp.Or(spread, new(0.0))})
				}
			}
			panel.Trends = append(panel.Trends, trend)
		}
		picture.Panels = append(picture.Panels, panel)
	}
	scales := func(m Metric) bool { return r.Scales(m) && against.Name == r.Workers }
	for _, m := range r.Metrics {
		if scales(m) {
			add("mean ± sd", m, func(s Summary) (_, _ *float64) { return s.Mean, s.SD })
			add("speed-up", m, func(s Summary) (_, _ *float64) { return s.Speedup, nil })
			add("efficiency", m, func(s Summary) (_, _ *float64) { return s.Efficiency, nil })
		}
	}
	for _, m := range slices.DeleteFunc(slices.Clone(r.Metrics), scales) {
		add("mean ± sd", m, func(s Summary) (_, _ *float64) { return s.Mean, s.SD })
	}
	return picture, nil
}
