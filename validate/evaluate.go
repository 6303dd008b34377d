package validate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Method solves instances. It has exactly one of the two functions, which is safe for concurrent use and takes
// all its randomness from rng. Beside an error it may return the whole solutions that it had found by then.
type Method struct {
	Name string
	// Solve finds at least one solution for one weight.
	Solve func(ctx context.Context, instance envs.Instance, weight envs.Goal, rng *rand.Rand) ([]envs.Solution, error)
	// Front finds at least one solution without being told a weight.
	Front func(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error)
}

// Point is a method's solution for one weight.
type Point struct {
	envs.Solution
	Weight envs.Goal
	// Scaled is the objectives in the instance's units, which is what the weight applies to.
	Scaled envs.Objectives
	// Seconds is the time taken on one core. The points of a method that is told no weight share it equally.
	Seconds float64
}

// Objective returns the point's weighted objective.
func (p Point) Objective() float64 { return p.Weight.Objective(p.Scaled) }

// Answer is what a method found for one instance.
type Answer struct {
	Points []Point // one for each weight
	// Others are the further non-dominated solutions that it came across, which no weight picked.
	Others []envs.Solution
}

// Solutions returns the points' solutions and then the others.
func (a Answer) Solutions() (all []envs.Solution) {
	for _, p := range a.Points {
		all = append(all, p.Solution)
	}
	return append(all, a.Others...)
}

// Evaluation is what methods are run on.
type Evaluation struct {
	Instances []envs.Instance
	// Identities, unless it is nil, has each instance's. Its random numbers then follow from its content and not from
	// its position, and its copies count once in every mean, interval and test.
	Identities []envs.Identity
	Weights    []envs.Goal
	Seed       uint64
	Threads    int // zero means all cores
	// Progress, unless it is nil, is told the share of the work that is done. Its calls may overlap.
	Progress func(done float64)
}

// Objectives returns those of the instance that has the most. A job shop among workflows has only the first of theirs.
func (e Evaluation) Objectives() (longest envs.ObjectiveList) {
	for _, instance := range e.Instances {
		if own := envs.Describe(instance).Objectives; len(own) > len(longest) {
			longest = own
		}
	}
	return longest
}

// Evaluate returns a method's answer for each instance. They do not depend on the number of threads.
func (e Evaluation) Evaluate(ctx context.Context, method Method) ([]Answer, error) {
	calls := len(e.Weights) // for each instance
	if method.Front != nil {
		calls = 1
	}
	found := make([][]envs.Solution, len(e.Instances)*calls)
	seconds := make([]float64, len(e.Instances)*calls)
	var done atomic.Int64
	err := parallel.Each(ctx, parallel.Workers(e.Threads), len(found), func(ctx context.Context, _, call int) (err error) {
		i := call / calls
		start := time.Now()
		if method.Front != nil {
			found[call], err = method.Front(ctx, e.Instances[i], parallel.EvaluationStream.Rand(e.Seed, e.stream(i), -1))
		} else {
			// The stream follows the weight and not its place in the list, so a subset of weights gives the same points.
			weight := e.Weights[call%calls]
			found[call], err = method.Solve(ctx, e.Instances[i], weight,
				parallel.EvaluationStream.Rand(e.Seed, e.stream(i), streamOf(weight)))
		}
		found[call] = pareto.Solutions(found[call])
		seconds[call] = time.Since(start).Seconds()
		if err == nil && len(found[call]) == 0 {
			err = errors.New("it found no solution")
		}
		if err != nil {
			return fmt.Errorf("method %s: instance %d: %w", method.Name, i, err)
		}
		if e.Progress != nil {
			e.Progress(float64(done.Add(1)) / float64(len(found)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, len(e.Instances))
	for i := range answers {
		answers[i] = e.answer(e.Instances[i].Scale(), found[i*calls:][:calls], seconds[i*calls:][:calls])
	}
	return answers, nil
}

// streamOf numbers the random stream of a weight.
func streamOf(weight envs.Goal) int {
	return int(weight.Weights.Dot(envs.Objectives{Time: 1e9, Third: 1e6, Fourth: 1e3}))
}

// answer gives each weight the best of what its own call found, or of what the only call found.
func (e Evaluation) answer(scale envs.Objectives, found [][]envs.Solution, seconds []float64) (a Answer) {
	picked := map[envs.Objectives]bool{}
	for w, weight := range e.Weights {
		call := w % len(found)
		best := found[call][0]
		for _, s := range found[call] {
			if weight.Prefers(s.Over(scale), best.Over(scale)) {
				best = s
			}
		}
		picked[best.Objectives] = true
		a.Points = append(a.Points, Point{best, weight, best.Over(scale), seconds[call] * float64(len(found)) / float64(len(e.Weights))})
	}
	a.Others = slices.DeleteFunc(pareto.Solutions(slices.Concat(found...)), func(s envs.Solution) bool { return picked[s.Objectives] })
	return a
}

// Mean returns the mean result at the weight with the given index, as it is and in the instances' units.
func Mean(answers []Answer, weight int) (plain, scaled envs.Objectives) {
	for _, a := range answers {
		plain = plain.Plus(a.Points[weight].Objectives)
		scaled = scaled.Plus(a.Points[weight].Scaled)
	}
	return plain.Divided(float64(len(answers))), scaled.Divided(float64(len(answers)))
}

// Names returns the methods' names.
func Names(methods []Method) (names []string) {
	for _, m := range methods {
		names = append(names, m.Name)
	}
	return names
}
