package pictures

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
)

// flowPanels show a stream over time: the work in progress, the machines' use and, if jobs have due times, their lateness.
func (s *Schedules) flowPanels(f *chart.Figure, t *timeline) []*chart.Panel {
	const fewestPeriods, mostPeriods, tasksForAPeriod = 5, 60, 4 // of each machine
	plan := place.ShopPlan{Shop: s.Shop, Tasks: s.Shown.Tasks}
	panel := func(title, y string) *chart.Panel {
		return &chart.Panel{Title: title, X: t.unit.Label, Y: y, Fine: true, Overlay: overTime{t}}
	}
	present := panel("work in progress", "jobs")
	present.WholeY = true
	f.Add(present, "", chart.Line(chart.Category(0)), t.steps(plan.WorkInProgress(), 1))

	use := panel("the machines' use", "% of their time")
	periods := min(max(len(plan.Tasks)/len(s.Shop.Machines)/tasksForAPeriod, fewestPeriods), mostPeriods)
	processing, settingUp := plan.MachineUse(periods)
	f.BreakLegend()
	f.Add(use, "processing", chart.Line(chart.Category(2)), t.steps(processing, 100))
	if len(s.Shop.Setups) > 0 {
		f.Add(use, "setting up", chart.Line(chart.Category(1)).Dashed(), t.steps(settingUp, 100))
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
		return []*chart.Panel{present, use}
	}
	lateness := panel("each job's lateness, at its finish", "lateness"+inBrackets(unit.Symbol))
	f.Add(lateness, "on time", chart.Marks(chart.Grey, draw.CircleGlyph{}, 1.2), onTime)
	f.Add(lateness, "late", chart.Marks(limitLine.Line.Color, draw.CircleGlyph{}, 1.2), late)
	return []*chart.Panel{present, use, lateness}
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
