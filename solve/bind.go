package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// Evaluate runs a method on an evaluation's instances, at its weights, with its seed.
func (r *Request) Evaluate(ctx context.Context, method Method, e validate.Evaluation) ([]validate.Answer, error) {
	bound, err := r.Bind(method, e)
	if err != nil {
		return nil, err
	}
	return e.Evaluate(ctx, bound)
}

// Bind returns the functions that carry a method out on instances like an evaluation's, and reads any policy that it needs.
func (r *Request) Bind(method Method, e validate.Evaluation) (validate.Method, error) {
	settings, err := r.fitted(e.Instances[0])
	if err != nil {
		return validate.Method{}, err
	}
	fitted := *r
	fitted.Settings = settings
	b := binder{Request: &fitted, instance: e.Instances[0], beforeSearch: method.Search}
	return b.bind(method, e.Weights)
}

// binder puts methods together.
type binder struct {
	*Request
	instance envs.Instance
	// beforeSearch makes a method play fewer episodes, and keep to its share of the time, since search refines its
	// solutions anyway.
	beforeSearch bool
}

func (b binder) bind(method Method, weights []envs.Goal) (validate.Method, error) {
	if method.Search && envs.Describe(b.instance).Online() {
		return validate.Method{}, reworded{fmt.Errorf("--methods has %q, but %w", method, errHindsight), envs.ErrNotApplicable}
	}
	plain, err := b.plain(method.Name)
	if err != nil || !method.Search {
		return plain, err
	}
	searching := validate.Searching{
		Improving: b.improving(method.String(), method.Name == Policy), Seconds: b.Search.Seconds, Weights: weights,
	}
	return validate.Searched(plain, searching), nil
}

func (b binder) plain(name string) (validate.Method, error) {
	switch name {
	case Policy:
		return b.policy()
	case FrontPolicy:
		policy, err := b.policies().Front()
		players := validate.Players(validate.PolicySet{envs.Front: policy})
		return validate.Decoded(name, b.underLimits(), players), err
	case Reference:
		return baseline.Reference(), nil
	case AllRules:
		return baseline.AllRules(), nil
	case FrontRule:
		return validate.Decoded(name, b.underLimits(), search.Players{envs.Front: baseline.PlayGreedily}), nil
	}
	methods := b.baselines().For(b.instance)
	index := slices.IndexFunc(methods, func(m validate.Method) bool { return m.Name == name })
	if index < 0 {
		return validate.Method{}, fmt.Errorf("method %s: %w", name, envs.ErrNotApplicable)
	}
	if b.Episodes > 0 && !b.weighted() && baseline.IsToldTheGoal(b.instance, name) {
		return baseline.Decoded(name, b.decoding()), nil
	}
	return methods[index], nil
}

func (b binder) baselines() *baseline.Config {
	if b.beforeSearch {
		return b.Search.BeforeSearch()
	}
	return &b.Search
}

func (b binder) policy() (validate.Method, error) {
	policies, err := b.playing()
	if err != nil {
		return validate.Method{}, err
	}
	if b.Episodes == 0 {
		return validate.PPO(policies, b.count(b.Samples)), nil
	}
	return validate.Decoded(Policy, b.decoding(), validate.Players(policies)), nil
}

// playing returns the weighted policies, or only the one for the request's weights.
func (r *Request) playing() (validate.PolicySet, error) {
	policies, err := r.policies().Weighted()
	if err != nil || !r.weighted() {
		return policies, err
	}
	weights := envs.Goal{Weights: r.Goal.Weights}
	policy, found := policies.For(weights)
	if found {
		return validate.PolicySet{envs.At(weights): policy}, nil
	}
	var trained []float64
	for _, goal := range policies.Goals() {
		trained = append(trained, goal.Weights.Time)
	}
	return nil, fmt.Errorf("%s has no checkpoint for the time weight %v, only for %v; train that weight, or use --conditioned",
		r.Policies.Source, weights.Weights.Time, trained)
}

// decoding is how a weighted policy, or a rule in its place, spends its episodes.
func (b binder) decoding() search.Decoding {
	d := search.Decoding{
		Greedy: b.count(b.Episodes), Sampled: b.count(b.Samples), Threads: b.Threads, Seconds: b.seconds(),
		Aimed: b.policies().Aims(),
	}
	if b.Episodes == Auto {
		policies, _ := b.policies().Weighted() // without any, no method has this decoding
		d.Greedy = max(d.Greedy, len(policies))
	}
	return d
}

// underLimits is how a front policy, or the rule in its place, spends its episodes.
func (b binder) underLimits() search.Decoding {
	d := search.Decoding{Greedy: max(b.Episodes, 0), Threads: b.Threads, Seconds: b.seconds()}
	if b.Goal.Limited() {
		objectives := len(envs.Describe(b.instance).Objectives)
		d.Goals = []envs.Goal{Completed(b.Goal, objectives)}
	}
	return d
}

func (b binder) seconds() float64 {
	if b.beforeSearch {
		return b.baselines().Seconds
	}
	return 0
}

// count resolves [Auto] to a number of episodes that falls as the instance grows, so that the time grows only with
// the square root of its size.
func (b binder) count(episodes int) int {
	const forOne, fewest, most = 9000, 11, 2000
	if episodes != Auto {
		return episodes
	}
	d := envs.Describe(b.instance)
	if b.beforeSearch {
		return search.DefaultEffort(d).Episodes
	}
	return min(max(int(forOne/math.Sqrt(max(d.Size, 1))), fewest), most)
}

// improving returns the search that reports its progress under a name. A policy may help it to finish episodes.
func (b binder) improving(name string, withPolicy bool) search.Improving {
	improving := search.Improving{Moves: b.Moves, Threads: b.Threads}
	if b.weighted() {
		improving.Goal = &b.Goal
	}
	if withPolicy {
		policies, _ := b.playing() // the policy's own method reports any fault
		improving.Players = validate.Players(policies)
	}
	if b.Progress != nil {
		objectives := envs.Describe(b.instance).Objectives
		improving.Progress = func(done float64, front []envs.Objectives) { b.Progress(Progress{name, objectives, done, front}) }
	}
	return improving
}
