package pictures

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/internal/chart"
)

// gantt is the bars of a panel, whose y goes down the rows.
type gantt struct {
	*timeline
	palette
	unit
	deadline float64 // zero unless it is near enough to show
}

var criticalLine = draw.LineStyle{Color: color.Black, Width: 0.9}

func (s *Schedules) gantt(f *chart.Figure, t *timeline) *chart.Panel {
	const farthest = 1.5
	g := &gantt{timeline: t, palette: s.palette(), unit: s.timeUnit(t.Time)}
	swatch := func(c color.Color) chart.Style { return chart.Style{Line: draw.LineStyle{Color: c, Width: 7}} }
	if s.Limits.Time <= farthest*t.Time {
		g.deadline = s.Limits.Time
		if len(f.Panels) == 0 { // or else the front has explained it
			f.Explain("deadline "+g.format(g.deadline), limitLine)
		}
	}
	f.BreakLegend()
	if t.plan != nil {
		f.Explain("critical path", chart.Style{Line: criticalLine})
	}
	if slices.ContainsFunc(t.rows, func(r row) bool { return r.End > 0 }) {
		f.Explain("rented and unused", swatch(leaseColor))
	}
	for i, name := range g.names {
		if !s.timed() {
			name = "job " + name
		}
		f.Explain(chart.Shortened(name, 40), swatch(groupColor(i)))
	}
	return &chart.Panel{X: g.Label, Y: "device", Fine: true, Downward: true, Overlay: g}
}

func (g *gantt) DataRange() (xMin, xMax, yMin, yMax float64) {
	return 0, max(g.end(), g.deadline) / g.Seconds, 0, g.height()
}

// Frame replaces the margins and the ticks of a panel's axes.
func (g *gantt) Frame(p *plot.Plot) {
	const mostNames = 24
	var ticks plot.ConstantTicks
	for _, r := range g.rows {
		middle, label := (r.Top+r.Bottom)/2, chart.Shortened(r.Name, 20)
		if r.Cores > 1 {
			label += fmt.Sprintf(", %g cores", r.Cores)
		}
		if len(ticks) == 0 || middle-ticks[len(ticks)-1].Value >= g.height()/mostNames {
			ticks = append(ticks, plot.Tick{Value: middle, Label: label})
		}
	}
	p.X.Min, p.Y.Min, p.Y.Max, p.Y.Tick.Marker = 0, -0.1, g.height()+0.1, ticks
}

func (g *gantt) Plot(c draw.Canvas, p *plot.Plot) {
	const gap, thinnest = 0.14, 0.2
	x, y := p.Transforms(&c)
	// corners go clockwise from the top left, and back to it.
	corners := func(start, finish float64, b bar) []vg.Point {
		left := x(start / g.Seconds)
		right := min(max(x(finish/g.Seconds), left+thinnest), c.Max.X)
		r := g.rows[b.row]
		down := func(share float64) vg.Length { return y(r.Top + gap/2 + share*(r.Bottom-r.Top-gap)) }
		top, bottom := down(b.top), down(b.bottom)
		first := vg.Point{X: left, Y: top}
		return []vg.Point{first, {X: right, Y: top}, {X: right, Y: bottom}, {X: left, Y: bottom}, first}
	}
	for i, r := range g.rows {
		if r.End > 0 {
			c.FillPolygon(leaseColor, corners(r.Start, r.End, bar{row: i, bottom: 1}))
		}
	}
	letters := chart.TextStyle(6)
	letters.XAlign, letters.YAlign = draw.XCenter, draw.YCenter
	var critical [][]vg.Point
	for _, b := range g.bars {
		task := g.Tasks[b.task]
		box := corners(task.Start, task.Finish, b)
		width, height := box[1].X-box[0].X, box[1].Y-box[2].Y
		c.FillPolygon(groupColor(g.ofTask[b.task]), box)
		if b.critical {
			critical = append(critical, box)
		} else if min(width, height) > 1.5 {
			c.StrokeLines(draw.LineStyle{Color: chart.Grey, Width: 0.2}, box)
		}
		if label := chart.Shortened(task.ID, 40); height > 6 && letters.Width(label)+1 < width {
			c.FillText(letters, box[0].Add(box[2]).Scale(0.5), label)
		}
	}
	c.StrokeLines(criticalLine, critical...)
	if g.deadline > 0 {
		c.StrokeLine2(limitLine.Line, x(g.deadline/g.Seconds), c.Min.Y, x(g.deadline/g.Seconds), c.Max.Y)
	}
}
