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
	"github.com/ppotrain/ppotrain/solve"
)

// Schedules is the picture of one instance: the fronts that some methods found, and one schedule as a Gantt chart.
type Schedules struct {
	Title string
	*place.Result
	Shown  place.Schedule   // in the chart
	Limits envs.Objectives  // on each objective, which is infinite unless one was given
	Bounds *workflow.Bounds // may be nil
}

// Write draws the picture in the format that the path's extension names.
func (s *Schedules) Write(path string) error {
	const width, streamWidth, frontHeight = 660, 440, 250
	f := &chart.Figure{Columns: 1, AboveHeight: frontHeight}
	axes := s.axes()
	title := chart.Shortened(s.Title, 60) + ": " + totals(axes, s.Shown.Objectives)
	if s.hasFront() {
		for y := 1; y < len(axes); y++ {
			f.Above = append(f.Above, s.fronts(f, axes, y))
		}
		f.Above[(len(f.Above)-1)/2].Title = chart.Shortened(s.Title, 90/len(f.Above))
		s.explainLimits(f, axes)
		title = "the ringed schedule: " + totals(axes, s.Shown.Objectives)
	}
	t, err := s.timeline(s.Shown)
	if err != nil {
		return err
	}
	bars := s.gantt(f, t)
	bars.Title = title
	f.Panels = []*chart.Panel{bars}
	f.PanelSize = vg.Point{X: width, Y: t.panelHeight()}
	if flow := s.flowCharts(t); flow != nil {
		f.Columns = 2
		f.PanelSize.X = streamWidth
		f.BreakLegend()
		for _, c := range flow {
			f.Panels = append(f.Panels, c.panel(f, t))
		}
	}
	return f.Write(path)
}

// hasFront is false for one objective, or if all but the first are always zero.
func (s *Schedules) hasFront() bool {
	return slices.ContainsFunc(s.Efforts, func(m solve.Effort) bool {
		return slices.ContainsFunc(m.Points, func(p envs.Objectives) bool { return p != envs.Objectives{Time: p.Time} })
	})
}

func totals(axes []axis, values envs.Objectives) string {
	var parts []string
	for i, a := range axes {
		parts = append(parts, chart.Shortened(a.Name, 30)+" "+a.format(values.At(i)))
	}
	return strings.Join(parts, ", ")
}

// bound returns the line in the first two objectives that no schedule lies below, or nil.
func (s *Schedules) bound(axes []axis) []envs.Objectives {
	const points = 200
	if s.Bounds == nil || s.Bounds.Time == 0 || s.Bounds.Cost == 0 || len(axes) < 2 {
		return nil
	}
	line := []envs.Objectives{{Time: s.Bounds.Time, Cost: 2 * axes[1].High}}
	for i := range points + 1 {
		time := s.Bounds.Time * math.Pow(2*axes[0].High/s.Bounds.Time, float64(i)/points)
		line = append(line, envs.Objectives{Time: time, Cost: s.Bounds.CostWithin(time)})
	}
	return line
}

var (
	limitLine = chart.Line(chart.RGB(0xb00020))
	boundLine = chart.Line(chart.Grey).Dashed()
)

// fronts returns the panel of the first objective against the one with an index.
func (s *Schedules) fronts(f *chart.Figure, axes []axis, y int) *chart.Panel {
	g := &guideLines{x: axes[0], y: axes[y], index: y, shown: s.Shown.Objectives}
	p := &chart.Panel{X: g.x.Label, Y: g.y.Label, Fine: len(axes) == 2, WideX: true, WideY: true, Overlay: g}
	for i, m := range s.Efforts {
		var points plotter.XYs
		for _, point := range m.Points {
			if isWithin(axes, point) {
				points = append(points, g.xy(point))
			}
		}
		label := m.Method
		look := methodStyle(i, m.Method)
		if hidden := len(m.Points) - len(points); hidden > 0 {
			label += fmt.Sprintf(" (%d off the chart)", hidden)
		}
		f.Explain(label, look)
		f.Add(p, "", look, points)
	}
	if len(axes) == 2 { // a front in more has no order
		var steps plotter.XYs
		for i, schedule := range s.Front {
			corner := envs.Objectives{Time: schedule.Time, Cost: s.Front[max(i-1, 0)].Cost}
			steps = append(steps, g.xy(corner), g.xy(schedule.Objectives))
		}
		f.Add(p, "best found", chart.Style{Line: draw.LineStyle{Color: chart.Grey, Width: 0.5}}, steps)
	}
	shown := plotter.XYs{g.xy(s.Shown.Objectives)}
	f.Add(p, "", chart.Marks(color.Black, draw.RingGlyph{}, 6), shown)
	f.Add(p, "", chart.Marks(color.Black, draw.CircleGlyph{}, 1), shown)
	if y == 1 {
		g.bound = s.bound(axes)
	}
	return p
}

func isWithin(axes []axis, point envs.Objectives) bool {
	for i, a := range axes {
		if point.At(i) > a.High {
			return false
		}
	}
	return true
}

func (s *Schedules) explainLimits(f *chart.Figure, axes []axis) {
	for i, a := range axes {
		label := a.LimitName + " " + a.format(s.Limits.At(i))
		if a.Limit != nil {
			f.Explain(label, limitLine)
		} else if !math.IsInf(s.Limits.At(i), 1) {
			f.Explain(label+" (off the chart)", limitLine)
		}
	}
	if s.bound(axes) != nil {
		f.Explain("lower bound", boundLine)
	}
}

func methodStyle(index int, method string) chart.Style {
	ink := chart.Categories[1+index%(len(chart.Categories)-2)]
	switch {
	case method == solve.Policy:
		return chart.Marks(chart.Categories[0], draw.CircleGlyph{}, 1.5)
	case strings.HasSuffix(method, solve.SharedSearch): // its points are many
		return chart.Marks(ink, draw.CircleGlyph{}, 1)
	}
	return chart.Marks(ink, cmp.Or[draw.GlyphDrawer](chart.BaselineShapes[method], draw.PyramidGlyph{}), 3.5)
}

// guideLines draws the limits and the bound across a panel.
type guideLines struct {
	x, y  axis
	index int // of the objective on y
	shown envs.Objectives
	bound []envs.Objectives
}

func (g *guideLines) xy(o envs.Objectives) plotter.XY {
	return plotter.XY{X: o.Time / g.x.Size, Y: o.At(g.index) / g.y.Size}
}

// DataRange takes in the limits, and as much of the bound's corner as the axes allow.
func (g *guideLines) DataRange() (xMin, xMax, yMin, yMax float64) {
	limits := g.shown
	if g.x.Limit != nil {
		limits.Time = *g.x.Limit
	}
	if g.y.Limit != nil {
		limits.Set(g.index, *g.y.Limit)
	}
	points := plotter.XYs{g.xy(limits)}
	if g.bound != nil {
		corner := envs.Objectives{Time: max(g.bound[0].Time, g.x.Low), Cost: max(g.bound[len(g.bound)-1].Cost, g.y.Low)}
		points = append(points, g.xy(corner))
	}
	return plotter.XYRange(points)
}

func (g *guideLines) Frame(*plot.Plot) {}

func (g *guideLines) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var bound []vg.Point
	for _, point := range g.bound {
		at := g.xy(point)
		bound = append(bound, vg.Point{X: x(at.X), Y: y(at.Y)})
	}
	if bound != nil {
		c.StrokeLines(boundLine.Line, c.ClipLinesXY(bound)...)
	}
	if g.x.Limit != nil {
		at := x(*g.x.Limit / g.x.Size)
		c.StrokeLine2(limitLine.Line, at, c.Min.Y, at, c.Max.Y)
	}
	if g.y.Limit != nil {
		at := y(*g.y.Limit / g.y.Size)
		c.StrokeLine2(limitLine.Line, c.Min.X, at, c.Max.X, at)
	}
}
