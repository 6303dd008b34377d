package place

import (
	"cmp"
	"context"
	"math"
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
		if err := s.chooseSafest(context.WithoutCancel(ctx), s.found); err != nil {
			return err
		}
	}
	if ctx.Err() != nil || !s.searchesAtLimits() {
		return nil
	}
	return s.searchAtLimits(ctx)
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
		err = cmp.Or(err, s.keepBest(ctx, moved, improving.Limit))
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
	switch {
	case s.Deadline == 0:
		improving.Limit.Cost = max(s.Budgets[index], math.SmallestNonzeroFloat64)
	case s.safest.time > 0:
		improving.Limit.Time = s.Deadline * s.safest.Time / s.safest.time
	default:
		improving.Limit.Time = s.Deadline
	}
	return improving
}

// keepBest keeps the one of a front's solutions that suits a limit best, or that comes nearest to it.
func (s *solver) keepBest(ctx context.Context, front []found, limit envs.Objectives) error {
	if s.Confidence > 0 {
		was := s.safest.Objectives
		err := s.chooseSafest(ctx, front)
		if s.safest.Objectives != was {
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

// safest is the cheapest solution that meets the deadline with the confidence or, until one does, the nearest to it.
type safest struct {
	found
	time float64 // what it meets with the confidence
	met  bool
}

// chooseSafest tries some solutions that could take the place of the safest so far, from the cheapest on.
func (s *solver) chooseSafest(ctx context.Context, candidates []found) error {
	byCost := func(a, b found) int {
		x, y := pareto.Rounded(a.Objectives), pareto.Rounded(b.Objectives)
		return cmp.Or(cmp.Compare(x.Cost, y.Cost), cmp.Compare(x.Time, y.Time))
	}
	for _, f := range slices.SortedStableFunc(slices.Values(candidates), byCost) {
		if f.Time <= s.Deadline*rounding && (!s.safest.met || byCost(f, s.safest.found) < 0) {
			if err := s.trySafest(ctx, f, s.Deadline); err != nil {
				return err
			}
		}
	}
	const nearest = 10
	byTime := slices.SortedStableFunc(slices.Values(candidates), func(a, b found) int { return cmp.Compare(a.Time, b.Time) })
	for i := 0; i < min(len(byTime), nearest) && !s.safest.met; i++ {
		if err := s.trySafest(ctx, byTime[i], s.safest.time); err != nil {
			return err
		}
	}
	return nil
}

// trySafest takes a solution for the safest if it meets a time with the confidence. A time of zero is none.
func (s *solver) trySafest(ctx context.Context, f found, within float64) error {
	schedule, err := s.schedule(ctx, f)
	if err != nil {
		return err
	}
	plan, err := NewPlan(s.result.Workflow, schedule)
	if err != nil {
		return err
	}
	safe, err := plan.safeTime(ctx, Trial{Noise: s.Noise, Deadline: within, Seed: s.Seed, Threads: s.Threads}, s.Confidence)
	if err == nil && (within == 0 || safe <= within*rounding) {
		s.safest = safest{f, safe, max(safe, f.Time) <= s.Deadline*rounding}
		s.result.Safest = &Safest{schedule, safe, s.safest.met}
	}
	return err
}

// Safest is what [Options.Confidence] chooses: the cheapest schedule that is on time that often or, if there is none,
// the one that comes nearest. It need not be on the front, since a faster one may have less slack.
type Safest struct {
	Schedule
	// SafeTime is the least deadline that it meets that often, and Met says whether it meets the one that was given.
	SafeTime float64
	Met      bool
}
