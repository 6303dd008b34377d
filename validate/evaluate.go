package validate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/seed"
)

// ErrNotApplicable is wrapped by a method's error for an instance that lacks what the method needs.
var ErrNotApplicable = errors.New("does not apply to this environment")

// Method solves instances. It has exactly one of the two functions, which is safe for concurrent use and takes
// all its randomness from rng.
type Method struct {
	Name string
	// Solve finds a solution for one weight.
	Solve func(ctx context.Context, instance envs.Instance, weight envs.Weight, rng *rand.Rand) (envs.Solution, error)
	// Front finds at least one solution without being told a weight.
	Front func(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error)
}

// Point is a method's solution for one weight.
type Point struct {
	envs.Solution
	Weight envs.Weight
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
	// Others are the further solutions of a front, which no weight picked.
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
	Weights   []envs.Weight
	Seed      uint64
	Threads   int // zero means all cores
}

// Evaluate returns a method's answer for each instance. They do not depend on the number of threads.
func (e Evaluation) Evaluate(ctx context.Context, method Method) ([]Answer, error) {
	answers := make([]Answer, len(e.Instances))
	for i := range answers {
		answers[i].Points = make([]Point, len(e.Weights))
	}
	perInstance := len(e.Weights)
	if method.Front != nil {
		perInstance = 1
	}
	err := parallel.Each(ctx, parallel.Workers(e.Threads), len(answers)*perInstance, func(ctx context.Context, _, job int) (err error) {
		i := job / perInstance
		if method.Front != nil {
			err = e.front(ctx, method, i, &answers[i])
		} else {
			answers[i].Points[job%perInstance], err = e.solve(ctx, method, i, e.Weights[job%perInstance])
		}
		if err != nil {
			return fmt.Errorf("method %s: instance %d: %w", method.Name, i, err)
		}
		return nil
	})
	return answers, err
}

func (e Evaluation) solve(ctx context.Context, method Method, index int, weight envs.Weight) (Point, error) {
	// The stream follows the weight and not its place in the list, so a subset of weights gives the same points.
	instance, rng := e.Instances[index], seed.Evaluation.Rand(e.Seed, index, int(weight*1e9))
	start := time.Now()
	solution, err := method.Solve(ctx, instance, weight, rng)
	return Point{solution, weight, solution.Over(instance.Scale()), time.Since(start).Seconds()}, err
}

func (e Evaluation) front(ctx context.Context, method Method, index int, answer *Answer) error {
	instance, start := e.Instances[index], time.Now()
	solutions, err := method.Front(ctx, instance, seed.Evaluation.Rand(e.Seed, index, -1))
	if err != nil {
		return err
	}
	if len(solutions) == 0 {
		return errors.New("it found no solution")
	}
	seconds := time.Since(start).Seconds() / float64(len(e.Weights))
	solutions = nonDominatedSolutions(solutions)
	picked := make([]bool, len(solutions))
	for i, weight := range e.Weights {
		best := preferred(solutions, weight, instance.Scale())
		picked[best] = true
		answer.Points[i] = Point{solutions[best], weight, solutions[best].Over(instance.Scale()), seconds}
	}
	for i, solution := range solutions {
		if !picked[i] {
			answer.Others = append(answer.Others, solution)
		}
	}
	return nil
}

// preferred returns the index of the first solution that no other is preferred to.
func preferred(solutions []envs.Solution, weight envs.Weight, scale envs.Objectives) (best int) {
	for i, s := range solutions {
		if weight.Prefers(s.Over(scale), solutions[best].Over(scale)) {
			best = i
		}
	}
	return best
}

func nonDominatedSolutions(solutions []envs.Solution) (front []envs.Solution) {
	points := make([]envs.Objectives, len(solutions))
	for i, s := range solutions {
		points[i] = s.Objectives
	}
	for _, point := range NonDominated(points) {
		front = append(front, solutions[slices.Index(points, point)])
	}
	return front
}

// Mean returns the mean result at the weight with the given index, as it is and in the instances' units.
func Mean(answers []Answer, weight int) (plain, scaled envs.Objectives) {
	for _, a := range answers {
		plain, scaled = plain.Plus(a.Points[weight].Objectives), scaled.Plus(a.Points[weight].Scaled)
	}
	return plain.Divided(float64(len(answers))), scaled.Divided(float64(len(answers)))
}
