package solve

import (
	"context"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/search"
)

// SharedSearch names the effort of the default search, which starts from several methods' solutions.
const SharedSearch = "search"

// sharesSearch reports whether the methods are the default ones, and one search follows them all.
func (s *Solver) sharesSearch() bool {
	return len(s.Methods) == 0 && (s.Moves != 0 || s.Search.Seconds > 0)
}

// searchFromAll searches from all that the methods have found since they began.
func (s *Solver) searchFromAll(ctx context.Context, began time.Time) error {
	improving := s.binder(true).improving(SharedSearch, true)
	if s.Search.Seconds > 0 {
		improving.Deadline = after(began, s.Search.Seconds)
	}
	start := s.begin(SharedSearch)
	front, err := improving.Improve(ctx, s.Instance, uncredited(s.Found), parallel.EvaluationStream.Rand(s.Seed, 0, -2))
	s.Found = append(s.Found, moved(front, s.Found)...)
	var solutions []envs.Solution
	for _, f := range front {
		solutions = append(solutions, f.Solution)
	}
	s.end(SharedSearch, start, solutions)
	return err
}

// moved returns the new solutions of a search, each credited to the method of the start that it descends from.
func moved(front []search.Found, starts []Solution) (solutions []Solution) {
	for _, f := range front {
		if f.Moved {
			solutions = append(solutions, Solution{f.Solution, Method{Name: starts[f.From].Method.Name, Search: true}})
		}
	}
	return solutions
}

func uncredited(solutions []Solution) (plain []envs.Solution) {
	for _, s := range solutions {
		plain = append(plain, s.Solution)
	}
	return plain
}

func after(start time.Time, seconds float64) time.Time {
	return start.Add(time.Duration(seconds * float64(time.Second)))
}
