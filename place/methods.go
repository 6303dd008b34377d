package place

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

// lenient reports whether a method that does not apply is left out, and is no error.
func (s *solver) lenient() bool {
	return len(s.Methods) == 0 || slices.Contains(s.Methods, everyMethod)
}

// methods returns those that the options name. The policy goes last, so that it gets no credit for a schedule that a
// heuristic also finds.
func (s *solver) methods() ([]validate.Method, error) {
	methods, names := s.Search.For(s.instance), s.Methods
	if len(names) == 0 {
		names = slices.Concat(s.Heuristics, []string{policyMethod})
	}
	known := slices.Concat([]string{policyMethod}, validate.Names(methods), []string{everyMethod})
	if err := setting.Among("methods", names, known); err != nil {
		return nil, err
	}
	if slices.Contains(names, everyMethod) {
		names = known
	}
	methods = slices.DeleteFunc(methods, func(m validate.Method) bool { return !slices.Contains(names, m.Name) })
	if !slices.Contains(names, policyMethod) {
		return methods, nil
	}
	policy, err := s.policy()
	return append(methods, policy), err
}

// policy returns the method ppo, and notes its numbers of episodes.
func (s *solver) policy() (validate.Method, error) {
	policies, err := s.policies()
	if err != nil {
		return validate.Method{}, err
	}
	if s.Weight != nil {
		trained, policy := slices.Sorted(maps.Keys(policies)), cmp.Or(policies[*s.Weight], policies[envs.AnyWeight])
		if s.TimeOnly {
			policy = policies[slices.Max(trained)]
		}
		if policy == nil {
			return validate.Method{}, fmt.Errorf(
				"%s has no checkpoint for the time weight %v, only for %v; train that weight, or use --conditioned", s.Dir, *s.Weight, trained)
		}
		policies = map[envs.Weight]*validate.Policy{*s.Weight: policy}
	}
	filling := search.Filling{Greedy: s.count(s.Episodes), Sampled: s.count(s.Samples), Threads: s.Threads}
	s.result.Greedy, s.result.Sampled = max(filling.Greedy, len(policies)), filling.Sampled
	if len(policies) == 1 && policies[envs.AnyWeight] == nil {
		s.result.Greedy = 1
	}
	return validate.Filled(policyMethod, filling, validate.Players(policies)), nil
}

// count resolves [Auto] to a number of episodes that falls as the instance grows, so that the time grows only with
// the square root of its size.
func (s *solver) count(episodes int) int {
	const forOne, fewest, most = 9000, 11, 2000
	if episodes != Auto {
		return episodes
	}
	return min(max(int(forOne/math.Sqrt(max(s.Size, 1))), fewest), most)
}

func (s *solver) policies() (map[envs.Weight]*validate.Policy, error) {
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
	return map[envs.Weight]*validate.Policy{envs.AnyWeight: policy}, err
}
