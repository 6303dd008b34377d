package pictures

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
)

// flowChart shows one figure of a stream over time. Its points' times are in the unit of the Gantt chart.
type flowChart struct {
	title, y string
	whole    bool // it counts
	series   []flowSeries
}

type flowSeries struct {
	name   string
	style  chart.Style
	points plotter.XYs
}

// flowCharts show the work in progress, the machines' use and, if jobs have due times, their lateness. There are none
// unless the schedule is that of an online shop.
func (s *Schedules) flowCharts(t *timeline) []flowChart {
	const fewestPeriods, mostPeriods, tasksForAPeriod = 5, 60, 4 // of each machine
	if !s.Online || s.Shop == nil {
		return nil
	}
	plan := place.ShopPlan{Shop: s.Shop, Tasks: t.Tasks}
	present := flowChart{title: "work in progress", y: "jobs", whole: true}
	present.add("", chart.Line(chart.Category(0)), t.steps(plan.WorkInProgress(), 1))

	periods := min(max(len(plan.Tasks)/len(s.Shop.Machines)/tasksForAPeriod, fewestPeriods), mostPeriods)
	processing, settingUp := plan.MachineUse(periods)
	use := flowChart{title: "the machines' use", y: "% of their time"}
	use.add("processing", chart.Line(chart.Category(2)), t.steps(processing, 100))
	if len(s.Shop.Setups) > 0 {
		use.add("setting up", chart.Line(chart.Category(1)).Dashed(), t.steps(settingUp, 100))
	}

	var onTime, late plotter.XYs
	unit := s.timeUnit(t.makespan)
	for _, job := range plan.Jobs() {
		switch {
		case job.Late():
			late = append(late, plotter.XY{X: job.Finish / t.unit.Size, Y: *job.Lateness / unit.Size})
		case job.Due != nil:
			onTime = append(onTime, plotter.XY{X: job.Finish / t.unit.Size, Y: *job.Lateness / unit.Size})
		}
	}
	if onTime == nil && late == nil {
		return []flowChart{present, use}
	}
	lateness := flowChart{title: "each job's lateness, at its finish", y: "lateness" + inBrackets(unit.Symbol)}
	lateness.add("on time", chart.Marks(chart.Grey, draw.CircleGlyph{}, 1.2), onTime)
	lateness.add("late", chart.Marks(limitLine.Line.Color, draw.CircleGlyph{}, 1.2), late)
	return []flowChart{present, use, lateness}
}

func (c *flowChart) add(name string, style chart.Style, points plotter.XYs) {
	if len(points) > 0 {
		c.series = append(c.series, flowSeries{name, style, points})
	}
}

func (c *flowChart) panel(f *chart.Figure, t *timeline) *chart.Panel {
	p := &chart.Panel{Title: c.title, X: t.unit.Label, Y: c.y, WholeY: c.whole, Fine: true, Overlay: overTime{t}}
	for _, s := range c.series {
		f.Add(p, s.name, s.style, s.points)
	}
	return p
}

func inBrackets(symbol string) string {
	if symbol == "" {
		return ""
	}
	return " (" + strings.TrimSpace(symbol) + ")"
}

// steps returns the corners of a line that holds each level, times a factor, until the next or the makespan.
func (t *timeline) steps(levels []place.Level, factor float64) (corners plotter.XYs) {
	for i, level := range levels {
		until := t.makespan
		if i+1 < len(levels) {
			until = levels[i+1].Time
		}
		y := factor * level.Value
		corners = append(corners, plotter.XY{X: level.Time / t.unit.Size, Y: y}, plotter.XY{X: until / t.unit.Size, Y: y})
	}
	return corners
}

// overTime gives a panel the Gantt chart's axis of time, and has its other axis reach zero.
type overTime struct{ *timeline }

func (overTime) Plot(draw.Canvas, *plot.Plot) {}

func (o overTime) DataRange() (xMin, xMax, yMin, yMax float64) { return 0, o.end() / o.unit.Size, 0, 0 }

func (o overTime) Frame(p *plot.Plot) {
	p.X.Min = 0
	if o.ticks != nil {
		p.X.Tick.Marker = plot.ConstantTicks(o.ticks)
	}
}
