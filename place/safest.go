package place

import (
	"cmp"
	"context"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/replay"
	"github.com/ppotrain/ppotrain/solve"
)

// findSafest chooses the safest schedule of the front. Then it searches several times, each time at the deadline that
// the safest so far leaves room for.
func (p *placing) findSafest(ctx context.Context, solver *solve.Solver) error {
	const searches = 4
	if err := p.chooseSafest(context.WithoutCancel(ctx), solver.Found); err != nil {
		return err
	}
	goal := func() envs.Goal { return envs.Only(1).Within(0, p.aim()) }
	return solver.SearchAtLimits(ctx, searches, goal, func(front []solve.Solution) error {
		was := p.safest.solution.Objectives
		err := p.chooseSafest(ctx, front)
		if p.safest.solution.Objectives != was {
			solver.Found = append(solver.Found, p.safest.solution)
		}
		return err
	})
}

// aim is the deadline, less the margin that the safest plan so far needs.
func (p *placing) aim() float64 {
	if p.safest.time > 0 {
		return p.Deadline * p.safest.solution.Time / p.safest.time
	}
	return p.Deadline
}

// safest is the cheapest solution that meets the deadline with the confidence or, until one does, the nearest to it.
type safest struct {
	solution solve.Solution
	time     float64 // what it meets with the confidence
	met      bool
}

// chooseSafest tries some solutions that could take the place of the safest so far, from the cheapest on.
func (p *placing) chooseSafest(ctx context.Context, all []solve.Solution) error {
	all = slices.Clone(all)
	byCost := func(a, b solve.Solution) int {
		x, y := pareto.Rounded(a.Objectives), pareto.Rounded(b.Objectives)
		return cmp.Or(cmp.Compare(x.Cost, y.Cost), cmp.Compare(x.Time, y.Time))
	}
	slices.SortStableFunc(all, byCost)
	for _, c := range all {
		if replay.Within(c.Time, p.Deadline) && (!p.safest.met || byCost(c, p.safest.solution) < 0) {
			if err := p.trySafest(ctx, c, p.Deadline); err != nil {
				return err
			}
		}
	}
	const nearest = 10
	slices.SortStableFunc(all, func(a, b solve.Solution) int { return cmp.Compare(a.Time, b.Time) })
	for i := 0; i < min(len(all), nearest) && !p.safest.met; i++ {
		if err := p.trySafest(ctx, all[i], p.safest.time); err != nil {
			return err
		}
	}
	return nil
}

// trySafest takes a solution for the safest if it meets a time with the confidence. A time of zero is none.
func (p *placing) trySafest(ctx context.Context, c solve.Solution, within float64) error {
	plan, err := p.plan(ctx, c)
	if err != nil {
		return err
	}
	trial := Trial{Noise: p.Noise, Deadline: within, Seed: p.Seed, Threads: p.Threads}
	safe, err := plan.safeTime(ctx, trial, p.Confidence)
	if err == nil && (within == 0 || replay.Within(safe, within)) {
		p.safest = safest{c, safe, replay.Within(max(safe, c.Time), p.Deadline)}
		p.result.Safest = &Safest{plan.Schedule, safe, p.safest.met}
	}
	return err
}

func (p *placing) plan(ctx context.Context, f solve.Solution) (*Plan, error) {
	schedule, err := p.schedule(ctx, f)
	if err != nil {
		return nil, err
	}
	return NewPlan(p.result.Workflow, schedule)
}

// Safest is what [Options.Confidence] chooses: the cheapest schedule that is on time that often or, if there is none,
// the one that comes nearest. It need not be on the front, since a faster one may have less slack.
type Safest struct {
	Schedule
	// SafeTime is the least deadline that it meets that often, and Met says whether it meets the one that was given.
	SafeTime float64
	Met      bool
}
