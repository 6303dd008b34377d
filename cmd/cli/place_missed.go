package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/replay"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/solve"
)

// pick returns the index of the point that a result's goal chooses. If none meets the limits, it returns the nearest, and
// an error that says how near that is.
func pick(r *place.Result, points []envs.Objectives) (index int, missed error) {
	goal := solve.Completed(r.Goal, len(r.Objectives))
	index = solve.Choose(points, goal, r.Scale)
	if goal.Met(points[index]) {
		return index, nil
	}
	var limited []int
	for i, limit := range goal.Limits.Array() {
		if limit > 0 {
			limited = append(limited, i)
		}
	}
	for _, i := range limited {
		least := solve.Choose(points, envs.Only(i), r.Scale)
		if !slices.ContainsFunc(points, envs.Goal{}.Within(i, goal.Limits.At(i)).Met) {
			return least, missesOne(r.Objectives[i].Name, points[least].At(i), goal.Limits.At(i), writer(r, i, significant))
		}
	}
	if slices.Equal(r.Objectives.Names(), envs.TimeAndCost().Names()) && len(points) > 1 {
		return missesBoth(points, goal.Limits, r.Scale)
	}
	var passed []string
	for _, i := range limited {
		value, limit := points[index].At(i), goal.Limits.At(i)
		if value > limit {
			write := writer(r, i, significant)
			passed = append(passed, fmt.Sprintf("%s %s, %s", r.Objectives[i].Name, write(value), excessAs(write, value, limit)))
		}
	}
	return index, fmt.Errorf("no schedule found meets all the limits: the nearest has %s", strings.Join(passed, "; and "))
}

func missesOne(objective string, least, limit float64, write func(float64) string) error {
	if limit == math.SmallestNonzeroFloat64 {
		limit = 0
	}
	format := "no schedule found meets the limit of %s on " + strings.ReplaceAll(objective, "%", "%%") + ": the least is %s, %s"
	switch objective {
	case "time", "makespan":
		format = "no schedule found meets the deadline of %s: the fastest takes %s, %s"
	case "cost":
		format = "no schedule found meets the budget of %s: the cheapest costs %s, %s"
	}
	return fmt.Errorf(format, write(limit), write(least), excessAs(write, least, limit))
}

// missesBoth is for a deadline and a budget that can each be met alone. The nearest is the cheapest that is on time.
func missesBoth(points []envs.Objectives, limits, scale envs.Objectives) (nearest int, _ error) {
	nearest = solve.Choose(points, envs.Only(1).Within(0, limits.Time), scale)
	affordable := solve.Choose(points, envs.Only(0).Within(1, limits.Cost), scale)
	cost, time := points[nearest].Cost, points[affordable].Time
	return nearest, fmt.Errorf("no schedule found meets both limits: the cheapest that is on time costs %s, %s; "+
		"the fastest within the budget takes %s, %s",
		significant(cost), excess(cost, limits.Cost), significant(time), excess(time, limits.Time))
}

func excess(value, limit float64) string { return excessAs(significant, value, limit) }

func excessAs(write func(float64) string, value, limit float64) string {
	text := "which is " + write(value-limit)
	if limit > math.SmallestNonzeroFloat64 {
		text += " (" + strconv.FormatFloat(100*(value/limit-1), 'f', 1, 64) + "%)"
	}
	return text + " over"
}

var errImpossible = errors.New("the lower bounds prove that no schedule can")

// impossible reports whether the bounds rule the limits out.
func (o *placeOptions) impossible() bool {
	least := o.bounds.CostWithin(float64(o.deadline))
	return math.IsInf(least, 1) || !reaches(least, float64(o.budget))
}

// unsafe returns nil if the safest schedule meets the limits, and else how near it comes.
func (o *placeOptions) unsafe(s *place.Safest) error {
	if !s.Met {
		needed := max(s.SafeTime, s.Time)
		return fmt.Errorf("no schedule found meets the deadline of %s in %s of the replays: the safest needs %s, %s",
			significant(o.Deadline), percent(o.Confidence), roundedUp(needed), excess(needed, o.Deadline))
	}
	if budget := float64(o.budget); !replay.Within(s.Cost, budget) {
		return fmt.Errorf("no schedule found meets both limits: the cheapest that is on time in %s of the replays costs %s, %s",
			percent(o.Confidence), significant(s.Cost), excess(s.Cost, budget))
	}
	return nil
}

// missedByEngine returns nil if the chosen plan meets the limits, and else how near it comes.
func (o *placeOptions) missedByEngine(r *fleet.Result) error {
	p := r.Chosen
	rules := o.rules
	switch {
	case p.Late && rules.Certain():
		return fmt.Errorf("on an engine, no plan found meets the deadline of %s: the fastest takes %s, %s",
			significant(rules.Deadline), roundedUp(r.Needed), excess(r.Needed, rules.Deadline))
	case p.Late:
		needed := max(r.Needed, rules.Deadline)
		return fmt.Errorf("on an engine, no plan found meets the deadline of %s in %s of the replays: the safest needs %s, %s",
			significant(rules.Deadline), percent(rules.Confidence), roundedUp(needed), excess(needed, rules.Deadline))
	case p.OverBudget && rules.Deadline > 0:
		return fmt.Errorf("on an engine, no plan found meets both limits: the cheapest that is on time costs %s, %s",
			roundedUp(p.Cost), excess(p.Cost, rules.Budget))
	case p.OverBudget:
		return fmt.Errorf("on an engine, no plan found meets the budget of %s: the cheapest costs %s, %s",
			significant(rules.Budget), roundedUp(p.Cost), excess(p.Cost, rules.Budget))
	}
	return nil
}
