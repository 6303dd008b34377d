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
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
)

// Schedules is the picture of one instance: the fronts that some methods found, and one schedule as a Gantt chart.
type Schedules struct {
	Title string
	*place.Result
	Shown  place.Schedule   // in the chart
	Limits envs.Objectives  // the deadline and the budget, which are infinite unless they were given
	Bounds *workflow.Bounds // may be nil
}

// Write draws the picture in the format that the path's extension names. If every cost is zero, as in a job shop,
// there is no front to draw.
func (s *Schedules) Write(path string) error {
	f := &chart.Figure{Columns: 1, PanelSize: vg.Point{X: 660, Y: 250}}
	title := fmt.Sprintf("%s: makespan %.6g", chart.Shortened(s.Title, 60), s.Shown.Time)
	if slices.ContainsFunc(s.Efforts, func(m place.Effort) bool { return m.Points[0].Cost > 0 }) {
		f.Panels = []*chart.Panel{s.fronts(f)}
		title = fmt.Sprintf("the ringed schedule: time %s, %s %.4g",
			s.timeUnit(s.Shown.Time).format(s.Shown.Time), s.costName(), s.Shown.Cost)
	}
	t, err := s.timeline(s.Shown)
	if err != nil {
		return err
	}
	bars := s.gantt(f, t)
	bars.Title, f.Panels = title, append(f.Panels, bars)
	return f.Write(path)
}

// timed reports whether times are in seconds. A job shop's and a placement's have no unit.
func (s *Schedules) timed() bool { return s.Workflow != nil && !s.Workflow.Workflow().IsShop() }

// unit is what an axis of time counts.
type unit struct {
	Label   string
	Seconds float64
	symbol  string
}

func (u unit) format(seconds float64) string {
	return fmt.Sprintf("%.5g%s", seconds/u.Seconds, u.symbol)
}

func (s *Schedules) timeUnit(longest float64) unit {
	switch {
	case !s.timed():
		return unit{"time", 1, ""}
	case longest > 5*3600:
		return unit{"time (hours)", 3600, " h"}
	case longest > 30*60:
		return unit{"time (minutes)", 60, " min"}
	}
	return unit{"time (seconds)", 1, " s"}
}

func (s *Schedules) costName() string {
	if s.Workflow != nil && s.Workflow.Rules().Cost == workflow.Energy {
		return "energy (Wh)"
	}
	return "cost"
}

func (s *Schedules) costLabel() string {
	if s.timed() && s.costName() == "cost" {
		return "cost (the platform's currency)"
	}
	return s.costName()
}

// window is the part of the plane that a front's panel may show: the front and a margin, whatever else was found.
type window struct{ low, high envs.Objectives }

func (s *Schedules) window() window {
	const margin = 0.25
	first, last := s.Front[0], s.Front[len(s.Front)-1]
	around := func(low, high float64) (float64, float64) {
		room := margin * max(high-low, margin*high)
		return max(low-room, low/2), high + room
	}
	var w window
	w.low.Time, w.high.Time = around(first.Time, max(last.Time, s.Shown.Time))
	w.low.Cost, w.high.Cost = around(last.Cost, max(first.Cost, s.Shown.Cost))
	return w
}

// guides are the lines of a front's panel: each limit that is in the window, or else zero, and the lower bound.
type guides struct {
	Deadline, Budget float64
	Bound            []envs.Objectives
}

func (s *Schedules) guides() (g guides) {
	const points, farthest = 200, 1.5
	w := s.window()
	if s.Limits.Time >= w.low.Time/farthest && s.Limits.Time <= w.high.Time*farthest {
		g.Deadline = s.Limits.Time
	}
	if s.Limits.Cost >= w.low.Cost/farthest && s.Limits.Cost <= w.high.Cost*farthest {
		g.Budget = s.Limits.Cost
	}
	if s.Bounds == nil || s.Bounds.Time == 0 || s.Bounds.Cost == 0 {
		return g
	}
	g.Bound = []envs.Objectives{{Time: s.Bounds.Time, Cost: 2 * w.high.Cost}}
	for i := range points + 1 {
		time := s.Bounds.Time * math.Pow(2*w.high.Time/s.Bounds.Time, float64(i)/points)
		g.Bound = append(g.Bound, envs.Objectives{Time: time, Cost: s.Bounds.CostWithin(time)})
	}
	return g
}

var (
	limitLine = chart.Line(chart.RGB(0xb00020))
	boundLine = chart.Line(chart.Grey).Dashed()
)

func (s *Schedules) fronts(f *chart.Figure) *chart.Panel {
	w := s.window()
	u := s.timeUnit(s.Front[len(s.Front)-1].Time)
	p := &chart.Panel{Title: chart.Shortened(s.Title, 90), X: u.Label, Y: s.costLabel(), Fine: true, WideX: true, WideY: true}
	for i, m := range s.Efforts {
		var points plotter.XYs
		for _, point := range m.Points {
			if point.Time <= w.high.Time && point.Cost <= w.high.Cost {
				points = append(points, u.xy(point))
			}
		}
		label, look := m.Method, methodStyle(i, m.Method)
		if hidden := len(m.Points) - len(points); hidden > 0 {
			label += fmt.Sprintf(" (%d off the chart)", hidden)
		}
		f.Explain(label, look)
		f.Add(p, "", look, points)
	}
	var steps plotter.XYs
	for i, schedule := range s.Front {
		corner := envs.Objectives{Time: schedule.Time, Cost: s.Front[max(i-1, 0)].Cost}
		steps = append(steps, u.xy(corner), u.xy(schedule.Objectives))
	}
	f.Add(p, "best found", chart.Style{Line: draw.LineStyle{Color: chart.Grey, Width: 0.5}}, steps)
	shown := plotter.XYs{u.xy(s.Shown.Objectives)}
	f.Add(p, "", chart.Marks(color.Black, draw.RingGlyph{}, 6), shown)
	f.Add(p, "", chart.Marks(color.Black, draw.CircleGlyph{}, 1), shown)
	g := s.guides()
	explain := func(label string, limit, drawn float64) {
		if drawn > 0 {
			f.Explain(label, limitLine)
		} else if !math.IsInf(limit, 1) {
			f.Explain(label+" (off the chart)", limitLine)
		}
	}
	explain("deadline "+u.format(s.Limits.Time), s.Limits.Time, g.Deadline)
	explain(fmt.Sprintf("budget %.6g", s.Limits.Cost), s.Limits.Cost, g.Budget)
	if g.Bound != nil {
		f.Explain("lower bound", boundLine)
	}
	p.Overlay = &guideLines{g, u, s.Shown.Objectives, w}
	return p
}

func methodStyle(index int, method string) chart.Style {
	ink := chart.Categories[1+index%(len(chart.Categories)-2)]
	switch {
	case method == "ppo":
		return chart.Marks(chart.Categories[0], draw.CircleGlyph{}, 1.5)
	case strings.HasSuffix(method, place.SharedSearch): // its points are many
		return chart.Marks(ink, draw.CircleGlyph{}, 1)
	}
	return chart.Marks(ink, cmp.Or[draw.GlyphDrawer](chart.BaselineShapes[method], draw.PyramidGlyph{}), 3.5)
}

func (u unit) xy(o envs.Objectives) plotter.XY { return plotter.XY{X: o.Time / u.Seconds, Y: o.Cost} }

// guideLines draws the guides across a panel.
type guideLines struct {
	guides
	unit
	shown  envs.Objectives
	window window
}

// DataRange takes in the limits, and as much of the bound's corner as the window allows.
func (g *guideLines) DataRange() (xMin, xMax, yMin, yMax float64) {
	points := plotter.XYs{g.xy(envs.Objectives{Time: cmp.Or(g.Deadline, g.shown.Time), Cost: cmp.Or(g.Budget, g.shown.Cost)})}
	if g.Bound != nil {
		low := g.window.low
		points = append(points, g.xy(envs.Objectives{Time: max(g.Bound[0].Time, low.Time), Cost: max(g.Bound[len(g.Bound)-1].Cost, low.Cost)}))
	}
	return plotter.XYRange(points)
}

func (g *guideLines) Frame(*plot.Plot) {}

func (g *guideLines) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var bound []vg.Point
	for _, point := range g.Bound {
		bound = append(bound, vg.Point{X: x(point.Time / g.Seconds), Y: y(point.Cost)})
	}
	if bound != nil {
		c.StrokeLines(boundLine.Line, c.ClipLinesXY(bound)...)
	}
	if g.Deadline > 0 {
		c.StrokeLine2(limitLine.Line, x(g.Deadline/g.Seconds), c.Min.Y, x(g.Deadline/g.Seconds), c.Max.Y)
	}
	if g.Budget > 0 {
		c.StrokeLine2(limitLine.Line, c.Min.X, y(g.Budget), c.Max.X, y(g.Budget))
	}
}
