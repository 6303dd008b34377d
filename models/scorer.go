package models

import (
	"slices"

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

	params []float32 // the model's
	// What Encode was last given, and the parameters that it had.
	encoded       envs.Graph
	encodedParams []float32

	// For ScoreAll:
	joined           gnn.Rows
	gathered, scores []float32
}

// NewScorer returns a scorer that reads the model's parameters in place.
func (m *Model) NewScorer() *Scorer {
	s := &Scorer{params: m.Params}
	s.network = newNetwork(m, &s.inputs)
	s.network.bind(m.Params)
	return s
}

// Encode embeds a well-formed graph, for the calls of Score that follow. It costs next to nothing if the graph and the
// parameters are those of the call before, as they are when an instance is played many times.
func (s *Scorer) Encode(g envs.Graph) {
	last := &s.encoded
	sameParams := equal(s.params, s.encodedParams)
	if sameParams && g.Nodes == last.Nodes && equal(g.Features, last.Features) && slices.Equal(g.Edges, last.Edges) {
		return
	}
	if !sameParams {
		s.encodedParams = append(s.encodedParams[:0], s.params...)
	}
	*last = envs.Graph{Nodes: g.Nodes, Features: append(last.Features[:0], g.Features...), Edges: append(last.Edges[:0], g.Edges...)}
	s.inputs.batch.Reset()
	s.inputs.batch.Add(g.Nodes, g.Edges)
	s.encode(g.Features)
}

func equal(a, b []float32) bool { return len(a) == len(b) && kernel.Mismatch(a, b) == len(a) }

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
