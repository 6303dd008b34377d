package observe

import (
	"context"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
)

// synthetic is a chain of nodes with random features. Each step offers them all, and as many options.
type synthetic struct {
	graph      envs.Graph
	candidates envs.Candidates
	options    envs.Options
	left       int // steps
}

func newSynthetic(shape *wire.Shape, size, steps int) *synthetic {
	rng := rand.New(rand.NewPCG(1, 1))
	rows := func(count int, width int32) []float32 {
		features := make([]float32, count*int(min(max(width, 0), 1024)))
		for i := range features {
			features[i] = 2*rng.Float32() - 1
		}
		return features
	}
	s := &synthetic{
		graph:      envs.Graph{Nodes: size, Features: rows(size, shape.GetNode())},
		options:    envs.Options{Features: rows(size, shape.GetOption())},
		candidates: envs.Candidates{Features: rows(size, shape.GetCandidate()), State: rows(1, shape.GetState())}, left: steps,
	}
	for node := range int32(size) {
		s.candidates.Nodes = append(s.candidates.Nodes, node)
		if node > 0 {
			s.graph.Edges = append(s.graph.Edges, envs.Edge{From: node - 1, To: node})
		}
	}
	s.options.IDs = s.candidates.Nodes
	return s
}

func (s *synthetic) Start(context.Context, envs.Goal) (envs.Episode, error) { return new(*s), nil }
func (*synthetic) Scale() envs.Objectives                                   { return envs.Objectives{Time: 1, Cost: 1} }
func (*synthetic) Objectives() envs.Objectives                              { return envs.Objectives{} }
func (s *synthetic) Graph() envs.Graph                                      { return s.graph }
func (s *synthetic) Candidates() envs.Candidates                            { return s.candidates }
func (s *synthetic) Options(int) envs.Options                               { return s.options }

func (s *synthetic) Step(context.Context, int, int) (envs.Outcome, error) {
	s.left--
	return envs.Outcome{Done: s.left == 0}, nil
}
