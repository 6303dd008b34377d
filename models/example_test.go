package models_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/models"
)

// This scores the three tasks of a fork as candidates. They all have the same features, so only the edges can tell
// them apart.
func Example() {
	shape := envs.Shape{Node: 1, Candidate: 1, Option: 1, State: 1}
	model, err := models.New(models.DefaultConfig(), shape, rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		log.Fatal(err)
	}
	fork := []envs.Edge{{From: 0, To: 1}, {From: 0, To: 2}}
	scorer, scores := model.NewScorer(), make([]float32, 3)
	scorer.Encode(envs.Graph{Nodes: 3, Features: []float32{1, 1, 1}, Edges: fork})
	scorer.Score(models.CandidateActor, scores, gnn.Rows{Owners: []int32{0, 1, 2}, Features: []float32{1, 1, 1}})

	fmt.Println("the root scores as a leaf does:", scores[0] == scores[1])
	fmt.Println("the leaves score alike:", scores[1] == scores[2])
	// Output:
	// the root scores as a leaf does: false
	// the leaves score alike: true
}
