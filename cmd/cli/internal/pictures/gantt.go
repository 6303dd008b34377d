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
}

var (
	criticalLine = draw.LineStyle{Color: color.Black, Width: 0.9}
	dueMark      = chart.Marks(color.Black, draw.PyramidGlyph{}, 3)
)

func (s *Schedules) gantt(f *chart.Figure, t *timeline) *chart.Panel {
	g := &gantt{timeline: t, palette: s.palette()}
	swatch := func(c color.Color, share float64) chart.Style {
		return chart.Style{Line: draw.LineStyle{Color: c, Width: vg.Length(7 * share)}}
	}
	if t.deadline > 0 && f.Above == nil { // or else the front has explained it
		f.Explain("deadline "+s.timeUnit(t.makespan).format(t.deadline), limitLine)
	}
	f.BreakLegend()
	if slices.ContainsFunc(t.bars, func(b bar) bool { return b.critical }) {
		f.Explain("critical path", chart.Style{Line: criticalLine})
	}
	for kind, look := range spanLooks {
		switch {
		case !slices.ContainsFunc(t.spans, func(s span) bool { return s.Kind == spanKind(kind) }):
		case spanKind(kind) == due:
			f.Explain(look.Name, dueMark)
		default:
			f.Explain(look.Name, swatch(look.color, look.Bottom-look.Top))
		}
	}
	if s.Shop != nil {
		f.BreakLegend()
	}
	for i, name := range g.names {
		f.Explain(chart.Shortened(name, 40), swatch(g.colors[i], 1))
	}
	return &chart.Panel{X: t.unit.Label, Y: t.rowsLabel, Fine: true, Downward: true, Overlay: g}
}

// panelHeight leaves room for the names of a shop's rows.
func (t *timeline) panelHeight() vg.Length {
	const least, most, perRow, frame = 250, 950, 15, 60
	if t.plan != nil {
		return least
	}
	return vg.Length(min(max(frame+perRow*t.height(), least), most))
}

func (g *gantt) DataRange() (xMin, xMax, yMin, yMax float64) {
	return 0, g.end() / g.unit.Size, 0, g.height()
}

// Frame replaces the margins and the ticks of a panel's axes.
func (g *gantt) Frame(p *plot.Plot) {
	const frame, lineHeight = 58, 8
	mostNames := float64(g.panelHeight()-frame) / lineHeight
	var ticks plot.ConstantTicks
	for _, r := range g.rows {
		middle := (r.Top + r.Bottom) / 2
		label := chart.Shortened(r.Name, 20)
		if r.Cores > 1 {
			label += fmt.Sprintf(", %g cores", r.Cores)
		}
		if len(ticks) == 0 || middle-ticks[len(ticks)-1].Value >= g.height()/mostNames {
			ticks = append(ticks, plot.Tick{Value: middle, Label: label})
		}
	}
	p.Y.Min, p.Y.Max = -0.1, g.height()+0.1
	p.Y.Tick.Marker = ticks
	p.X.Min = 0
	if g.ticks != nil {
		p.X.Tick.Marker = plot.ConstantTicks(g.ticks)
	}
}

// boxes turns times and shares of a row into corners, which go clockwise from the top left, and back to it.
type boxes func(row int, start, finish, top, bottom float64) []vg.Point

func (g *gantt) Plot(c draw.Canvas, p *plot.Plot) {
	const gap, thinnest = 0.14, 0.2
	x, y := p.Transforms(&c)
	corners := func(row int, start, finish, top, bottom float64) []vg.Point {
		left := x(start / g.unit.Size)
		right := min(max(x(finish/g.unit.Size), left+thinnest), c.Max.X)
		r := g.rows[row]
		space := gap * min(r.Bottom-r.Top, 1)
		down := func(share float64) vg.Length { return y(r.Top + space/2 + share*(r.Bottom-r.Top-space)) }
		first := vg.Point{X: left, Y: down(top)}
		return []vg.Point{first, {X: right, Y: down(top)}, {X: right, Y: down(bottom)}, {X: left, Y: down(bottom)}, first}
	}
	g.plotSpans(c, corners)
	g.plotBars(c, corners)
	if g.deadline > 0 {
		at := x(g.deadline / g.unit.Size)
		c.StrokeLine2(limitLine.Line, at, c.Min.Y, at, c.Max.Y)
	}
}

func (g *gantt) plotSpans(c draw.Canvas, corners boxes) {
	for _, s := range g.spans {
		look := spanLooks[s.Kind]
		box := corners(s.Row, s.Start, s.Finish, look.Top, look.Bottom)
		switch s.Kind {
		case due:
			mark := dueMark.Glyph
			mark.Radius = min(max((box[0].Y-box[3].Y)/2, 1), 4)
			c.DrawGlyph(mark, box[0].Add(box[3]).Scale(0.5))
		case inProgress:
			c.FillPolygon(g.colors[s.Color], box)
		default:
			c.FillPolygon(look.color, box)
		}
	}
}

func (g *gantt) plotBars(c draw.Canvas, corners boxes) {
	letters := chart.TextStyle(6)
	letters.XAlign = draw.XCenter
	letters.YAlign = draw.YCenter
	var critical [][]vg.Point
	for _, b := range g.bars {
		task := g.Tasks[b.task]
		box := corners(b.row, task.Start, task.Finish, b.top, b.bottom)
		width, height := box[1].X-box[0].X, box[1].Y-box[2].Y
		c.FillPolygon(g.colors[g.ofTask[b.task]], box)
		if b.critical {
			critical = append(critical, box)
		} else if min(width, height) > 1.5 {
			c.StrokeLines(draw.LineStyle{Color: chart.Grey, Width: 0.2}, box)
		}
		labels := []string{task.ID}
		if g.labels != nil {
			labels = g.labels[g.ofTask[b.task]]
		}
		for _, label := range labels {
			label = chart.Shortened(label, 40)
			if height > 6 && letters.Width(label)+1 < width {
				c.FillText(letters, box[0].Add(box[2]).Scale(0.5), label)
				break
			}
		}
	}
	c.StrokeLines(criticalLine, critical...)
}
