package pictures

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
)

// Schedules is the picture of one instance: the fronts that some methods found, and one schedule as a Gantt chart.
type Schedules struct {
	Title string
	*place.Result
	Shown place.Schedule // in the chart
}

// maxRows is how many devices a chart can name. With more, it leaves out the unused ones, and names only some.
const maxRows = 24

// Write draws the picture in the format that the path's extension names. If every cost is zero, as in a job shop,
// there is no front to draw.
func (s *Schedules) Write(path string) error {
	f := &chart.Figure{Columns: 2, PanelSize: vg.Point{X: 330, Y: 250}}
	bars := s.gantt()
	if slices.ContainsFunc(s.Efforts, func(m place.Effort) bool { return m.Points[0].Cost > 0 }) {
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
	for i, m := range s.Efforts {
		var points plotter.XYs
		for _, point := range m.Points {
			points = append(points, xy(point))
		}
		shape := cmp.Or[draw.GlyphDrawer](chart.BaselineShapes[m.Method], draw.PyramidGlyph{})
		look := chart.Marks(chart.Categories[1+i%(len(chart.Categories)-2)], shape, 3.5)
		if m.Method == "ppo" {
			look = chart.Marks(chart.Categories[0], draw.CircleGlyph{}, 1.5)
		}
		if strings.HasSuffix(m.Method, place.SharedSearch) { // its points are many
			look = chart.Marks(chart.Categories[1+i%(len(chart.Categories)-2)], draw.CircleGlyph{}, 1)
		}
		f.Add(p, m.Method, look, points)
	}
	f.Add(p, "", chart.Marks(color.Black, draw.RingGlyph{}, 6), plotter.XYs{xy(s.Shown.Objectives)})
	return p
}

// gantt is the bars of a panel, whose y counts the devices downwards.
type gantt struct {
	place.Schedule
	devices []string
}

func (s *Schedules) gantt() *chart.Panel {
	used := map[string]bool{}
	for _, task := range s.Shown.Tasks {
		used[task.Device] = true
	}
	hidden := func(device string) bool { return !used[device] && len(s.Devices) > maxRows }
	g := &gantt{s.Shown, slices.DeleteFunc(slices.Clone(s.Devices), hidden)}
	return &chart.Panel{X: "time", Y: "device", Downward: true, Overlay: g}
}

func (g *gantt) DataRange() (xMin, xMax, yMin, yMax float64) {
	return 0, g.Time, 0, float64(len(g.devices) - 1)
}

// Frame replaces the margins and the ticks of a panel's axes.
func (g *gantt) Frame(p *plot.Plot) {
	var ticks plot.ConstantTicks
	for row := 0; row < len(g.devices); row += 1 + (len(g.devices)-1)/maxRows {
		ticks = append(ticks, plot.Tick{Value: float64(row), Label: chart.Shortened(g.devices[row], 16)})
	}
	p.X.Min, p.Y.Min, p.Y.Max, p.Y.Tick.Marker = 0, -0.6, float64(len(g.devices))-0.4, ticks
}

func (g *gantt) Plot(c draw.Canvas, p *plot.Plot) {
	const halfHeight, thinnest = 0.4, 0.2
	x, y := p.Transforms(&c)
	letters, groups := chart.TextStyle(6), map[string]int{}
	letters.XAlign, letters.YAlign = draw.XCenter, draw.YCenter
	for _, task := range g.Tasks {
		// Tasks of a kind have a colour. Their ids differ only in a trailing number; in a job shop the rest is the job.
		group, row := strings.TrimRight(task.ID, "0123456789"), float64(slices.Index(g.devices, task.Device))
		if _, seen := groups[group]; !seen {
			groups[group] = len(groups)
		}
		left, right := x(task.Start), max(x(task.Finish), x(task.Start)+thinnest)
		top, bottom := y(row-halfHeight), y(row+halfHeight)
		corners := []vg.Point{{X: left, Y: top}, {X: right, Y: top}, {X: right, Y: bottom}, {X: left, Y: bottom}, {X: left, Y: top}}
		c.FillPolygon(groupColor(groups[group]), corners)
		if right-left > 2 {
			c.StrokeLines(draw.LineStyle{Color: chart.Grey, Width: 0.25}, corners)
		}
		if label := chart.Shortened(task.ID, 40); letters.Width(label)+1 < right-left && top-bottom > 6 {
			c.FillText(letters, vg.Point{X: (left + right) / 2, Y: (top + bottom) / 2}, label)
		}
	}
}

// groupColor is pale enough for black letters, in two strengths.
func groupColor(group int) color.RGBA {
	c, strength := chart.Category(group), [...]float64{0.55, 0.25}[group/len(chart.Categories)%2]
	pale := func(v uint8) uint8 { return uint8(255 - strength*float64(255-v)) }
	return color.RGBA{R: pale(c.R), G: pale(c.G), B: pale(c.B), A: 0xff}
}

func xy(o envs.Objectives) plotter.XY { return plotter.XY{X: o.Time, Y: o.Cost} }
