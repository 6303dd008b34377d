package models

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
)

func TestAWidenedModelScoresAsBefore(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(count int) (values []float32) {
		for range count {
			values = append(values, float32(rng.NormFloat64()))
		}
		return values
	}
	graph := envs.Graph{Nodes: 2, Features: draw(4), Edges: []envs.Edge{{From: 0, To: 1}}}
	candidate, option, state := draw(5), draw(4), draw(3)
	scores := func(m *Model) (all [Heads][1]float32) {
		scorer, own, now := m.NewScorer(), candidate[:m.Shape.Candidate], state[:m.Shape.State]
		scorer.Encode(graph)
		for h, row := range [Heads][]float32{own, option[:m.Shape.Option], now, slices.Concat(now, own)} {
			scorer.Score(Head(h), all[h][:], gnn.Rows{Owners: []int32{0}, Features: row})
		}
		return all
	}
	tolerance := 0.0
	if kernel.Path() == "portable" { // these group a sum's terms by the row's length, so the last bits may differ
		tolerance = 1e-3
	}
	for _, encoder := range []string{"gin", "attention", "none"} {
		config := DefaultConfig()
		if err := config.Encoder.Set(encoder); err != nil {
			t.Fatal(err)
		}
		model, err := New(config, envs.Shape{Node: 2, Candidate: 2, Option: 3, State: 1}, rng)
		if err != nil {
			t.Fatal(err)
		}
		model.Params = draw(len(model.Params))
		wide, err := model.Widened(envs.Shape{Node: 2, Candidate: 5, Option: 4, State: 3})
		if err != nil {
			t.Fatal(err)
		}
		got, want := scores(wide), scores(model)
		for h := range got {
			if !(math.Abs(float64(got[h][0]-want[h][0])) <= tolerance) {
				t.Errorf("%s, head %d: got %v, want %v", encoder, h, got[h], want[h])
			}
		}
		if _, err := wide.Widened(model.Shape); err == nil {
			t.Error("a model was narrowed")
		}
	}
}
