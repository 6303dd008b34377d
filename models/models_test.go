package models

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/tensorfile"
)

func smallCheckpoint(t testing.TB) (*Checkpoint, []byte) {
	t.Helper()
	config := Config{Hidden: 2, Layers: 1, Neighbours: gnn.Average, Readout: gnn.Sum}
	model, err := New(config, envs.Shape{Node: 1, Candidate: 2, Option: 3, State: 1}, rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	c := &Checkpoint{
		Model: model, Env: "toy", Code: "010", Update: 7, Parent: "abc",
		Settings: map[string]string{"seed": "1", "lr": "0.1"},
	}
	data, err := c.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return c, data
}

func TestCheckpointRoundTripsAndNoticesAnyDamage(t *testing.T) {
	want, data := smallCheckpoint(t)
	got := new(Checkpoint)
	if err := got.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if again, err := got.MarshalBinary(); err != nil || !bytes.Equal(again, data) {
		t.Errorf("the bytes changed: %v", err)
	}
	for at := range data {
		altered := slices.Clone(data)
		altered[at] ^= 1
		if got.UnmarshalBinary(altered) == nil || got.UnmarshalBinary(data[:at]) == nil {
			t.Fatalf("a change or a cut at byte %d was accepted", at)
		}
	}
}

func TestCheckpointRefusals(t *testing.T) {
	c, _ := smallCheckpoint(t)
	c.Model.Params[0] = float32(math.NaN())
	notFinite, _ := c.MarshalBinary()
	newer, _ := tensorfile.Format{Name: checkpointFormat.Name, Version: 2}.Encode(tensorfile.New(map[string]string{}))
	other, _ := tensorfile.Format{Name: "other", Version: 1}.Encode(tensorfile.New(map[string]string{}))
	for want, data := range map[string][]byte{
		"not finite": notFinite, "upgrade ppotrain": newer, `format is "other"`: other,
		"PyTorch": []byte("PK\x03\x04\x00\x00\x08\x08\x00\x00\x00"), "truncated": nil,
	} {
		if err := new(Checkpoint).UnmarshalBinary(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func FuzzCheckpoint(f *testing.F) {
	want, data := smallCheckpoint(f)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := new(Checkpoint); got.UnmarshalBinary(data) == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("an altered checkpoint was accepted: %+v", got)
		}
	})
}

// narrowModel has one feature of each kind.
func narrowModel(t *testing.T, encoder Encoder) *Model {
	t.Helper()
	config, shape := DefaultConfig(), envs.Shape{Node: 1, Candidate: 1, Option: 1, State: 1}
	config.Encoder = encoder
	model, err := New(config, shape, rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// Numbering the nodes in another order must not change a node's score.
func TestScoresDoNotDependOnNodeOrder(t *testing.T) {
	model := narrowModel(t, GIN)
	score := func(features []float32, edges []envs.Edge, owners ...int32) []float32 {
		scorer, out := model.NewScorer(), make([]float32, 3)
		scorer.Encode(envs.Graph{Nodes: 3, Features: features, Edges: edges})
		scorer.Score(CandidateActor, out, gnn.Rows{Owners: owners, Features: []float32{1, 1, 1}})
		return out
	}
	want := score([]float32{1, 2, 3}, []envs.Edge{{From: 0, To: 1}, {From: 1, To: 2}}, 0, 1, 2)
	renumbered := score([]float32{3, 1, 2}, []envs.Edge{{From: 1, To: 2}, {From: 2, To: 0}}, 1, 2, 0)
	reversed := score([]float32{1, 2, 3}, []envs.Edge{{From: 1, To: 0}, {From: 2, To: 1}}, 0, 1, 2)
	for i := range want {
		if math.Abs(float64(renumbered[i]-want[i])) > 1e-6 || reversed[i] == want[i] {
			t.Errorf("node %d scores %g, %g when renumbered and %g with the edges reversed",
				i, want[i], renumbered[i], reversed[i])
		}
	}
}

func TestScoringInABatchGivesTheSameBitsAsAlone(t *testing.T) {
	for _, encoder := range []Encoder{GIN, Attention, NoEncoder} {
		t.Run(encoder.String(), func(t *testing.T) { checkBatch(t, narrowModel(t, encoder)) })
	}
}

func checkBatch(t *testing.T, model *Model) {
	t.Helper()
	graphs := []envs.Graph{
		{Nodes: 2, Features: []float32{1, 2}, Edges: []envs.Edge{{From: 0, To: 1}}},
		{Nodes: 3, Features: []float32{3, -1, 2}, Edges: []envs.Edge{{From: 2, To: 0}}},
	}
	rows := gnn.Rows{Owners: []int32{1, 1, 0}, Features: []float32{1, 2, 3}}
	alone, batched := model.NewScorer(), model.NewScorer()
	embeddings := batched.Embed(graphs)
	for _, actor := range []Head{CandidateActor, OptionActor} {
		for _, order := range [][]int{{1, 0}, {0}} { // the second call shows that nothing carries over
			var queries []Query
			var want []float32
			for _, i := range order {
				scores := make([]float32, rows.Len())
				alone.Encode(graphs[i])
				alone.Score(actor, scores, rows)
				queries, want = append(queries, Query{embeddings[i], rows}), append(want, scores...)
			}
			if got := batched.ScoreAll(actor, queries); !slices.Equal(got, want) {
				t.Errorf("head %d, graphs %v: got %v, want %v", actor, order, got, want)
			}
		}
	}
}

func TestWhatEachEncoderLetsACandidateSee(t *testing.T) {
	const graph, item, rival = 0, 1, 2
	for encoder, sees := range map[Encoder][3]bool{GIN: {graph: true}, Attention: {true, true, true}, NoEncoder: {}} {
		config, shape := DefaultConfig(), envs.Shape{Node: 1, Candidate: 2, Option: 1, State: 1, Items: 1, Item: 1}
		config.Encoder = encoder
		model, err := New(config, shape, rand.New(rand.NewPCG(1, 1)))
		if err != nil {
			t.Fatal(err)
		}
		stored := new(Checkpoint)
		if data, err := (&Checkpoint{Model: model}).MarshalBinary(); err != nil || stored.UnmarshalBinary(data) != nil {
			t.Fatalf("%v does not round-trip: %v", encoder, err)
		}
		score := func(m *Model, values [3]float32) float32 {
			scorer, out := m.NewScorer(), make([]float32, 2)
			scorer.Encode(envs.Graph{Nodes: 2, Features: []float32{values[graph], 1}})
			rows := gnn.Rows{Owners: []int32{0, 1}, Features: []float32{1, values[item], values[rival], 1}}
			scorer.Score(CandidateActor, out, rows)
			return out[0]
		}
		for changed, want := range sees {
			values := [3]float32{1, 1, 1}
			values[changed] = -2
			if got := score(stored.Model, values) != score(model, [3]float32{1, 1, 1}); got != want {
				t.Errorf("%v: input %d changes the score: %t, want %t", encoder, changed, got, want)
			}
		}
	}
}

func TestEveryConditionedNetworkSeesTheWeight(t *testing.T) {
	for _, encoder := range []Encoder{GIN, Attention, NoEncoder} {
		config := DefaultConfig()
		config.Encoder = encoder
		config.Conditioned = true
		model, err := New(config, envs.Shape{Node: 1, Candidate: 1, Option: 1, State: 1}, rand.New(rand.NewPCG(1, 1)))
		if err != nil {
			t.Fatal(err)
		}
		score := func(weight envs.Goal) float32 {
			scorer, out := model.NewScorer(), make([]float32, 1)
			scorer.Encode(model.AtGoal(envs.Graph{Nodes: 1, Features: []float32{1}}, weight, new([]float32)))
			scorer.Score(OptionActor, out, gnn.Rows{Owners: []int32{0}, Features: []float32{1}})
			return out[0]
		}
		if score(envs.TimeWeight(0)) == score(envs.TimeWeight(1)) || model.IgnoresWeight() {
			t.Errorf("%v scores %v at both ends", encoder, score(envs.TimeWeight(0)))
		}
	}
}

func TestAScorerEncodesAgainAfterAnyChange(t *testing.T) {
	model, err := New(DefaultConfig(), envs.Shape{Node: 1, Candidate: 1, Option: 1, State: 1}, rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	g := envs.Graph{Nodes: 3, Features: []float32{1, -2, 3}, Edges: []envs.Edge{{From: 0, To: 1}}}
	score := func(s *Scorer) float32 {
		var out [1]float32
		s.Encode(g)
		s.Score(CandidateActor, out[:], gnn.Rows{Owners: []int32{1}, Features: []float32{1}})
		return out[0]
	}
	scorer := model.NewScorer()
	for i, change := range []func(){
		func() {},
		func() {},
		func() { g.Features[0] = 5 },
		func() { g.Edges[0].From = 2 },
		func() { copy(model.Params, model.Params[1:100]) },
		func() { scorer.Embed([]envs.Graph{{Nodes: 2, Features: []float32{7, 8}}}) },
	} {
		change()
		if got, want := score(scorer), score(model.NewScorer()); got != want {
			t.Errorf("after change %d the score is %g, want %g", i, got, want)
		}
	}
}
