package search_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
)

// bulge is an instance whose front lies above the line between its ends, so that no weight reaches the rest of it.
type bulge struct{ envs.Instance }

func (bulge) Scale() envs.Objectives { return envs.Objectives{Time: 1, Cost: 1} }

func (bulge) Describe() envs.Description {
	return envs.Description{Aiming: func() envs.Aiming {
		return envs.Aiming{Least: envs.Objectives{Time: 1}, Most: envs.Objectives{Time: 10}}
	}}
}

// playBulge ends at the deadline if there is one, and otherwise at the end that the weight prefers.
func playBulge(_ context.Context, game envs.Game) (envs.Solution, error) {
	time := game.Goal.Limits.Time
	if time == 0 {
		time = 10
		if game.Goal.Weights.Time > 0.5 {
			time = 1
		}
	}
	return envs.Solution{Objectives: envs.Objectives{Time: time, Cost: 11 - time*time/10}, Steps: make([]envs.Step, 1)}, nil
}

func TestDeadlinesReachWhatNoWeightDoes(t *testing.T) {
	fill := func(decoding search.Decoding) []envs.Solution {
		players := search.Players{envs.Conditioned: playBulge}
		front, err := decoding.Front(t.Context(), bulge{}, players, rand.New(rand.NewPCG(1, 1)))
		if err != nil {
			t.Fatal(err)
		}
		return front
	}
	plain, aimed := fill(search.Decoding{Greedy: 11}), fill(search.Decoding{Greedy: 11, Aimed: true})
	if len(plain) != 2 || len(aimed) != 11 {
		t.Fatalf("eleven episodes find %d points by weight and %d by deadline; want 2 and 11", len(plain), len(aimed))
	}
	for i, s := range aimed[1:] {
		if gap := s.Time - aimed[i].Time; gap > 2 {
			t.Errorf("a gap of %.2f in 9 is left after the time %.2f", gap, aimed[i].Time)
		}
	}
	one, four := search.Decoding{Greedy: 60, Aimed: true, Threads: 1}, search.Decoding{Greedy: 60, Aimed: true, Threads: 4}
	if !reflect.DeepEqual(fill(one), fill(four)) {
		t.Error("one thread and four give different fronts")
	}
}
