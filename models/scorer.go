package models

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Scorer runs a model forward, with no tape: on one graph at a time, or on a batch. It gives the same bits as a
// [Tape], and serves one goroutine.
type Scorer struct {
	inputs       Inputs
	network      *network
	nodes, spare []float32
	graph        []float32
	prepared     [Heads]bool

	// For ScoreAll:
	joined           gnn.Rows
	gathered, scores []float32
}

// NewScorer returns a scorer that reads the model's parameters in place.
func (m *Model) NewScorer() *Scorer {
	s := new(Scorer)
	s.network = newNetwork(m, &s.inputs)
	s.network.bind(m.Params)
	return s
}

// Encode embeds a well-formed graph, for the calls of Score that follow.
func (s *Scorer) Encode(g envs.Graph) {
	s.inputs.batch.Reset()
	s.inputs.batch.Add(g.Nodes, g.Edges)
	s.encode(g.Features)
}

func (s *Scorer) encode(x []float32) {
	batch, width := &s.inputs.batch, s.network.pool.Width
	for _, layer := range s.network.layers {
		s.spare = kernel.Resize(s.spare, batch.Nodes()*width)
		layer.Forward(s.spare, layer.values, x)
		x, s.nodes, s.spare = s.spare, s.spare, s.nodes
	}
	s.graph = kernel.Resize(s.graph, batch.Graphs()*width)
	s.network.pool.Forward(s.graph, s.nodes)
	s.prepared = [Heads]bool{}
}

// Score writes one head's score for each row to out. With [Attention], the candidate actor's rows must be
// whole steps, as [gnn.Rows] describes.
func (s *Scorer) Score(h Head, out []float32, rows gnn.Rows) { s.prepare(h).Score(out, rows) }

func (s *Scorer) prepare(h Head) scoring {
	head := s.network.heads[h]
	if !s.prepared[h] {
		head.Prepare(head.values, s.graph, s.nodes)
		s.prepared[h] = true
	}
	return head.scoring
}
