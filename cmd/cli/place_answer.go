package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
)

// answer is all that is told of one plan.
type answer struct {
	place.Answer
	plan *place.Plan
	// It is held against the schedules that meet one limit, which is looser than the plan itself only if it was given.
	within     envs.Objectives
	withMargin bool // a confidence chose it
}

func (o *placeOptions) answer(ctx context.Context, plan *place.Plan) (a *answer, err error) {
	a = &answer{Answer: plan.Answer(), plan: plan, within: envs.Objectives{Time: max(plan.Time, o.Deadline), Cost: math.Inf(1)}}
	a.withMargin = o.Confidence > 0
	if o.Deadline == 0 && o.Budget != nil {
		a.within = envs.Objectives{Time: math.Inf(1), Cost: max(plan.Cost, *o.Budget)}
	}
	a.Deadline = o.Deadline
	a.Bound.Time = min(o.bounds.TimeWithin(a.within.Cost), plan.Time)
	a.Bound.Cost = min(o.bounds.CostWithin(a.within.Time), plan.Cost)
	shop := plan.Workflow.IsShop()
	a.Proven = reaches(plan.Cost, a.Bound.Cost)
	if shop || math.IsInf(a.within.Time, 1) {
		a.Proven = reaches(plan.Time, a.Bound.Time)
	}
	if !a.isTimeAndCost() && !shop {
		a.Bound = envs.Objectives{}
		a.Proven = false
	} else if !shop {
		run, err := plan.OnEngine(o.engine)
		if err != nil {
			return nil, err
		}
		a.Engine = &run
	}
	if o.Noise > 0 {
		trial := place.Trial{Noise: o.Noise, Deadline: o.Deadline, Seed: o.Seed, Threads: o.Threads}
		a.Spread, err = plan.Spread(ctx, trial)
	}
	return a, err
}

// isTimeAndCost reports whether the plan's totals begin with its time and with money or energy.
func (a *answer) isTimeAndCost() bool {
	objectives := a.plan.Rules.Objectives()
	return len(objectives) > 1 && objectives[0].Name == "time"
}

// reaches allows the hundred-thousandth within which a front's figures count as equal.
func reaches(value, bound float64) bool { return value <= bound*(1+1e-5) }

// distance says how far a figure is from its lower bound.
func distance(value, bound float64) string {
	switch {
	case reaches(value, bound):
		return "is proven best"
	case bound == 0:
		return "has no useful bound"
	}
	return "is " + strconv.FormatFloat(math.Ceil(1000*(value/bound-1))/10, 'f', 1, 64) + "% above that"
}

// boundsText holds the ends of a front against the bounds.
func boundsText(front place.Front, instance *workflow.Instance, bounds *workflow.Bounds) string {
	fastest, cheapest := front[0].Time, front[len(front)-1].Cost
	if instance.Workflow().IsShop() {
		return fmt.Sprintf("No schedule takes less than %s; this one %s.", roundedDown(bounds.Time), distance(fastest, bounds.Time))
	}
	if len(instance.Rules().Objectives()) == 1 {
		return fmt.Sprintf("No schedule takes less than %s; this one %s.", leastSeconds(bounds.Time), distance(fastest, bounds.Time))
	}
	for _, s := range front { // with a third objective, the last is not the cheapest
		cheapest = min(cheapest, s.Cost)
	}
	return fmt.Sprintf("No schedule takes less than %s; the fastest here %s.\nNo schedule costs less than %s; the cheapest here %s.",
		leastSeconds(bounds.Time), distance(fastest, bounds.Time),
		leastCost(bounds.Cost, instance.Rules()), distance(cheapest, bounds.Cost))
}

// inCost writes the second of a workflow's totals.
func inCost(cost float64, rules workflow.Rules) string { return roundedUp(cost) + costUnit(rules) }

// leastCost is inCost for a lower bound.
func leastCost(cost float64, rules workflow.Rules) string { return roundedDown(cost) + costUnit(rules) }

func costUnit(rules workflow.Rules) string {
	if objectives := rules.Objectives(); len(objectives) > 1 && objectives[1].Unit != "" {
		return " " + objectives[1].Unit
	}
	return ""
}

// blocks tell of the plan under a name. calibrated says whether the engine's constants were given.
func (a *answer) blocks(name string, calibrated bool) (blocks []pictures.Block) {
	var spread []pictures.Block
	if a.Spread != nil {
		spread = append(spread, spreadBlock(a.Spread))
	}
	if a.plan.Workflow.IsShop() {
		return spread
	}
	var groups []string
	for _, route := range a.Routes {
		groups = append(groups, route.Group)
	}
	names := pictures.ShortNames(groups)
	blocks = []pictures.Block{{Text: a.summary(name), Rows: a.bill()}, {Rows: a.routes(names)}, {Text: a.critical(names)}}
	blocks = append(blocks, spread...)
	if a.Engine != nil {
		blocks = append(blocks, pictures.Block{Text: a.onEngine(calibrated)})
	}
	return blocks
}

func (a *answer) summary(name string) string {
	p := a.plan
	if !a.isTimeAndCost() {
		var totals []string
		for i, objective := range p.Rules.Objectives() {
			totals = append(totals, strings.TrimSpace(objective.Name+" "+roundedUp(p.At(i))+" "+objective.Unit))
		}
		return name + " has " + strings.Join(totals, ", ") + "."
	}
	text := fmt.Sprintf("%s takes %s and costs %s.\n", name, inSeconds(p.Time), inCost(p.Cost, p.Rules))
	if math.IsInf(a.within.Time, 1) {
		return text + fmt.Sprintf("No schedule at a cost of up to %s takes less than %s; this one %s.",
			inCost(a.within.Cost, p.Rules), leastSeconds(a.Bound.Time), distance(p.Time, a.Bound.Time))
	}
	text += fmt.Sprintf("No schedule of up to %s s costs less than %s; this one %s",
		roundedUp(a.within.Time), leastCost(a.Bound.Cost, p.Rules), distance(p.Cost, a.Bound.Cost))
	if a.withMargin && !a.Proven {
		text += ", its margin included"
	}
	return text + "."
}

// bill leaves out the columns that the platform says nothing of.
func (a *answer) bill() [][]string {
	given := func(v float64) string { return unlessZero(v, significant(v)) }
	rows := [][]string{{"rent", "cores", "GB", "from (s)", "until (s)", "for", "per hour", "price", "Wh", "tasks"}}
	var price, energy float64
	for _, r := range a.Rentals {
		length := wholeDuration(r.End - r.Start)
		if a.plan.Rules.Billing == workflow.Busy {
			length = "" // only a part of it is paid for
		}
		rows = append(rows, []string{
			chart.Printable(r.Device), given(r.Spec.Cores), given(math.Round(100*r.Spec.Memory) / 100),
			significant(r.Start), significant(r.End), length,
			significant(r.Spec.Price), significant(r.Price), given(r.Energy), strconv.Itoa(r.Tasks),
		})
		price += r.Price
		energy += r.Energy
	}
	rows = append(rows, []string{"total", "", "", "", "", "", "", roundedUp(price), given(energy), strconv.Itoa(len(a.plan.Tasks))})
	return withoutEmptyColumns(rows)
}

func (a *answer) routes(names map[string]string) [][]string {
	rows := [][]string{{"group", "tasks on each kind"}}
	for _, route := range a.Routes {
		var shares []string
		for _, share := range route.Kinds {
			shares = append(shares, fmt.Sprintf("%d on %s", share.Tasks, chart.Printable(share.Kind)))
		}
		rows = append(rows, []string{chart.Shortened(names[route.Group], 80), strings.Join(shares, ", ")})
	}
	return rows
}

// critical names the groups that take the most time on the critical path, where a gain would help.
func (a *answer) critical(names map[string]string) string {
	const named = 3
	onPath := map[string]bool{}
	seconds := map[string]float64{}
	for _, id := range a.CriticalPath {
		onPath[id] = true
	}
	for t, task := range a.plan.Tasks {
		if onPath[task.ID] {
			seconds[a.plan.Workflow.Tasks[t].GroupName()] += task.Finish - task.Start
		}
	}
	var groups, longest []string
	for _, route := range a.Routes {
		if _, found := seconds[route.Group]; found {
			groups = append(groups, route.Group)
		}
	}
	slices.SortStableFunc(groups, func(x, y string) int { return cmp.Compare(seconds[y], seconds[x]) })
	for _, group := range groups[:min(len(groups), named)] {
		longest = append(longest, fmt.Sprintf("%s (%s s)", chart.Shortened(names[group], 60), digits(seconds[group], 3)))
	}
	return fmt.Sprintf("The critical path has %s. Most of its time is in %s.",
		count(len(a.CriticalPath), "task"), strings.Join(longest, ", "))
}

func spreadBlock(s *place.Spread) pictures.Block {
	text := fmt.Sprintf("With runtimes off by up to %s, in %s", percent(s.Noise), replays(s, "fresh "))
	if s.OnTime != nil {
		text += ", of which " + onTime(*s.OnTime) + " are on time"
	}
	row := func(name string, p replay.Percentiles) []string {
		return []string{name, significant(p.P5), significant(p.P50), significant(p.P95), significant(p.Max)}
	}
	return pictures.Block{
		Text: text + ":", Rows: [][]string{{"", "5%", "median", "95%", "worst"}, row("time", s.Time), row("cost", s.Cost)},
	}
}

func replays(s *place.Spread, adjective string) string {
	if s.OnEngine {
		return count(s.Replays, adjective+"run") + " by the engine"
	}
	return count(s.Replays, adjective+"replay")
}

// onTime rounds down, so that 100% means every one.
func onTime(share float64) string { return percent(math.Floor(1000*share+1e-9) / 1000) }

func (a *answer) onEngine(calibrated bool) string {
	run := a.Engine
	rules := a.plan.Rules
	text := fmt.Sprintf("An engine follows no timetable. With these machines and routes it would take %s and cost %s under an\n"+
		"autoscaler, or %s if all are rented throughout.", inSeconds(run.Time), inCost(run.Cost, rules), inCost(run.Throughout, rules))
	const muchWorse, advice = 1.1, "--by-engine plans for an engine."
	switch {
	case a.Deadline > 0 && !reaches(run.Time, a.Deadline):
		text += "\nThat misses the deadline: " + advice
	case run.Cost > muchWorse*a.plan.Cost || a.Deadline == 0 && run.Time > muchWorse*a.plan.Time:
		text += "\nThat is well behind the timetable: " + advice
	}
	if !calibrated {
		text += "\nA real engine loses time on each task besides: see --calibration."
	}
	return text
}
