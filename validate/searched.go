package validate

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
)

// SearchSuffix ends the name of a method that is followed by search, and the label of whatever search touched.
const SearchSuffix = "+search"

// Searching says how a method's solutions are improved.
type Searching struct {
	search.Improving
	// Seconds, if it is positive, sets the deadline for each instance. It covers the method and the search. A method
	// that finds a whole front must itself keep to [search.MethodShare] of it.
	Seconds float64
	// Weights are those that a method which needs a weight is run at. It is the search's own weight or else
	// [envs.Goals], if it is empty.
	Weights []envs.Goal
}

// Searched returns the method that runs another, and then searches from its solutions. If the context ends first, its
// Front returns the best so far beside the error.
func Searched(method Method, s Searching) Method {
	front := func(ctx context.Context, instance envs.Instance, rng *rand.Rand) (all []envs.Solution, err error) {
		improving := s.Improving
		if s.Seconds > 0 {
			improving.Deadline = time.Now().Add(time.Duration(s.Seconds * float64(time.Second)))
		}
		starts, err := s.starts(ctx, method, instance, rng)
		if err != nil {
			return starts, err
		}
		found, err := improving.Improve(ctx, instance, starts, rng)
		for _, f := range found {
			all = append(all, f.Solution)
		}
		return all, err
	}
	return Method{Name: method.Name + SearchSuffix, Front: front}
}

// starts runs the method: once, or at each weight from the ends inwards until its share of the time is spent.
func (s Searching) starts(ctx context.Context, method Method, instance envs.Instance, rng *rand.Rand) (all []envs.Solution, _ error) {
	if method.Front != nil {
		return method.Front(ctx, instance, rng)
	}
	weights := slices.Clone(s.Weights)
	began := time.Now()
	switch {
	case len(weights) > 0:
	case s.Goal != nil:
		weights = []envs.Goal{{Weights: s.Goal.Weights}}
	default:
		weights = envs.Goals(len(envs.Describe(instance).Objectives))
	}
	slices.SortStableFunc(weights, func(a, b envs.Goal) int {
		return cmp.Compare(b.Objective(b.Weights), a.Objective(a.Weights)) // the most uneven first
	})
	for _, weight := range weights {
		found, err := method.Solve(ctx, instance, weight, rng)
		if err != nil {
			return all, err
		}
		all = append(all, found...)
		if s.Seconds > 0 && time.Since(began).Seconds() > search.MethodShare*s.Seconds {
			break
		}
	}
	return all, nil
}
