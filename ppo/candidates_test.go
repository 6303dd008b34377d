package ppo

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/models"
)

// Candidates here come, go, swap positions and change features at random. Following the changes must give what
// scoring and gathering every candidate at every step does.
func TestFollowingChangesEqualsTakingEveryCandidate(t *testing.T) {
	const nodes, width, steps = 40, 3, 500
	rng := rand.New(rand.NewPCG(1, 1))
	model, err := models.New(models.DefaultConfig(), envs.Shape{Node: 1, Candidate: width, Option: 1, State: 1}, rng)
	if err != nil {
		t.Fatal(err)
	}
	graph, scorer, list := envs.Graph{Nodes: nodes}, model.NewScorer(), scoreCache{width: width}
	var order []int32
	for node := range int32(nodes) {
		order, graph.Features = append(order, node), append(graph.Features, rng.Float32())
	}
	scorer.Encode(graph)
	list.reset(nodes)

	features, count := make([]float32, nodes*width), nodes/2
	sums, want := logitCache{dScores: make([]float32, nodes*steps)}, make([]float32, nodes*steps)
	for step := range steps {
		i, j := rng.IntN(nodes), rng.IntN(nodes)
		switch rng.IntN(4) {
		case 0:
			count = 1 + i
		case 1:
			order[i], order[j] = order[j], order[i]
		case 2:
			features[i*width+j%width] = rng.Float32()
		}
		c := envs.Candidates{Nodes: order[:count]}
		for _, node := range c.Nodes {
			c.Features = append(c.Features, features[node*width:][:width]...)
		}
		logits, direct := list.score(scorer, c, len(sums.scores)), make([]float32, count)
		scorer.Score(models.CandidateActor, direct, gnn.Rows{Owners: c.Nodes, Features: c.Features})
		sums.scores = append(sums.scores, list.freshScores...)
		sums.advance(list.changes, count)
		if !slices.Equal(logits, direct) || !slices.Equal(sums.logits, direct) {
			t.Fatalf("step %d: the player has %v and the loss %v, want %v", step, logits, sums.logits, direct)
		}
		for position, node := range c.Nodes {
			gradient := rng.Float32()
			sums.dLogits[position] += gradient
			want[list.rows[node]] += gradient
		}
	}
	sums.advance(nil, 0)
	if !slices.Equal(sums.dScores, want) {
		t.Error("the rows' gradients differ from their sums over the steps")
	}
	if len(sums.scores) > nodes+steps/2 {
		t.Errorf("%d rows were scored, so unchanged ones were scored again", len(sums.scores))
	}
}
