package place

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/replay"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

// holdingBack names the effort that delays a workflow's tasks where that shortens a lease.
const holdingBack = "hold-back"

// holdsBack reports whether the result is a workflow's front in time and costs, and a search has had a part in it.
func (p *placing) holdsBack() bool {
	searched := func(method string) bool { return strings.HasSuffix(method, validate.SearchSuffix) }
	r := &p.result
	return r.Workflow != nil && len(r.Objectives) > 1 && r.Objectives[0].Name == "time" &&
		(len(p.Methods) == 0 && (p.Moves != 0 || p.Search.Seconds > 0) || slices.ContainsFunc(p.Methods, searched))
}

// holdBack ends a search. It replaces a workflow's schedules by cheaper ones in which some machines begin later. The
// safest schedule is replaced only by one that still meets the deadline with the confidence.
//
// It also takes the front that was covered before the limits, so that the result has all that it would have without them.
func (p *placing) holdBack(ctx context.Context, covered []solve.Solution) error {
	// Only a small workflow can try all its moves, and a large one would gain little from a few.
	const placements = 200_000
	r := &p.result
	began := time.Now()
	schedules := slices.Clone(r.Front)
	if r.Safest != nil {
		schedules = append(schedules, r.Safest.Schedule)
	}
	known := r.Front.Points()
	for _, solution := range covered {
		if slices.Contains(known, solution.Objectives) {
			continue
		}
		schedule, err := p.schedule(ctx, solution)
		if err != nil {
			return err
		}
		schedules = append(schedules, schedule)
	}
	tries := placements / (len(covered) * r.Workflow.Tasks())
	if tries < r.Workflow.Tasks() {
		tries = 0
	}
	held := make([]*Plan, len(schedules))
	err := parallel.Each(ctx, parallel.Workers(p.Threads), len(held), func(_ context.Context, _, i int) error {
		plan, err := NewPlan(r.Workflow, schedules[i])
		if err == nil {
			held[i] = plan.heldBack(tries)
		}
		return err
	})
	held = slices.DeleteFunc(held, func(plan *Plan) bool { return plan == nil })
	if err != nil || len(held) == 0 {
		return err
	}
	slices.SortStableFunc(held, func(a, b *Plan) int { return cmp.Compare(a.Cost, b.Cost) })
	var gained Front
	for _, plan := range held {
		gained = append(gained, plan.Schedule)
		if err := p.trySafer(ctx, plan); err != nil {
			return err
		}
	}
	r.Front = nonDominated(slices.Concat(r.Front, gained))
	if p.Weights != nil {
		r.Front = Front{r.Front[solve.Choose(r.Front.Points(), r.Goal, r.Scale)]}
	}
	points := pareto.NonDominated(roundedPoints(gained))
	r.Efforts = append(r.Efforts, solve.Effort{Method: holdingBack, Points: points, Seconds: time.Since(began).Seconds()})
	return nil
}

// trySafer takes a plan for the safest if it is cheaper than that, and as sure to be on time.
func (p *placing) trySafer(ctx context.Context, plan *Plan) error {
	safest := p.result.Safest
	if safest == nil || !safest.Met || plan.Cost >= safest.Cost || !replay.Within(plan.Time, p.Deadline) {
		return nil
	}
	safe, err := plan.safeTime(ctx, Trial{Noise: p.Noise, Deadline: p.Deadline, Seed: p.Seed, Threads: p.Threads}, p.Confidence)
	if err == nil && replay.Within(safe, p.Deadline) {
		p.result.Safest = &Safest{Schedule: plan.Schedule, SafeTime: safe, Met: true}
	}
	return err
}

// heldBack returns nil if no wait makes the plan cheaper.
func (p *Plan) heldBack(tries int) *Plan {
	timetable := p.timetable.HoldBack(tries)
	if timetable == p.timetable {
		return nil
	}
	totals := timetable.Totals()
	method := strings.TrimSuffix(p.Method, validate.SearchSuffix) + validate.SearchSuffix
	return planOf(p.Workflow, p.Rules, timetable, Schedule{Objectives: totals, Named: p.Rules.Objectives().Map(totals), Method: method})
}

func roundedPoints(schedules Front) (points []envs.Objectives) {
	for _, s := range schedules {
		points = append(points, pareto.Rounded(s.Objectives))
	}
	return points
}

// nonDominated returns the schedules that no other dominates. Of equal ones it keeps the first.
func nonDominated(schedules Front) (front Front) {
	for _, i := range pareto.Indices(roundedPoints(schedules)) {
		front = append(front, schedules[i])
	}
	return front
}
