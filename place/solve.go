package place

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/validate"
)

// solver is one instance, with checked options.
type solver struct {
	Options
	envs.Description
	instance envs.Instance
	result   Result
}

// solve builds the instance, from the settings of the run's environment or from nil, and finds its front.
func (o Options) solve(ctx context.Context, build func(trained envs.Settings) (envs.Instance, error)) (*Result, error) {
	s, err := o.newSolver(build)
	if err != nil {
		return nil, fault.Input(err)
	}
	methods, err := s.methods()
	if err != nil {
		return nil, fault.Input(err)
	}
	all, err := s.run(ctx, methods)
	if err == nil {
		s.result.Front, err = s.merge(ctx, all)
	}
	if err != nil {
		return nil, err
	}
	return &s.result, nil
}

func (o Options) newSolver(build func(envs.Settings) (envs.Instance, error)) (s *solver, err error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	var stored logs.Settings
	var trained envs.Settings
	if o.Dir != "" {
		if stored, err = logs.Folder(o.Dir).ReadSettings(); err == nil {
			trained, err = stored.Problem()
		}
		if err != nil {
			return nil, fmt.Errorf("--dir: %w", err)
		}
	}
	s = &solver{Options: o}
	if s.instance, err = build(trained); err != nil {
		return nil, err
	}
	s.Description = envs.Describe(s.instance)
	switch s.result.Devices = s.Devices; {
	case s.Timeline == nil:
		return nil, errors.New("this environment does not describe its solutions")
	case o.Dir != "" && stored.Env != s.Env:
		return nil, fmt.Errorf("--dir %s is a run of the environment %s, but this instance needs one of %s", o.Dir, stored.Env, s.Env)
	case s.TimeOnly:
		s.Weight = new(envs.Weight(1))
	}
	return s, nil
}

// found is a solution and the method that found it.
type found struct {
	envs.Solution
	method string
}

// run returns every method's solutions, or the one that is best at the weight.
func (s *solver) run(ctx context.Context, methods []validate.Method) (all []found, _ error) {
	evaluation := validate.Evaluation{Instances: []envs.Instance{s.instance}, Weights: envs.Weights(), Seed: s.Seed, Threads: s.Threads}
	if s.Weight != nil {
		evaluation.Weights = []envs.Weight{*s.Weight}
	}
	for _, method := range methods {
		start := time.Now()
		answers, err := evaluation.Evaluate(ctx, method)
		switch inapplicable := errors.Is(err, validate.ErrNotApplicable); {
		case inapplicable && s.lenient():
			continue
		case inapplicable:
			return nil, fault.Inputf("the method %s does not apply to this instance", method.Name)
		case err != nil:
			return nil, err
		}
		solutions := answers[0].Solutions()
		for _, solution := range solutions {
			all = append(all, found{solution, method.Name})
		}
		s.result.Efforts = append(s.result.Efforts, Effort{method.Name, pareto.Points(solutions), time.Since(start).Seconds()})
	}
	if s.Weight == nil {
		return all, nil
	}
	best, scale := all[0], s.instance.Scale()
	for _, f := range all {
		if s.Weight.Prefers(f.Over(scale), best.Over(scale)) {
			best = f
		}
	}
	return []found{best}, nil
}

// merge keeps the non-dominated solutions. Where several are equal, the first gets the credit.
func (s *solver) merge(ctx context.Context, all []found) (front Front, _ error) {
	points := make([]envs.Objectives, len(all))
	for i, f := range all {
		points[i] = pareto.Rounded(f.Objectives)
	}
	for _, point := range pareto.NonDominated(points) {
		f := all[slices.Index(points, point)]
		tasks, err := s.Timeline(ctx, f.Solution)
		if err != nil {
			return nil, fmt.Errorf("method %s: %w", f.method, err)
		}
		front = append(front, Schedule{Objectives: f.Objectives, Method: f.method, Tasks: tasks})
	}
	return front, nil
}
