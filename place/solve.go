package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

// solver is one instance, with checked options.
type solver struct {
	Options
	envs.Description
	instance envs.Instance
	players  search.Players // the policy's, if it runs
	found    []found
	result   Result

	limitSeconds float64 // the part of Search.Seconds that was set aside for the limits
	safest       safest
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
	began := time.Now()
	if err = s.run(ctx, methods); err == nil && s.searchesLast() {
		err = s.searchLast(ctx, began)
	}
	if err != nil && (ctx.Err() == nil || len(s.found) == 0) {
		return nil, err
	}
	limitErr := s.meetLimits(ctx)
	if limitErr != nil && ctx.Err() == nil {
		return nil, limitErr
	}
	if err := s.merge(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	if err != nil || limitErr != nil {
		return &s.result, ctx.Err()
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
	s.result.Objectives = s.Objectives
	s.result.Workflow, _ = s.instance.(*workflow.Instance)
	switch s.result.Devices = s.Devices; {
	case s.Noise > 0 && s.result.Workflow == nil:
		return nil, errors.New("--noise applies only to a workflow or a job shop")
	case s.Engine != nil && (s.result.Workflow == nil || len(s.Objectives) == 1):
		return nil, errors.New("--by-engine applies only to a workflow")
	case s.Timeline == nil:
		return nil, errors.New("this environment does not describe its solutions")
	case o.Dir != "" && stored.Env != s.Env:
		return nil, fmt.Errorf("--dir %s is a run of the environment %s, but this instance needs one of %s", o.Dir, stored.Env, s.Env)
	case len(s.Objectives) == 1:
		s.Weight = new(envs.TimeWeight(1))
	}
	if s.searchesAtLimits() {
		s.limitSeconds = limitShare * s.Search.Seconds
		s.Search.Seconds -= s.limitSeconds
	}
	return s, nil
}

// found is a solution and the method that found it.
type found struct {
	envs.Solution
	method string
}

// run runs each method in turn.
func (s *solver) run(ctx context.Context, methods []validate.Method) error {
	for _, method := range methods {
		start := s.begin(method.Name)
		solutions, err := s.evaluate(ctx, method)
		switch inapplicable := errors.Is(err, envs.ErrNotApplicable); {
		case inapplicable && s.lenient():
			continue
		case inapplicable:
			return fault.Inputf("the method %s does not apply to this instance", method.Name)
		}
		for _, solution := range solutions {
			s.found = append(s.found, found{solution, method.Name})
		}
		if s.end(method.Name, start, solutions); err != nil {
			return err
		}
	}
	return nil
}

func (s *solver) begin(method string) time.Time {
	if s.Progress != nil {
		s.Progress(Progress{Method: method})
	}
	return time.Now()
}

func (s *solver) end(method string, start time.Time, solutions []envs.Solution) {
	if len(solutions) > 0 {
		s.result.Efforts = append(s.result.Efforts, Effort{method, pareto.Points(solutions), time.Since(start).Seconds()})
	}
}

// evaluate returns a method's solutions. Beside an error it returns those that the method had by then.
func (s *solver) evaluate(ctx context.Context, method validate.Method) (sofar []envs.Solution, _ error) {
	var mu sync.Mutex
	keep := func(solutions []envs.Solution, err error) ([]envs.Solution, error) {
		mu.Lock()
		defer mu.Unlock()
		sofar = append(sofar, solutions...)
		return solutions, err
	}
	kept := validate.Method{Name: method.Name}
	if method.Front != nil {
		kept.Front = func(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
			return keep(method.Front(ctx, instance, rng))
		}
	} else {
		kept.Solve = func(ctx context.Context, instance envs.Instance, w envs.Goal, rng *rand.Rand) ([]envs.Solution, error) {
			return keep(method.Solve(ctx, instance, w, rng))
		}
	}
	evaluation := validate.Evaluation{Instances: []envs.Instance{s.instance}, Weights: envs.Goals(len(s.Objectives)), Seed: s.Seed, Threads: s.Threads}
	if s.Weight != nil {
		evaluation.Weights = []envs.Goal{*s.Weight}
	}
	answers, err := evaluation.Evaluate(ctx, kept)
	if err != nil {
		return sofar, err
	}
	return answers[0].Solutions(), nil
}

// searchLast searches from all that the methods found since they began, and credits each new solution to the method
// that it descends from.
func (s *solver) searchLast(ctx context.Context, began time.Time) error {
	improving, start := s.improving(SharedSearch), s.begin(SharedSearch)
	if s.Search.Seconds > 0 {
		improving.Deadline = began.Add(time.Duration(s.Search.Seconds * float64(time.Second)))
	}
	var starts, solutions []envs.Solution
	for _, f := range s.found {
		starts = append(starts, f.Solution)
	}
	front, err := improving.Improve(ctx, s.instance, starts, parallel.EvaluationStream.Rand(s.Seed, 0, -2))
	for _, f := range front {
		if solutions = append(solutions, f.Solution); f.Moved {
			s.found = append(s.found, found{f.Solution, s.found[f.From].method + validate.SearchSuffix})
		}
	}
	s.end(SharedSearch, start, solutions)
	return err
}

// merge keeps the non-dominated solutions, or the best at the weight. Where several are equal, the first gets the credit.
func (s *solver) merge(ctx context.Context) error {
	points := make([]envs.Objectives, len(s.found))
	for i, f := range s.found {
		points[i] = pareto.Rounded(f.Objectives)
	}
	kept := pareto.NonDominated(points)
	if s.Weight != nil {
		kept = []envs.Objectives{s.best(kept)}
	}
	for _, point := range kept {
		schedule, err := s.schedule(ctx, s.found[slices.Index(points, point)])
		if err != nil {
			return err
		}
		s.result.Front = append(s.result.Front, schedule)
	}
	return nil
}

func (s *solver) schedule(ctx context.Context, f found) (Schedule, error) {
	tasks, err := s.Timeline(ctx, f.Solution)
	if err != nil {
		return Schedule{}, fmt.Errorf("method %s: %w", f.method, err)
	}
	return Schedule{Objectives: f.Objectives, Method: f.method, Tasks: tasks}, nil
}

// best returns the point of a front that the weight chooses.
func (s *solver) best(points []envs.Objectives) envs.Objectives {
	front, scale := make(Front, len(points)), s.instance.Scale()
	for i, point := range points {
		front[i].Objectives = point
	}
	switch *s.Weight {
	case envs.Only(0):
		return front.Fastest().Objectives
	case envs.Only(1):
		return front.Cheapest().Objectives
	}
	return slices.MinFunc(points, func(a, b envs.Objectives) int {
		return cmp.Compare(s.Weight.Objective(a.Over(scale)), s.Weight.Objective(b.Over(scale)))
	})
}
