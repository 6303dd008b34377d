package pictures

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/chart"
)

// Schedules is the picture of one instance: the fronts that some methods found, and one schedule as a Gantt chart.
type Schedules struct {
	Title  string
	Fronts []MethodFront
	// Shown is the time and cost of the schedule in the chart.
	Shown   envs.Objectives
	Devices []string
	Bars    []Bar
}

// MethodFront is one method's points, from the fastest to the cheapest.
type MethodFront struct {
	Method string
	Points []envs.Objectives
}

// Bar is a task in a Gantt chart. Tasks of the same group have the same colour.
type Bar struct {
	Label, Group string
	Device       int
	envs.Slot
}

// maxLanes is how many devices a chart can name. With more, it leaves out the unused ones, and names only some.
const maxLanes = 24

// Write draws the picture in the format that the path's extension names. If every cost is zero, as in a job shop,
// there is no front to draw.
func (s *Schedules) Write(path string) error {
	f := &chart.Figure{Columns: 2, PanelSize: vg.Point{X: 330, Y: 250}}
	bars := s.gantt()
	if slices.ContainsFunc(s.Fronts, func(m MethodFront) bool { return m.Points[0].Cost > 0 }) {
		f.Panels = []*chart.Panel{s.fronts(f), bars}
		bars.Title = fmt.Sprintf("the ringed schedule: time %.7g, cost %.4g", math.Round(s.Shown.Time*1000)/1000, s.Shown.Cost)
	} else {
		f.Panels, f.PanelSize = []*chart.Panel{bars}, vg.Point{X: 660, Y: 280}
		bars.Title = fmt.Sprintf("%s: makespan %.6g", chart.Shortened(s.Title, 60), s.Shown.Time)
	}
	return f.Write(path)
}

func (s *Schedules) fronts(f *chart.Figure) *chart.Panel {
	p := &chart.Panel{Title: chart.Shortened(s.Title, 50), X: "time", Y: "cost"}
	for i, m := range s.Fronts {
		var points plotter.XYs
		for _, point := range m.Points {
			points = append(points, xy(point))
		}
		look := chart.Marks(chart.Categories[1+i%(len(chart.Categories)-2)], cmp.Or[draw.GlyphDrawer](chart.BaselineShapes[m.Method], draw.PyramidGlyph{}), 3.5)
		if m.Method == "ppo" {
			look = chart.Marks(chart.Categories[0], draw.CircleGlyph{}, 1.5)
		}
		f.Add(p, m.Method, look, points)
	}
	f.Add(p, "", chart.Marks(color.Black, draw.RingGlyph{}, 6), plotter.XYs{xy(s.Shown)})
	return p
}

// gantt is the bars of a panel, whose y counts its lanes downwards.
type gantt struct {
	bars  []Bar // with the lane in place of the device
	lanes []string
	end   float64
}

func (s *Schedules) gantt() *chart.Panel {
	g, used := &gantt{bars: slices.Clone(s.Bars), end: s.Shown.Time}, map[int]bool{}
	for _, bar := range s.Bars {
		used[bar.Device] = true
	}
	lanes := make([]int, len(s.Devices))
	for d, name := range s.Devices {
		if used[d] || len(s.Devices) <= maxLanes {
			lanes[d], g.lanes = len(g.lanes), append(g.lanes, chart.Shortened(name, 16))
		}
	}
	for i := range g.bars {
		g.bars[i].Device = lanes[g.bars[i].Device]
	}
	return &chart.Panel{X: "time", Y: "device", Downward: true, Overlay: g}
}

func (g *gantt) DataRange() (xMin, xMax, yMin, yMax float64) {
	return 0, g.end, 0, float64(len(g.lanes) - 1)
}

// Frame replaces the margins and the ticks of a panel's axes.
func (g *gantt) Frame(p *plot.Plot) {
	var ticks plot.ConstantTicks
	for lane := 0; lane < len(g.lanes); lane += 1 + (len(g.lanes)-1)/maxLanes {
		ticks = append(ticks, plot.Tick{Value: float64(lane), Label: g.lanes[lane]})
	}
	p.X.Min, p.Y.Min, p.Y.Max, p.Y.Tick.Marker = 0, -0.6, float64(len(g.lanes))-0.4, ticks
}

func (g *gantt) Plot(c draw.Canvas, p *plot.Plot) {
	const halfHeight, thinnest = 0.4, 0.2
	x, y := p.Transforms(&c)
	letters, groups := chart.Lettering(6), map[string]int{}
	letters.XAlign, letters.YAlign = draw.XCenter, draw.YCenter
	for _, bar := range g.bars {
		if _, seen := groups[bar.Group]; !seen {
			groups[bar.Group] = len(groups)
		}
		left, right := x(bar.Start), max(x(bar.Finish), x(bar.Start)+thinnest)
		top, bottom := y(float64(bar.Device)-halfHeight), y(float64(bar.Device)+halfHeight)
		corners := []vg.Point{{X: left, Y: top}, {X: right, Y: top}, {X: right, Y: bottom}, {X: left, Y: bottom}, {X: left, Y: top}}
		c.FillPolygon(groupColor(groups[bar.Group]), corners)
		if right-left > 2 {
			c.StrokeLines(draw.LineStyle{Color: chart.Grey, Width: 0.25}, corners)
		}
		if label := chart.Shortened(bar.Label, 40); letters.Width(label)+1 < right-left && top-bottom > 6 {
			c.FillText(letters, vg.Point{X: (left + right) / 2, Y: (top + bottom) / 2}, label)
		}
	}
}

// groupColor is pale enough for black letters, in two strengths.
func groupColor(group int) color.RGBA {
	c, strength := chart.Categories[group%len(chart.Categories)], [...]float64{0.55, 0.25}[group/len(chart.Categories)%2]
	pale := func(v uint8) uint8 { return uint8(255 - strength*float64(255-v)) }
	return color.RGBA{R: pale(c.R), G: pale(c.G), B: pale(c.B), A: 0xff}
}

func xy(o envs.Objectives) plotter.XY { return plotter.XY{X: o.Time, Y: o.Cost} }
