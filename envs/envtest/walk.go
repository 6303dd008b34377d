package envtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// walkSteps bounds a checked walk, since each of its steps is replayed.
const walkSteps = 60

// checkWalker walks from each episode's solution, with a new walker and with one that has walked before.
func checkWalker(ctx context.Context, instance envs.Instance, transcripts []transcript) error {
	newWalker := envs.Describe(instance).Walker
	if newWalker == nil {
		return nil
	}
	used := newWalker()
	scale := instance.Scale()
	last := len(envs.Describe(instance).Objectives) - 1
	for i, t := range transcripts {
		goal := []envs.Goal{envs.Only(0), goalFor(instance), envs.Only(last)}[i%3]
		if i%2 == 1 {
			goal = goal.Within(last, 0.8*t.result.At(last))
		}
		start := t.result
		start.Choices, start.Order = slices.Clone(start.Choices), slices.Clone(start.Order)
		passed := walk(used, start, goal, scale)
		if !reflect.DeepEqual(start, t.result) {
			return errors.New("the walker changed the solution that it began from")
		}
		if !reflect.DeepEqual(passed, walk(newWalker(), start, goal, scale)) {
			return errors.New("a walk must depend on nothing but the arguments of its Begin, but a new walker went another way")
		}
		for step, at := range passed {
			if err := at.check(ctx, instance); err != nil {
				return fmt.Errorf("step %d of a walk: %w", step+1, err)
			}
		}
	}
	return nil
}

// waypoint is what a walker said after a step.
type waypoint struct {
	quick    envs.Objectives
	solution envs.Solution
}

func walk(walker envs.Walker, start envs.Solution, goal envs.Goal, scale envs.Objectives) (passed []waypoint) {
	walker.Begin(start, goal, scale, rand.New(rand.NewPCG(3, 0)))
	for moves := 1; moves > 0 && len(passed) < walkSteps; {
		var quick envs.Objectives
		quick, moves = walker.Step(float64(len(passed)) / walkSteps)
		passed = append(passed, waypoint{quick, walker.Solution()})
	}
	return passed
}

func (w waypoint) check(ctx context.Context, instance envs.Instance) error {
	replayed, err := envs.Replay(ctx, instance, w.solution)
	if genome := envs.Describe(instance).Genome; genome != nil && err != nil {
		// An episode may offer only one of some interchangeable options. The decoder takes any, but repairs a fault.
		replayed = envs.Solution{Choices: slices.Clone(w.solution.Choices), Order: w.solution.Order}
		genome.Decoder()(&replayed)
		if slices.Equal(replayed.Choices, w.solution.Choices) {
			err = nil
		}
	}
	exact := w.solution.Objectives
	if envs.Describe(instance).Guide != nil && err != nil {
		return w.checkGuide(ctx, instance)
	}
	switch {
	case err != nil:
		return fmt.Errorf("the walker's solution cannot be played: %w", err)
	case !allNear(exact, replayed.Objectives):
		return fmt.Errorf("the walker's solution claims %+v, but playing it gives %+v", exact, replayed.Objectives)
	case !allNear(w.quick.Min(exact), exact):
		return fmt.Errorf("the walker's step promised %+v, but its solution has %+v", w.quick, exact)
	}
	return nil
}

// checkGuide is for a solution whose steps no episode offers in that order. The guide must lead to one that is as good.
func (w waypoint) checkGuide(ctx context.Context, instance envs.Instance) error {
	goal := goalFor(instance)
	episode, err := instance.Start(ctx, goal)
	if err != nil {
		return err
	}
	next := envs.Describe(instance).Guide(episode, w.solution)
	for outcome := (envs.Outcome{}); !outcome.Done; {
		episode.Candidates()
		candidate, option := next()
		episode.Options(candidate)
		outcome, err = episode.Step(ctx, candidate, option)
		if err != nil {
			return err
		}
	}
	exact := w.solution.Objectives
	reached := episode.Objectives()
	if !allNear(w.quick.Min(exact), exact) {
		return fmt.Errorf("the walker's step promised %+v, but its solution has %+v", w.quick, exact)
	}
	if !allNear(reached.Min(exact), reached) {
		return fmt.Errorf("the walker's solution claims %+v, but the guide leads to %+v", exact, reached)
	}
	return nil
}
