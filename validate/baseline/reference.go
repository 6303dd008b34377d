package baseline

import (
	"context"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

// Reference returns the method whose front others are measured against when no front is given. It has no settings, so
// that measures against it can be compared between commands.
//
// Where an instance has moves of its own, it searches from the [QuickRules]' solutions with a tenth of the default
// effort. Elsewhere there may be no good rule, and moves are weak. So NSGA-II goes first, and each of the two plays as
// many episodes as a default search does. The reference of an online instance also has that of its hindsight.
func Reference() validate.Method { return validate.Method{Name: "reference", Front: reference} }

func reference(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
	const effortShare = 10
	d := envs.Describe(instance)
	if d.Online() {
		ruled, err := allRules(ctx, instance, rng)
		if err != nil {
			return nil, err
		}
		foreseen, err := reference(ctx, d.Hindsight(), rng)
		return append(ruled, foreseen...), err
	}
	improving := search.Improving{Moves: search.DefaultEffort(d).Moves, Threads: 1}
	first := AllRules()
	if d.Walker != nil || d.Renumbers {
		improving.Moves /= effortShare
	} else {
		first.Front = withEpisodes(improving.Moves).nsga2
	}
	return validate.Searched(first, validate.Searching{Improving: improving}).Front(ctx, instance, rng)
}

// withEpisodes returns the genetic search that breeds about so many solutions.
func withEpisodes(episodes int) Config {
	const leastGenerations, smallest, largest = 40, 8, 100
	population := min(max(episodes/leastGenerations, smallest), largest)
	return Config{Population: population, Generations: episodes / population}
}

// AllRules returns the method that joins the fronts of the [QuickRules].
func AllRules() validate.Method { return validate.Method{Name: "rules", Front: allRules} }

// allRules falls back on random episodes where no rule applies.
func allRules(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
	all, err := solutionsOf(ctx, QuickRules(instance), instance, goalsOf(instance))
	if all == nil && err == nil {
		return random(DefaultConfig().Draws)(ctx, instance, rng)
	}
	return all, err
}
