package main

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/models"
)

// differentiate fills in the steps' scores as a rollout computes them, and returns the gradient of [waves] as
// training does.
func differentiate(model *models.Model, weight envs.Goal, steps []step) []float32 {
	loss := new(waves)
	scorer := model.NewScorer()
	tape := model.NewTape(loss)
	loss.rows = &tape.Inputs.Rows
	var graph, firstNode int32
	for i := range steps {
		s := &steps[i]
		if s.Graph != nil {
			g := model.AtGoal(*s.Graph, weight, new([]float32))
			scorer.Encode(g)
			graph, firstNode = tape.Inputs.AddGraph(g)
		}
		for h, rows := range s.rows(model.Shape) {
			s.Scores[h] = make([]float32, rows.Len())
			scorer.Score(models.Head(h), s.Scores[h], rows)
			if models.Head(h) == models.CandidateCritic {
				loss.rows[h].Append(rows, graph)
			} else {
				loss.rows[h].Append(rows, firstNode)
			}
		}
		candidates := &loss.rows[models.CandidateActor]
		candidates.Sets = append(candidates.Sets, int32(len(s.Candidates.Nodes)))
	}
	grad := make([]float32, len(model.Params))
	check(tape.Run(grad))
	return grad
}

func (s *step) rows(shape envs.Shape) [models.Heads]gnn.Rows {
	c := s.Candidates
	node := c.Nodes[s.Candidate:][:1]
	chosen := c.Features[s.Candidate*shape.Candidate:][:shape.Candidate]
	return [...]gnn.Rows{
		models.CandidateActor:  {Owners: c.Nodes, Features: c.Features},
		models.OptionActor:     {Owners: slices.Repeat(node, len(s.Options.IDs)), Features: s.Options.Features},
		models.CandidateCritic: {Owners: []int32{0}, Features: c.State},
		models.OptionCritic:    {Owners: node, Features: slices.Concat(c.State, chosen)},
	}
}

// waves is a loss that weighs every row differently. For each head's rows i, in the order of the steps:
//
//	loss = Σ cos(i)·score[i]
type waves struct{ rows *[models.Heads]gnn.Rows }

func (w *waves) Forward(out []float32, in ...[]float32) {
	out[0] = 0
	for h, scores := range in {
		for i, score := range scores[:w.rows[h].Len()] {
			out[0] += float32(math.Cos(float64(i))) * score
		}
	}
}

func (w *waves) Backward(dIn [][]float32, dOut, _ []float32, _ ...[]float32) {
	for h := range dIn {
		for i := range w.rows[h].Len() {
			dIn[h][i] = float32(math.Cos(float64(i))) * dOut[0]
		}
	}
}
