package baseline

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

// evenGoal starts the episodes of methods that look at no weight.
func evenGoal(instance envs.Instance) envs.Goal {
	return envs.Even(len(envs.Describe(instance).Objectives))
}

// goalsOf returns the weights at which rules are run on an instance.
func goalsOf(instance envs.Instance) []envs.Goal {
	return envs.Goals(len(envs.Describe(instance).Objectives))
}

func follow(ctx context.Context, instance envs.Instance, rule envs.Rule) (envs.Solution, error) {
	return envs.Play(ctx, rule.Chooser(), envs.Game{Instance: instance, Goal: evenGoal(instance)})
}

func random(draws int) frontFunc {
	return func(ctx context.Context, instance envs.Instance, rng *rand.Rand) (all []envs.Solution, err error) {
		game := envs.Game{Instance: instance, Goal: evenGoal(instance), Rand: rng}
		if featureless := envs.Describe(instance).Featureless; featureless != nil {
			game.Instance = featureless(nil)
		}
		for range draws {
			solution, err := envs.Play(ctx, envs.Chance(), game)
			if err != nil {
				return all, err
			}
			all = append(all, solution)
		}
		return all, nil
	}
}

// PlayGreedily plays the rule of every environment whose episodes are [envs.Estimator]s.
func PlayGreedily(ctx context.Context, game envs.Game) (envs.Solution, error) {
	solution, err := envs.Rule(envs.Greedy).Play(ctx, game)
	if errors.Is(err, envs.ErrNotApplicable) {
		err = envs.ErrNotApplicable // at no step in particular
	}
	return solution, err
}

var greedy = envs.NamedRule{Name: "greedy", Play: PlayGreedily}

// rulesOf returns an instance's own rules, and then greedy unless it has a rule of that name.
func rulesOf(instance envs.Instance) []envs.NamedRule {
	rules := envs.Describe(instance).Rules
	if slices.ContainsFunc(rules, func(r envs.NamedRule) bool { return r.Name == greedy.Name }) {
		return rules
	}
	return append(slices.Clip(rules), greedy)
}

// Rules returns the deterministic methods of an instance, which take about as long as a few episodes. On any other
// instance, each follows that one's rule of the same name. The instance may be nil.
func Rules(instance envs.Instance) []validate.Method { return methodsOf(rulesOf(instance)) }

func methodsOf(rules []envs.NamedRule) (methods []validate.Method) {
	for _, rule := range rules {
		method := validate.Method{Name: rule.Name}
		if rule.Play != nil {
			method.Solve = namedRule(rule.Name).solve
		} else {
			method.Front = namedRule(rule.Name).front
		}
		methods = append(methods, method)
	}
	return methods
}

// QuickRules returns those of the [Rules] that are not slow.
func QuickRules(instance envs.Instance) []validate.Method {
	return methodsOf(slices.DeleteFunc(slices.Clone(rulesOf(instance)), func(r envs.NamedRule) bool { return r.Slow }))
}

// solutionsOf runs those of some rules that apply, at some goals.
func solutionsOf(ctx context.Context, rules []validate.Method, instance envs.Instance, goals []envs.Goal) (all []envs.Solution, _ error) {
	one := validate.Evaluation{Instances: []envs.Instance{instance}, Weights: goals, Threads: 1}
	for _, rule := range rules {
		answers, err := one.Evaluate(ctx, rule)
		switch {
		case err == nil:
			all = append(all, answers[0].Solutions()...)
		case !errors.Is(err, envs.ErrNotApplicable):
			return nil, err
		}
	}
	return all, nil
}

// namedRule is a rule that each instance has in its own way.
type namedRule string

func (name namedRule) of(instance envs.Instance) envs.NamedRule {
	for _, rule := range rulesOf(instance) {
		if rule.Name == string(name) {
			return rule
		}
	}
	return envs.NamedRule{}
}

func (name namedRule) front(ctx context.Context, instance envs.Instance, _ *rand.Rand) ([]envs.Solution, error) {
	rule := name.of(instance)
	if rule.Front == nil {
		return nil, envs.ErrNotApplicable
	}
	return rule.Front(ctx)
}

func (name namedRule) solve(ctx context.Context, instance envs.Instance, goal envs.Goal, _ *rand.Rand) ([]envs.Solution, error) {
	rule := name.of(instance)
	if rule.Play == nil {
		return nil, envs.ErrNotApplicable
	}
	solution, err := rule.Play(ctx, envs.Game{Instance: instance, Goal: goal})
	if err != nil {
		return nil, err
	}
	return []envs.Solution{solution}, nil
}

// Decoded returns the method in which a rule that is told the goal decodes its front as a policy does. A rule draws no
// samples, so it gets as many more greedy episodes. It keeps its solutions at the usual weights besides, since a few
// episodes that are aimed at limits can do worse than those.
func Decoded(name string, decoding search.Decoding) validate.Method {
	decoding.Greedy += decoding.Sampled
	decoding.Sampled = 0
	front := func(ctx context.Context, instance envs.Instance, rng *rand.Rand) (plain []envs.Solution, _ error) {
		for _, goal := range goalsOf(instance) {
			found, err := namedRule(name).solve(ctx, instance, goal, rng)
			if err != nil {
				return plain, err
			}
			plain = append(plain, found...)
		}
		players := search.Players{envs.Conditioned: namedRule(name).of(instance).Play}
		decoded, err := decoding.Front(ctx, instance, players, rng)
		return append(decoded, plain...), err
	}
	return validate.Method{Name: name, Front: front}
}

// IsToldTheGoal reports whether an instance has a rule of some name that can be [Decoded].
func IsToldTheGoal(instance envs.Instance, name string) bool {
	return namedRule(name).of(instance).Play != nil
}
