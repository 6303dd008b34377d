package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo/sweep"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

func (s *source) solve(ctx context.Context, sub subject) (*Result, error) {
	if s.Dir != "" && s.env != sub.env {
		return nil, fault.Inputf("--dir %s is a run of the environment %s, but this instance needs one of %s", s.Dir, s.env, sub.env)
	}
	names, lenient := s.Methods, len(s.Methods) == 0 || slices.Contains(s.Methods, everyMethod)
	if len(names) == 0 {
		names = slices.Concat(sub.rules, []string{policyMethod})
	} else if lenient {
		names = append(baseline.Names(), policyMethod)
	}
	// The policy goes last, so that it gets no credit for a schedule that a heuristic also finds.
	methods := slices.DeleteFunc(slices.Clone(s.baselines), func(m validate.Method) bool { return !slices.Contains(names, m.Name) })
	result := &Result{Devices: sub.devices}
	if slices.Contains(names, policyMethod) {
		policy, err := s.policy(&sub, result)
		if err != nil {
			return nil, fault.Input(err)
		}
		methods = append(methods, policy)
	}

	evaluation := validate.Evaluation{Instances: []envs.Instance{sub.instance}, Weights: sweep.Weights(), Seed: s.Seed, Threads: s.Threads}
	if sub.shop {
		evaluation.Weights = []envs.Weight{1}
	} else if s.Weight != nil {
		evaluation.Weights = []envs.Weight{*s.Weight}
	}
	var all []found
	for _, method := range methods {
		start := time.Now()
		answers, err := evaluation.Evaluate(ctx, method)
		if errors.Is(err, validate.ErrNotApplicable) {
			if lenient {
				continue
			}
			return nil, fault.Inputf("the method %s does not apply to this instance", method.Name)
		}
		if err != nil {
			return nil, err
		}
		effort := Effort{Method: method.Name, Seconds: time.Since(start).Seconds()}
		for _, solution := range answers[0].Solutions() {
			all, effort.Points = append(all, found{solution, method.Name}), append(effort.Points, validate.Rounded(solution.Objectives))
		}
		effort.Points = validate.NonDominated(effort.Points)
		result.Efforts = append(result.Efforts, effort)
	}
	if len(evaluation.Weights) == 1 {
		best, scale := all[0], sub.instance.Scale()
		for _, f := range all {
			if evaluation.Weights[0].Prefers(f.Over(scale), best.Over(scale)) {
				best = f
			}
		}
		all = []found{best}
	}
	var err error
	result.Front, err = sub.merge(all)
	return result, err
}

// policy returns the method ppo, and notes its numbers of episodes.
func (s *source) policy(sub *subject, result *Result) (validate.Method, error) {
	policies, err := s.policies(sub)
	if err != nil {
		return validate.Method{}, err
	}
	if sub.shop { // only time counts, so one weight will do
		fastest := envs.AnyWeight
		for weight := range policies {
			fastest = max(fastest, weight)
		}
		policies = map[envs.Weight]*validate.Policy{1: policies[fastest]}
	}
	if s.Weight != nil && !sub.shop {
		policy := cmp.Or(policies[*s.Weight], policies[envs.AnyWeight])
		if policy == nil {
			return validate.Method{}, fmt.Errorf("%s has no checkpoint for the time weight %v, only for %v; train that weight, or use --conditioned",
				s.Dir, *s.Weight, slices.Sorted(maps.Keys(policies)))
		}
		policies = map[envs.Weight]*validate.Policy{*s.Weight: policy}
	}
	tracing := validate.Tracing{Greedy: s.Episodes, Sampled: s.Samples, Threads: s.Threads}
	for _, count := range []*int{&tracing.Greedy, &tracing.Sampled} {
		if *count == Auto {
			*count = sub.episodes()
		}
	}
	result.Greedy, result.Sampled = max(tracing.Greedy, len(policies)), tracing.Sampled
	if len(policies) == 1 && policies[envs.AnyWeight] == nil {
		result.Greedy = 1
	}
	return tracing.Method(policies), nil
}

func (s *source) policies(sub *subject) (map[envs.Weight]*validate.Policy, error) {
	if s.Dir != "" {
		problem, err := s.trained.Problem()
		if err != nil {
			return nil, fmt.Errorf("--dir %s: %w", s.Dir, err)
		}
		return sweep.Policies(logs.Folder(s.Dir), s.env, problem.Shape())
	}
	if sub.env != workflow.Name {
		return nil, fmt.Errorf("a %s instance needs --dir, the folder of a run of ppotrain pareto, or --methods %s", sub.env, strings.Join(sub.rules, ","))
	}
	checkpoint, err := models.Builtin(map[bool]string{true: "jobshop", false: "workflow"}[sub.shop])
	if err != nil {
		return nil, err
	}
	problem, _ := workflow.DefaultSettings().Problem() // the defaults are valid
	policy, err := sweep.PolicyOf(checkpoint, workflow.Name, problem.Shape())
	return map[envs.Weight]*validate.Policy{envs.AnyWeight: policy}, err
}
