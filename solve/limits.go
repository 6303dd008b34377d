package solve

import (
	"cmp"
	"context"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/search"
)

// limitSearch names the effort of the search that aims at a goal's limits.
const limitSearch = "limit search"

// limitShare is the part of a search's seconds that goes to the limits. Moves are not shared, but added: the front
// then holds all that it would without limits, so that any of its figures can be given as one.
const limitShare = 1.0 / 3

// searchesAtLimits reports whether there is a limit, and a search that it can steer.
func (s *Solver) searchesAtLimits() bool {
	searches := s.sharesSearch() || slices.ContainsFunc(s.Methods, func(m Method) bool { return m.Search })
	return s.Goal.Limited() && searches
}

// improveAtLimits adds the best solution that one more search finds within the limits, or else the nearest to them.
func improveAtLimits(ctx context.Context, s *Solver) error {
	goal := Completed(s.Goal, s.objectives)
	aim := goal
	if !s.hasWeights() {
		aim = withStrictLimits(goal)
	}
	return s.SearchAtLimits(ctx, 1, func() envs.Goal { return aim }, func(front []Solution) error {
		if len(front) > 0 {
			points := roundedPoints(front)
			best := search.Best(points, goal, s.Instance.Scale())
			s.Found = append(s.Found, front[slices.Index(points, best)])
		}
		return nil
	})
}

// SearchAtLimits runs some searches in turn, if a search can be steered by the limits and ctx has not ended. Each aims at what
// goal then returns, and hands its new solutions to keep, which adds any that it wants to Found.
func (s *Solver) SearchAtLimits(
	ctx context.Context, searches int, goal func() envs.Goal, keep func([]Solution) error,
) (err error) {
	starts := slices.DeleteFunc(slices.Clone(s.Found), func(f Solution) bool { return !s.sharesSearch() && !f.Method.Search })
	if ctx.Err() != nil || !s.searchesAtLimits() || len(starts) == 0 {
		return nil //nolint:nilerr // an interrupted command still reports what was found
	}
	improving := s.binder(true).improving(limitSearch, len(s.Methods) == 0 || s.Methods.Has(Policy))
	if improving.Moves == Auto {
		improving.Moves = search.DefaultEffort(envs.Describe(s.Instance)).Moves
	}
	improving.Moves /= 2 * searches
	start := s.begin(limitSearch)
	before := len(s.Found)
	for i := 0; i < searches && err == nil; i++ {
		improving.Goal = new(goal())
		if s.limitSeconds > 0 {
			improving.Deadline = after(start, s.limitSeconds*float64(i+1)/float64(searches))
		}
		front, interrupted := improving.Improve(ctx, s.Instance, uncredited(starts), parallel.EvaluationStream.Rand(s.Seed, i, -3))
		found := moved(front, starts)
		starts = append(starts, found...)
		err = cmp.Or(interrupted, keep(found))
	}
	s.end(limitSearch, start, uncredited(s.Found[before:]))
	return err
}

// withStrictLimits drops the limits of the objectives that have a weight, since a search makes those least anyway.
func withStrictLimits(goal envs.Goal) envs.Goal {
	for i, weight := range goal.Weights.Array() {
		if weight > 0 {
			goal.Limits.Set(i, 0)
		}
	}
	return goal
}
