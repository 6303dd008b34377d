package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/internal/chart"
)

// maxLines is how many lines a picture can tell apart.
const maxLines = 40

var lineShapes = [...]draw.GlyphDrawer{
	draw.CircleGlyph{}, draw.SquareGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{},
}

// picture is a figure whose panels share their x axis and their lines.
type picture struct {
	chart.Figure
	axis  int
	lines [][]Row
	name  string             // of the axis
	x     map[string]float64 // of each of its values
	words []string           // its values, unless they are numbers
}

// Picture plots every metric against an axis, with a line for each combination of the other axes.
func (r *Report) Picture(axis int) (*chart.Figure, error) {
	against := r.Axes[axis]
	p := &picture{axis: axis, lines: r.lines(axis), name: against.Name, x: against.numbers()}
	if len(p.lines) > maxLines {
		return nil, fmt.Errorf("a plot against %s would have %d lines, and the limit is %d", p.name, len(p.lines), maxLines)
	}
	if p.x == nil {
		p.x = map[string]float64{}
		for i, v := range against.Values {
			p.x[v] = float64(i)
			p.words = append(p.words, fmt.Sprintf("%.24s", Display(v)))
		}
	}
	scales := func(m Metric) bool { return r.Scales(m) && against.Name == r.Workers }
	for _, m := range r.Metrics {
		if scales(m) {
			p.addPanel(m, "mean ± sd", func(s Summary) (_, _ *float64) { return s.Mean, s.SD })
			p.addPanel(m, "speed-up", func(s Summary) (_, _ *float64) { return s.Speedup, nil })
			p.addPanel(m, "efficiency", func(s Summary) (_, _ *float64) { return s.Efficiency, nil })
		}
	}
	for _, m := range slices.DeleteFunc(slices.Clone(r.Metrics), scales) {
		p.addPanel(m, "mean ± sd", func(s Summary) (_, _ *float64) { return s.Mean, s.SD })
	}
	p.Columns = 3
	p.PanelSize = (vg.Point{X: 280, Y: 200})
	if len(p.Panels) == 1 {
		p.PanelSize = vg.Point{X: 440, Y: 260}
	}
	return &p.Figure, nil
}

// addPanel draws one quantity of a metric. Each point has a bar that reaches its spread above and below it.
func (p *picture) addPanel(m Metric, title string, quantity func(Summary) (y, spread *float64)) {
	panel := &chart.Panel{Title: m.Name + ": " + title, X: p.name, XNames: p.words, WholeX: true, WideY: true}
	for i, line := range p.lines {
		bar := chart.Line(chart.Category(i))
		look := bar
		shift := 0.0
		look.Glyph = draw.GlyphStyle{Color: bar.Line.Color, Shape: lineShapes[i%len(lineShapes)], Radius: 2.5}
		if p.words != nil { // unjoined and side by side, so that the bars do not hide each other
			look.Line.Width = 0
			shift = 0.4 * ((float64(i)+0.5)/float64(len(p.lines)) - 0.5)
		}
		var points plotter.XYs
		for _, row := range line {
			if y, spread := quantity(row.Metrics[m.Name]); y != nil {
				x := p.x[row.Cell.Values[p.axis]]
				reach := *cmp.Or(spread, new(0.0))
				panel.WholeX = panel.WholeX && x == math.Round(x)
				points = append(points, plotter.XY{X: x + shift, Y: *y})
				p.Add(panel, "", bar, plotter.XYs{{X: x + shift, Y: *y - reach}, {X: x + shift, Y: *y + reach}})
			}
		}
		p.Add(panel, fmt.Sprintf("%.80s", line[0].Cell.labelWithout(p.axis)), look, points)
	}
	if p.words != nil && len(panel.Series) > 0 { // an unseen series makes room for every word
		y := panel.Series[0].Points[0].Y
		p.Add(panel, "", chart.Style{}, plotter.XYs{{X: -0.4, Y: y}, {X: float64(len(p.words)) - 0.6, Y: y}})
	}
	p.Panels = append(p.Panels, panel)
}
