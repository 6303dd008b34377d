package pictures

import (
	"fmt"
	"math"
	"strings"
	"time"

	"gonum.org/v1/plot"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/place"
)

// unit is what an axis counts.
type unit struct {
	Label string
	// Size is how much of the quantity one on the axis stands for, such as 60 seconds.
	Size   float64
	Symbol string
}

func (u unit) format(value float64) string {
	value /= u.Size
	if value >= 1e4 && value < 1e12 {
		return fmt.Sprintf("%.0f%s", value, u.Symbol)
	}
	return fmt.Sprintf("%.5g%s", value, u.Symbol)
}

// timed reports whether times are in seconds. A placement's have no unit, nor have most shops'.
func (s *Schedules) timed() bool {
	if s.Shop != nil {
		return s.Shop.TimeUnit != ""
	}
	return s.Workflow != nil
}

// timeUnit is that of a Gantt chart.
func (s *Schedules) timeUnit(longest float64) unit {
	if !s.timed() {
		return unit{"time", 1, ""}
	}
	return inSeconds("time", longest)
}

func inSeconds(name string, longest float64) unit {
	switch {
	case longest > 5*3600:
		return unit{name + " (hours)", 3600, " h"}
	case longest > 30*60:
		return unit{name + " (minutes)", 60, " min"}
	}
	return unit{name + " (seconds)", 1, " s"}
}

// axis is one objective, as the panels of a front show it.
type axis struct {
	unit
	Name string
	// Low and High enclose the front and a margin. Whatever else was found is left out.
	Low, High float64
	// Limit is nil unless one was given, and it is near enough to show.
	Limit     *float64
	LimitName string
}

func (s *Schedules) axes() (axes []axis) {
	const margin, farthest = 0.25, 1.5
	low, high := s.Shown.Objectives, s.Shown.Objectives
	for _, schedule := range s.Front {
		low = low.Min(schedule.Objectives)
		high = high.Max(schedule.Objectives)
	}
	for i := range s.Objectives {
		a := s.namedAxis(i, high.At(i))
		room := margin * max(high.At(i)-low.At(i), margin*math.Abs(high.At(i)))
		a.Low = low.At(i) - min(room, math.Abs(low.At(i))/2)
		a.High = high.At(i) + room
		limit := s.Limits.At(i)
		if limit >= a.Low/farthest && limit <= a.High*farthest {
			a.Limit = &limit
		}
		axes = append(axes, a)
	}
	return axes
}

func (s *Schedules) namedAxis(index int, highest float64) axis {
	objective := s.Objectives[index]
	name := strings.ReplaceAll(objective.Name, "_", " ")
	a := axis{unit: unit{name, 1, ""}, Name: name, LimitName: name + " limit"}
	switch name {
	case "time", "makespan":
		a.LimitName = "deadline"
	case "cost":
		a.LimitName = "budget"
	}
	ofWorkflow := s.Workflow != nil && s.Shop == nil
	switch {
	case objective.Unit == "s" || ofWorkflow && name == "time":
		a.unit = inSeconds(name, highest)
	case objective.Unit != "":
		a.unit = unit{name + " (" + objective.Unit + ")", 1, " " + objective.Unit}
	case ofWorkflow && name == "cost" && s.Workflow.Rules().Cost == workflow.Energy:
		a.Name = "energy"
		a.unit = unit{"energy (Wh)", 1, " Wh"}
	case ofWorkflow && name == "cost":
		a.Label = "cost (the platform's currency)"
	}
	return a
}

// dateTicks marks round times of day, or midnights, up to some seconds after a dated shop's origin. Values are seconds.
func dateTicks(clock place.Clock, end float64) (ticks []plot.Tick) {
	const most, minute, hour, day = 11, 60, 3600, 86400
	step := day * math.Ceil(end/most/day)
	for _, seconds := range []float64{12 * hour, 6 * hour, 3 * hour, 2 * hour, hour, 30 * minute, 15 * minute, 5 * minute, minute} {
		if end/seconds <= most {
			step = seconds
		}
	}
	origin := clock.Time(0)
	midnight := time.Date(origin.Year(), origin.Month(), origin.Day(), 0, 0, 0, 0, origin.Location())
	layout := "15:04"
	switch {
	case step >= 30*day:
		layout = "2006-01-02"
	case step >= day:
		layout = "2 Jan"
	case clock.Time(end).YearDay() != origin.YearDay():
		layout = "2 Jan 15:04"
	}
	for at := midnight.Sub(origin).Seconds(); at <= end; at += step {
		if at >= 0 {
			ticks = append(ticks, plot.Tick{Value: at, Label: clock.Time(at).Format(layout)})
		}
	}
	return ticks
}
