package plot

import (
	"gonum.org/v1/plot/plotter"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/table"
)

// plane is a panel that shows two of the objectives.
type plane struct {
	*chart.Panel
	x, y int
}

// addPlanes adds a panel for every two objectives. The prefix goes before their names.
func (f *figure) addPlanes(objectives envs.ObjectiveList, title, prefix string) (planes []plane) {
	for _, pair := range objectives.Pairs() {
		x := chart.Printable(objectives[pair[0]].Title())
		y := chart.Printable(objectives[pair[1]].Title())
		panel := &chart.Panel{Title: title, X: prefix + x, Y: prefix + y}
		f.Panels = append(f.Panels, panel)
		planes = append(planes, plane{panel, pair[0], pair[1]})
	}
	return planes
}

func (p plane) xy(o envs.Objectives) plotter.XY { return plotter.XY{X: o.At(p.x), Y: o.At(p.y)} }

func (p plane) xys(points []envs.Objectives) (all plotter.XYs) {
	for _, point := range points {
		all = append(all, p.xy(point))
	}
	return all
}

// addFront marks a front's points, and draws the edge of what they dominate in the plane as steps.
func (f *figure) addFront(p plane, label string, s chart.Style, front []envs.Objectives) {
	var flat []envs.Objectives
	for _, point := range front {
		flat = append(flat, envs.ObjectivesOf(point.At(p.x), point.At(p.y)))
	}
	edge := pareto.NonDominated(flat)
	f.Add(p.Panel, label, s.InSteps(), plane{x: 0, y: 1}.xys(edge))
	if len(edge) < len(front) {
		f.Add(p.Panel, "", chart.Style{Glyph: s.Glyph}, p.xys(front))
	}
}

// totalsColumns adds to the header of a figure's data the columns that the objectives need. It returns the function that
// gives a row's numbers: the first two totals, some others, and then those columns.
func (f *figure) totalsColumns(objectives envs.ObjectiveList) func(envs.Objectives, ...float64) []float64 {
	columns := objectives.Columns(f.data[0], "")
	for _, column := range columns {
		f.data[0] = append(f.data[0], table.AsText(column.Name))
	}
	return func(totals envs.Objectives, after ...float64) []float64 {
		numbers := append([]float64{totals.Time, totals.Cost}, after...)
		for _, column := range columns {
			numbers = append(numbers, totals.At(column.Index))
		}
		return numbers
	}
}
