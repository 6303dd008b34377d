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
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

// LimitSearch names the effort of the search that aims at a deadline or a budget.
const LimitSearch = "limit search"

// limitShare is the part of a search's seconds that goes to the limits. Moves are not shared, but added: the front
// then holds all that it would without limits, so that any of its figures can be given as one.
const limitShare = 1.0 / 3

// searchesAtLimits reports whether there is a limit, and a search that it can steer.
func (s *solver) searchesAtLimits() bool {
	return (s.Deadline > 0 || len(s.Budgets) > 0) && s.Weight == nil &&
		(s.searchesLast() || slices.ContainsFunc(s.Methods, isSearched))
}

func isSearched(method string) bool { return strings.HasSuffix(method, validate.SearchSuffix) }

// meetLimits follows the search of the whole front. It makes the choices that the options ask for even if ctx has ended.
func (s *solver) meetLimits(ctx context.Context) error {
	if s.Engine != nil {
		return s.findFleets(ctx)
	}
	if s.Confidence > 0 {
		if err := s.chooseSafest(context.WithoutCancel(ctx), contenders(s.found)); err != nil {
			return err
		}
	}
	if ctx.Err() == nil && s.searchesAtLimits() {
		return s.searchAtLimits(ctx)
	}
	return nil
}

// searchAtLimits adds the best that some more searches find at the deadline, or else at each budget. With a confidence
// there are several, each of which aims at the time that the best plan so far leaves room for.
func (s *solver) searchAtLimits(ctx context.Context) (err error) {
	const confidentSearches = 4
	searches := len(s.Budgets)
	if s.Confidence > 0 {
		searches = confidentSearches
	} else if s.Deadline > 0 {
		searches = 1
	}
	starts := slices.DeleteFunc(slices.Clone(s.found), func(f found) bool { return !s.searchesLast() && !isSearched(f.method) })
	if len(starts) == 0 {
		return nil
	}
	start, before := s.begin(LimitSearch), len(s.found)
	for i := 0; i < searches && err == nil; i++ {
		improving := s.atLimit(i, searches, start)
		var solutions []envs.Solution
		for _, f := range starts {
			solutions = append(solutions, f.Solution)
		}
		var front []search.Found
		front, err = improving.Improve(ctx, s.instance, solutions, parallel.EvaluationStream.Rand(s.Seed, i, -3))
		var moved []found
		for _, f := range front {
			if method := strings.TrimSuffix(starts[f.From].method, validate.SearchSuffix); f.Moved {
				moved = append(moved, found{f.Solution, method + validate.SearchSuffix})
			}
		}
		starts = append(starts, moved...)
		err = cmp.Or(err, s.keepBest(ctx, moved, improving.Goal.Limits))
	}
	var added []envs.Solution
	for _, f := range s.found[before:] {
		added = append(added, f.Solution)
	}
	s.end(LimitSearch, start, added)
	return err
}

// atLimit returns one of the searches that began at a time.
func (s *solver) atLimit(index, searches int, began time.Time) search.Improving {
	improving := s.improving(LimitSearch)
	if improving.Moves == Auto {
		improving.Moves = search.DefaultEffort(s.Description).Moves
	}
	improving.Moves /= 2 * searches
	if s.limitSeconds > 0 {
		improving.Deadline = began.Add(time.Duration(s.limitSeconds * float64(index+1) / float64(searches) * float64(time.Second)))
	}
	if s.Deadline > 0 {
		improving.Goal = new(envs.Only(1).Within(0, s.aim()))
	} else {
		improving.Goal = new(envs.Only(0).Within(1, s.Budgets[index]))
	}
	return improving
}

// aim is the deadline, less the margin that the safest plan so far needs.
func (s *solver) aim() float64 {
	if s.safest.time > 0 {
		return s.Deadline * s.safest.totals.Time / s.safest.time
	}
	return s.Deadline
}

// keepBest keeps the one of a front's solutions that suits a limit best, or that comes nearest to it.
func (s *solver) keepBest(ctx context.Context, front []found, limit envs.Objectives) error {
	if s.Confidence > 0 {
		was := s.safest.totals
		err := s.chooseSafest(ctx, contenders(front))
		if s.safest.totals != was {
			s.found = append(s.found, s.safest.found)
		}
		return err
	}
	if limit.Time > 0 {
		slices.Reverse(front)
	}
	for i, f := range front {
		if f.Time <= limit.Time*rounding || limit.Time == 0 && f.Cost <= limit.Cost*rounding || i == len(front)-1 {
			s.found = append(s.found, f)
			break
		}
	}
	return nil
}

// contender is a solution, and the totals that the limits apply to: its own, or those of the engine's run.
type contender struct {
	found
	totals envs.Objectives
}

func contenders(solutions []found) (all []contender) {
	for _, f := range solutions {
		all = append(all, contender{f, f.Objectives})
	}
	return all
}

// safest is the cheapest solution that meets the deadline with the confidence or, until one does, the nearest to it.
type safest struct {
	contender
	time float64 // what it meets with the confidence
	met  bool
}

// chooseSafest tries some solutions that could take the place of the safest so far, from the cheapest on.
func (s *solver) chooseSafest(ctx context.Context, all []contender) error {
	byCost := func(a, b contender) int {
		x, y := pareto.Rounded(a.totals), pareto.Rounded(b.totals)
		return cmp.Or(cmp.Compare(x.Cost, y.Cost), cmp.Compare(x.Time, y.Time))
	}
	slices.SortStableFunc(all, byCost)
	for _, c := range all {
		if c.totals.Time <= s.Deadline*rounding && (!s.safest.met || byCost(c, s.safest.contender) < 0) {
			if err := s.trySafest(ctx, c, s.Deadline); err != nil {
				return err
			}
		}
	}
	const nearest = 10
	slices.SortStableFunc(all, func(a, b contender) int { return cmp.Compare(a.totals.Time, b.totals.Time) })
	for i := 0; i < min(len(all), nearest) && !s.safest.met; i++ {
		if err := s.trySafest(ctx, all[i], s.safest.time); err != nil {
			return err
		}
	}
	return nil
}

// trySafest takes a solution for the safest if it meets a time with the confidence. A time of zero is none.
func (s *solver) trySafest(ctx context.Context, c contender, within float64) error {
	plan, err := s.plan(ctx, c.found)
	if err != nil {
		return err
	}
	trial := Trial{Noise: s.Noise, Deadline: within, Seed: s.Seed, Threads: s.Threads, Engine: s.Engine}
	safe, err := plan.safeTime(ctx, trial, s.Confidence)
	if err == nil && (within == 0 || safe <= within*rounding) {
		s.safest = safest{c, safe, max(safe, c.totals.Time) <= s.Deadline*rounding}
		s.result.Safest = &Safest{plan.Schedule, c.totals, safe, s.safest.met}
	}
	return err
}

func (s *solver) plan(ctx context.Context, f found) (*Plan, error) {
	schedule, err := s.schedule(ctx, f)
	if err != nil {
		return nil, err
	}
	return NewPlan(s.result.Workflow, schedule)
}

// Safest is what [Options.Confidence] chooses: the cheapest schedule that is on time that often or, if there is none,
// the one that comes nearest. It need not be on the front, since a faster one may have less slack.
type Safest struct {
	Schedule
	// Totals are those that the limits apply to: its own, or those of the run by [Options.Engine].
	Totals envs.Objectives
	// SafeTime is the least deadline that it meets that often, and Met says whether it meets the one that was given.
	SafeTime float64
	Met      bool
}
