package place

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// lenient reports whether a method that does not apply is left out, and is no error.
func (s *solver) lenient() bool {
	return len(s.Methods) == 0 || slices.Contains(s.Methods, everyMethod)
}

// searchesLast reports whether the methods are the default ones, and one search follows them all.
func (s *solver) searchesLast() bool {
	return len(s.Methods) == 0 && (s.Moves != 0 || s.Search.Seconds > 0)
}

// methods returns those that the options name. The policy follows the baselines, so that it gets no credit for a
// schedule that a heuristic also finds, and for the same reason those that search go last.
func (s *solver) methods() (methods []validate.Method, err error) {
	names, known := s.Methods, append([]string{policyMethod}, validate.Names(s.Search.For(s.instance))...)
	known = append(known, baseline.FrontRule, validate.FrontMethod)
	if len(names) == 0 {
		names = slices.Concat(s.Heuristics, []string{policyMethod, validate.FrontMethod})
	}
	if err := validate.CheckNames(names, known); err != nil {
		return nil, err
	}
	if slices.Contains(names, everyMethod) {
		names = slices.Concat(known, names)
	}
	if methods, err = s.named(names, "", s.searchesLast()); err != nil {
		return nil, err
	}
	searched, err := s.named(names, validate.SearchSuffix, true)
	for _, method := range searched {
		searching := validate.Searching{Improving: s.improving(method.Name + validate.SearchSuffix), Seconds: s.Search.Seconds}
		if method.Name != policyMethod {
			searching.Players = nil
		}
		methods = append(methods, validate.Searched(method, searching))
	}
	return methods, err
}

// named returns the methods whose names, with a suffix, are among some. They are brief if a search follows.
func (s *solver) named(names []string, suffix string, brief bool) ([]validate.Method, error) {
	config := &s.Search
	if brief {
		config = config.BeforeSearch()
	}
	unnamed := func(m validate.Method) bool { return !slices.Contains(names, m.Name+suffix) }
	methods := slices.DeleteFunc(config.For(s.instance), unnamed)
	if s.Episodes != Auto && s.Weight == nil {
		policies, _ := s.policies() // the rule needs none, but aims at deadlines if they do
		baseline.FillGreedy(methods, s.filling(policies, brief))
	}
	limiting := search.Decoding{Greedy: max(s.Episodes, 0), Threads: s.Threads}
	for _, budget := range s.Budgets {
		limiting.Goals = append(limiting.Goals, envs.Only(0).Within(1, budget))
	}
	if brief {
		limiting.Seconds = config.Seconds
	}
	if slices.Contains(names, baseline.FrontRule+suffix) {
		methods = append(methods, baseline.GreedyFront(limiting))
	}
	if slices.Contains(names, policyMethod+suffix) {
		policy, err := s.policy(brief)
		if err != nil {
			return nil, err
		}
		methods = append(methods, policy)
	}
	if !slices.Contains(names, validate.FrontMethod+suffix) {
		return methods, nil
	}
	front, err := s.frontPolicy(slices.Contains(s.Methods, validate.FrontMethod+suffix))
	if front != nil {
		methods = append(methods, front.Front(limiting))
	}
	return methods, err
}

// frontPolicy returns the run's front policy. Unless that is needed, it returns nil where there is none, and for one
// weight, which has a policy of its own.
func (s *solver) frontPolicy(needed bool) (*validate.Policy, error) {
	switch {
	case !needed && (s.Dir == "" || s.Weight != nil):
		return nil, nil
	case s.Dir == "":
		return nil, fmt.Errorf("%s needs --dir, the folder of a run of ppotrain pareto", validate.FrontMethod)
	}
	policy, err := validate.FrontPolicy(logs.Folder(s.Dir), s.Env, s.Shape, s.instance)
	if !needed && errors.Is(err, validate.ErrNoFrontPolicy) {
		return nil, nil
	}
	return policy, err
}

// improving returns the search that reports its progress under a name.
func (s *solver) improving(name string) search.Improving {
	improving := search.Improving{Moves: s.Moves, Goal: s.Weight, Players: s.players, Threads: s.Threads}
	if s.Progress != nil {
		improving.Progress = func(done float64, front []envs.Objectives) { s.Progress(Progress{name, done, front}) }
	}
	return improving
}

// policy returns the method ppo, and notes its players and its numbers of episodes.
func (s *solver) policy(brief bool) (validate.Method, error) {
	policies, err := s.policies()
	if err != nil {
		return validate.Method{}, err
	}
	if s.Weight != nil {
		policy, _ := policies.For(*s.Weight)
		if len(s.Objectives) == 1 {
			policy, _ = policies.For(policies.Nearest(*s.Weight))
		}
		if policy == nil {
			var trained []float64
			for _, goal := range policies.Goals() {
				trained = append(trained, goal.Weights.Time)
			}
			return validate.Method{}, fmt.Errorf(
				"%s has no checkpoint for the time weight %v, only for %v; train that weight, or use --conditioned",
				s.Dir, s.Weight.Weights.Time, trained)
		}
		policies = validate.PolicySet{envs.At(*s.Weight): policy}
	}
	filling := s.filling(policies, brief)
	if s.players == nil { // ppo's own counts are the ones to report, if ppo+search runs too
		s.result.Greedy, s.result.Sampled = max(filling.Greedy, len(policies)), filling.Sampled
	}
	if len(policies) == 1 && policies[envs.Conditioned] == nil {
		s.result.Greedy = 1
	}
	s.players = validate.Players(policies)
	return validate.Decoded(policyMethod, filling, s.players), nil
}

func (s *solver) filling(policies validate.PolicySet, brief bool) search.Decoding {
	filling := search.Decoding{Greedy: s.count(s.Episodes, brief), Sampled: s.count(s.Samples, brief), Threads: s.Threads}
	if filling.Aimed = validate.Aims(policies); brief {
		filling.Seconds = s.Search.BeforeSearch().Seconds
	}
	return filling
}

// count resolves [Auto] to a number of episodes that falls as the instance grows, so that the time grows only with
// the square root of its size. Far fewer come before a search.
func (s *solver) count(episodes int, brief bool) int {
	const forOne, fewest, most = 9000, 11, 2000
	if episodes != Auto {
		return episodes
	}
	if brief {
		return search.DefaultEffort(s.Description).Episodes
	}
	return min(max(int(forOne/math.Sqrt(max(s.Size, 1))), fewest), most)
}

func (s *solver) policies() (validate.PolicySet, error) {
	if s.Dir != "" {
		return validate.Policies(logs.Folder(s.Dir), s.Env, s.Shape)
	}
	if s.Builtin == "" {
		return nil, fmt.Errorf("a %s instance needs --dir, the folder of a run of ppotrain pareto, or --methods %s",
			s.Env, strings.Join(s.Heuristics, ","))
	}
	checkpoint, err := models.Builtin(s.Builtin)
	if err != nil {
		return nil, err
	}
	policy, err := validate.PolicyOf(checkpoint, s.Env, s.Shape)
	return validate.PolicySet{envs.Conditioned: policy}, err
}
