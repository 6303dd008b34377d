package baseline

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

// Reference returns the method whose front others are measured against when no front is given. It follows the
// [Rules], and searches from their solutions with a tenth of the default effort. It has no settings, so that measures
// against it can be compared between commands.
func Reference() validate.Method { return validate.Method{Name: "reference", Front: reference} }

func reference(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
	const effortShare = 10
	improving := search.Improving{Moves: search.DefaultEffort(envs.Describe(instance)).Moves / effortShare, Threads: 1}
	rules := validate.Method{Front: allRules}
	return validate.Searched(rules, validate.Searching{Improving: improving}).Front(ctx, instance, rng)
}

// AllRules returns the method that joins the fronts of the [QuickRules].
func AllRules() validate.Method { return validate.Method{Name: "rules", Front: allRules} }

// allRules falls back on random episodes where no rule applies.
func allRules(ctx context.Context, instance envs.Instance, rng *rand.Rand) (all []envs.Solution, _ error) {
	one := validate.Evaluation{Instances: []envs.Instance{instance}, Weights: goalsOf(instance), Threads: 1}
	for _, rule := range QuickRules(instance) {
		switch answers, err := one.Evaluate(ctx, rule); {
		case err == nil:
			all = append(all, answers[0].Solutions()...)
		case !errors.Is(err, envs.ErrNotApplicable):
			return nil, err
		}
	}
	if all == nil {
		return random(DefaultConfig().Draws)(ctx, instance, rng)
	}
	return all, nil
}
