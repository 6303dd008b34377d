package search_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/search"
)

// subject is an instance, some random solutions of it, and enough moves to improve on them.
type subject struct {
	envs.Instance
	starts []envs.Solution
	moves  int
}

func withStarts(t *testing.T, instance envs.Instance, moves int) subject {
	t.Helper()
	s, rng := subject{Instance: instance, moves: moves}, rand.New(rand.NewPCG(1, 1))
	for range 3 {
		start, err := envs.Play(t.Context(), envs.Chance(), envs.Game{Instance: instance, Goal: envs.TimeWeight(0.5), Rand: rng})
		if err != nil {
			t.Fatal(err)
		}
		s.starts = append(s.starts, start)
	}
	return s
}

// walked has a walker.
func walked(t *testing.T) subject {
	t.Helper()
	generator := gen.DefaultPlacementGenerator()
	generator.Jobs, generator.Speeds = 6, []float32{1, 2, 4, 8}
	instance, err := placement.NewInstance(generator.Generate(rand.New(rand.NewPCG(2, 2))), 0)
	if err != nil {
		t.Fatal(err)
	}
	return withStarts(t, instance, 50_000)
}

// replayed has none. beforeStep may be nil.
func replayed(t *testing.T, beforeStep func(context.Context) error) subject {
	t.Helper()
	problem := &toy.Settings{Items: 1, Paces: 3, BeforeStep: beforeStep}
	instance, err := problem.Generate(rand.New(rand.NewPCG(2, 2)))
	if err != nil {
		t.Fatal(err)
	}
	instance.(*toy.Instance).Colours = []int32{0, 1, 1, 0, 1, 0}
	return withStarts(t, instance, 600)
}

func (s subject) improve(ctx context.Context, improving search.Improving) ([]search.Found, error) {
	return improving.Improve(ctx, s.Instance, s.starts, rand.New(rand.NewPCG(3, 3)))
}

func pointsOf(front []search.Found) (points []envs.Objectives) {
	for _, f := range front {
		points = append(points, pareto.Rounded(f.Objectives))
	}
	return points
}

// checkImproved requires a front of true solutions, some of which beat each start.
func (s subject) checkImproved(t *testing.T, front []search.Found) {
	t.Helper()
	points := pointsOf(front)
	if !slices.Equal(pareto.NonDominated(points), points) {
		t.Errorf("%v is no front", points)
	}
	for _, start := range s.starts {
		if !slices.ContainsFunc(points, func(p envs.Objectives) bool { return pareto.Dominates(p, start.Objectives) }) {
			t.Errorf("nothing in %v beats the start %v", points, start.Objectives)
		}
	}
	for _, f := range front {
		again, err := envs.Replay(t.Context(), s.Instance, f.Solution)
		if err != nil || math.Abs(again.Time-f.Time)+math.Abs(again.Cost-f.Cost) > 1e-6 {
			t.Errorf("a solution claims %v, and playing it gives %v: %v", f.Objectives, again.Objectives, err)
		}
	}
}

func TestACountOfMovesGivesOneFrontOnAnyThreads(t *testing.T) {
	for name, s := range map[string]subject{"with a walker": walked(t), "by replay": replayed(t, nil)} {
		t.Run(name, func(t *testing.T) {
			var first []search.Found
			for _, threads := range []int{1, 3, 16} {
				front, err := s.improve(t.Context(), search.Improving{Moves: s.moves, Threads: threads})
				if err != nil {
					t.Fatal(err)
				}
				if threads == 1 {
					first = front
				} else if !reflect.DeepEqual(front, first) {
					t.Errorf("one thread gives %v, and %d give %v", pointsOf(first), threads, pointsOf(front))
				}
			}
			s.checkImproved(t, first)
			if len(first) < 5 {
				t.Errorf("the front is only %v", pointsOf(first))
			}
		})
	}
}

func TestASolutionSaysWhereItCameFrom(t *testing.T) {
	s := walked(t)
	front, err := s.improve(t.Context(), search.Improving{Moves: s.moves})
	if err != nil || slices.ContainsFunc(front, func(f search.Found) bool { return !f.Moved }) {
		t.Fatalf("a random start is on the front %v: %v", pointsOf(front), err)
	}
	// No move beats the cheapest solution, and the start before it is dominated.
	cheapest := front[len(front)-1].Solution
	s.starts = []envs.Solution{s.starts[0], cheapest}
	s.starts[0].Objectives = cheapest.Plus(cheapest.Objectives)
	front, err = s.improve(t.Context(), search.Improving{Moves: s.moves})
	if err != nil || len(front) < 2 {
		t.Fatalf("the front is %v: %v", pointsOf(front), err)
	}
	for _, f := range front {
		if f.From != 1 || f.Moved == slices.Equal(f.Choices, cheapest.Choices) {
			t.Errorf("%v comes from start %d, and Moved is %t", f.Objectives, f.From, f.Moved)
		}
	}
}

// watched is an instance with one walker, whose goals it notes.
type watched struct {
	envs.Instance
	envs.Walker
	goals []envs.Goal
}

func (w *watched) Describe() envs.Description {
	return envs.Description{Walker: func() envs.Walker { return w }}
}

func (w *watched) Begin(start envs.Solution, goal envs.Goal, scale envs.Objectives, rng *rand.Rand) int {
	w.goals = append(w.goals, goal)
	return w.Walker.Begin(start, goal, scale, rng)
}

func TestWalksAimAtTheWeightOrElseAllAlongTheFront(t *testing.T) {
	aims := func(weight *envs.Goal) map[string]bool {
		s := walked(t)
		w := &watched{Instance: s.Instance, Walker: envs.Describe(s.Instance).Walker()}
		s.Instance = w
		improving := search.Improving{Moves: 2 * s.moves, Goal: weight, Threads: 1}
		if _, err := s.improve(t.Context(), improving); err != nil {
			t.Fatal(err)
		}
		seen := map[string]bool{}
		for _, goal := range w.goals {
			if goal.Limited() {
				seen["budget"] = true
			} else {
				seen[fmt.Sprintf("%.1f", goal.Weights.Time)] = true
			}
		}
		return seen
	}
	if seen := aims(new(envs.TimeWeight(0.3))); len(seen) != 1 || !seen["0.3"] {
		t.Errorf("at the weight 0.3, the walks aimed at %v", seen)
	}
	if seen := aims(nil); len(seen) < 4 || !seen["0.0"] || !seen["1.0"] || !seen["budget"] {
		t.Errorf("for a front, the walks aimed only at %v", seen)
	}
}

// The clock is synctest's, which only the steps' sleep moves.
func TestADeadlineEndsTheSearchAndProgressLeadsUpToIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := replayed(t, func(context.Context) error { time.Sleep(time.Millisecond); return nil })
		var shares []float64
		var shown []envs.Objectives
		improving := search.Improving{Moves: 1, Deadline: time.Now().Add(3 * time.Second), Threads: 2}
		improving.Progress = func(done float64, front []envs.Objectives) { shares, shown = append(shares, done), front }
		front, err := s.improve(t.Context(), improving)
		if late := time.Since(improving.Deadline); err != nil || late < 0 || late > 2*time.Millisecond {
			t.Fatalf("the search ended %v after its deadline: %v", late, err)
		}
		if len(shares) < 10 || len(shares) > 13 || !slices.IsSorted(shares) ||
			shares[len(shares)-1] < 0.9 || len(shown) < 5 {
			t.Errorf("the progress was %v, and its last front %v", shares, shown)
		}
		s.checkImproved(t, front)
	})
}

func TestAnInterruptedSearchKeepsTheBestSoFar(t *testing.T) {
	for _, improving := range []search.Improving{{Moves: math.MaxInt}, {Deadline: time.Now().Add(time.Hour)}} {
		ctx, cancel := context.WithCancel(t.Context())
		steps := 0
		s := replayed(t, func(context.Context) error {
			steps++
			if steps == 3000 {
				cancel()
			}
			return nil
		})
		improving.Threads = 1
		front, err := s.improve(ctx, improving)
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		s.checkImproved(t, front)
	}
}

func TestWithoutAWalkerAPlayerFinishesSomeEpisodesAndItsErrorEndsTheSearch(t *testing.T) {
	s, failure := replayed(t, nil), errors.New("the simulator is gone")
	failing := func(context.Context, envs.Game) (envs.Solution, error) { return envs.Solution{}, failure }
	for _, weight := range []envs.Scope{envs.Conditioned, envs.At(envs.TimeWeight(0.3))} {
		improving := search.Improving{Moves: s.moves, Players: search.Players{weight: failing}}
		if front, err := s.improve(t.Context(), improving); !errors.Is(err, failure) || len(front) == 0 {
			t.Errorf("got %d solutions and %v", len(front), err)
		}
	}
}
