package solve

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/validate"
)

// Result is a front, and how it was found.
type Result struct {
	// Front holds the non-dominated solutions in lexical order, or only the best if the goal has weights.
	Front []Solution
	// Covered is the front as it was before the search at the limits, and so as it would be without them.
	Covered []Solution
	// Efforts has an entry for each method that ran.
	Efforts []Effort
	// Greedy and Sampled count the policy's episodes.
	Greedy, Sampled int
}

// Solution is a solution and the method that has the credit for it.
type Solution struct {
	envs.Solution
	Method Method
}

// Effort is what one method found on its own.
type Effort struct {
	Method  string
	Points  []envs.Objectives // its own front
	Seconds float64
}

// Solver is a [Run] in progress.
type Solver struct {
	Request
	Instance envs.Instance
	// Found holds all that the methods have found. Of equal solutions, the first gets the credit.
	Found []Solution

	limitSeconds float64 // the part of the request's seconds that was set aside for the limits
	objectives   int
	result       Result
}

// Run solves one instance. If ctx ends once there is a solution, it returns the best so far beside the context's error.
func Run(ctx context.Context, instance envs.Instance, request Request) (*Result, error) {
	s, err := newSolver(instance, request)
	if err != nil {
		return nil, fault.Input(err)
	}
	err = s.coverFront(ctx)
	if err != nil && (ctx.Err() == nil || len(s.Found) == 0) {
		return nil, err
	}
	s.result.Covered = s.front()
	limitErr := s.AtLimits(ctx, s)
	if limitErr != nil && ctx.Err() == nil {
		return nil, limitErr
	}
	s.result.Front = s.front()
	if err != nil || limitErr != nil {
		return &s.result, ctx.Err()
	}
	return &s.result, nil
}

func newSolver(instance envs.Instance, request Request) (*Solver, error) {
	settings, err := request.fitted(instance)
	if err != nil {
		return nil, err
	}
	request.Settings = settings
	s := &Solver{Request: request, Instance: instance, objectives: len(envs.Describe(instance).Objectives)}
	if s.objectives == 1 {
		s.Goal = envs.Only(0) // a limit cannot change which solution is best
		s.Policies = nearest(s.policies(), envs.Only(0))
	}
	if s.AtLimits == nil {
		s.AtLimits = improveAtLimits
	}
	if s.searchesAtLimits() {
		s.limitSeconds = limitShare * s.Search.Seconds
		s.Search.Seconds -= s.limitSeconds
	}
	return s, s.Validate()
}

// nearest returns the policies in which the one that is nearest to a goal serves it. With one objective, a checkpoint's
// weight means nothing.
func nearest(policies *Policies, goal envs.Goal) *Policies {
	narrowed := *policies
	narrowed.Weighted = func() (validate.PolicySet, error) {
		all, err := policies.Weighted()
		if err != nil {
			return nil, err
		}
		policy, _ := all.For(all.Nearest(goal))
		return validate.PolicySet{envs.At(goal): policy}, nil
	}
	return &narrowed
}

// optional reports whether a method was not asked for by name, and so is left out if it does not apply.
func (s *Solver) optional(method Method) bool { return !slices.Contains(s.Methods, method) }

func (s *Solver) binder(beforeSearch bool) binder {
	return binder{Request: &s.Request, instance: s.Instance, beforeSearch: beforeSearch}
}

// step is a method that is ready to run.
type step struct {
	Method
	bound validate.Method
}

// coverFront runs each method in turn, and then any shared search.
func (s *Solver) coverFront(ctx context.Context) error {
	steps, err := s.steps()
	if err != nil {
		return fault.Input(err)
	}
	began := time.Now()
	for _, step := range steps {
		if err := s.take(ctx, step); err != nil {
			return err
		}
	}
	if len(s.Found) == 0 {
		return fault.Inputf("none of the methods applies to this instance")
	}
	if !s.sharesSearch() {
		return nil
	}
	return s.searchFromAll(ctx, began)
}

// steps binds all the methods before any runs, so that a fault in the request shows at once.
func (s *Solver) steps() (steps []step, _ error) {
	methods, err := s.ordered()
	if err != nil {
		return nil, err
	}
	for _, method := range methods {
		b := s.binder(method.Search || s.sharesSearch())
		bound, err := b.bind(method, s.weights())
		if errors.Is(err, ErrNoPolicy) && s.optional(method) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if method.Name == Policy && s.result.Greedy == 0 {
			s.countEpisodes(b)
		}
		steps = append(steps, step{method, bound})
	}
	return steps, nil
}

// ordered returns the methods in the order in which they run. The policies follow the baselines, so that they get no
// credit for a solution that a heuristic also finds, and for the same reason those that search go last.
func (s *Solver) ordered() (Methods, error) {
	asked := s.Methods
	if len(asked) == 0 {
		asked = Heuristics(s.Instance).With(Method{Name: Policy}, Method{Name: FrontPolicy})
	}
	methods, err := asked.For(s.Instance)
	if err != nil {
		return nil, err
	}
	methods = slices.DeleteFunc(methods, func(m Method) bool { // one weight has a policy of its own
		return m.Name == FrontPolicy && s.weighted() && s.optional(m)
	})
	known := Known(s.Instance)
	rank := func(m Method) int {
		rank := slices.Index(known, Method{Name: m.Name})
		if m.Learnt() {
			rank += len(known)
		}
		if m.Search {
			rank += 2 * len(known)
		}
		return rank
	}
	slices.SortFunc(methods, func(a, b Method) int { return cmp.Compare(rank(a), rank(b)) })
	return methods, nil
}

// weights returns those at which a method that needs one is run.
func (s *Solver) weights() []envs.Goal {
	if s.weighted() {
		return []envs.Goal{{Weights: s.Goal.Weights}}
	}
	return envs.Goals(s.objectives)
}

func (s *Solver) countEpisodes(b binder) {
	policies, _ := s.playing() // the method has been bound
	decoding := b.decoding()
	s.result.Greedy = decoding.Greedy
	s.result.Sampled = decoding.Sampled
	switch {
	case s.Episodes == 0:
		s.result.Greedy = len(s.weights())
		s.result.Sampled *= len(s.weights())
	case len(policies.Goals()) == 1:
		s.result.Greedy = 1
	}
}

func (s *Solver) take(ctx context.Context, step step) error {
	start := s.begin(step.String())
	solutions, err := s.evaluate(ctx, step.bound)
	if errors.Is(err, envs.ErrNotApplicable) {
		if s.optional(step.Method) {
			return nil
		}
		return fault.Inputf("the method %s does not apply to this instance", step.Method)
	}
	for _, solution := range solutions {
		s.Found = append(s.Found, Solution{solution, step.Method})
	}
	s.end(step.String(), start, solutions)
	return err
}

// begin tells of the start of a method or a search, and returns the time.
func (s *Solver) begin(name string) time.Time {
	if s.Progress != nil {
		s.Progress(Progress{Method: name})
	}
	return time.Now()
}

func (s *Solver) end(name string, start time.Time, solutions []envs.Solution) {
	if len(solutions) > 0 {
		s.result.Efforts = append(s.result.Efforts, Effort{name, pareto.Points(solutions), time.Since(start).Seconds()})
	}
}

// evaluate returns a method's solutions. Beside an error it returns those that the method had by then.
func (s *Solver) evaluate(ctx context.Context, method validate.Method) (sofar []envs.Solution, _ error) {
	var mu sync.Mutex
	keep := func(solutions []envs.Solution, err error) ([]envs.Solution, error) {
		mu.Lock()
		defer mu.Unlock()
		sofar = append(sofar, solutions...)
		return solutions, err
	}
	kept := validate.Method{Name: method.Name}
	if method.Front != nil {
		kept.Front = func(ctx context.Context, in envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
			return keep(method.Front(ctx, in, rng))
		}
	} else {
		kept.Solve = func(ctx context.Context, in envs.Instance, goal envs.Goal, rng *rand.Rand) ([]envs.Solution, error) {
			return keep(method.Solve(ctx, in, goal, rng))
		}
	}
	e := validate.Evaluation{Instances: []envs.Instance{s.Instance}, Weights: s.weights(), Seed: s.Seed, Threads: s.Threads}
	answers, err := e.Evaluate(ctx, kept)
	if err != nil {
		return sofar, err
	}
	return answers[0].Solutions(), nil
}

// roundedPoints makes totals equal that were summed in different orders.
func roundedPoints(solutions []Solution) (points []envs.Objectives) {
	for _, s := range solutions {
		points = append(points, pareto.Rounded(s.Objectives))
	}
	return points
}

// front returns the non-dominated solutions, or the best for the weights.
func (s *Solver) front() (front []Solution) {
	for _, i := range pareto.Indices(roundedPoints(s.Found)) {
		front = append(front, s.Found[i])
	}
	if !s.hasWeights() {
		return front
	}
	best := Choose(roundedPoints(front), s.Goal, s.Instance.Scale())
	return front[best : best+1]
}
