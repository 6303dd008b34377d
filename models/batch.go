package models

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Embedding is all that the two actors need of an encoded graph. It never changes.
type Embedding struct {
	contexts [OptionActor + 1][]float32 // [nodes, Hidden]
}

// Query is rows to score on one graph. Their owners are its nodes, and they are one step's.
type Query struct {
	Embedding *Embedding
	Rows      gnn.Rows
}

// Embed encodes well-formed graphs in one pass. Each gets the same bits as it would alone.
func (s *Scorer) Embed(graphs []envs.Graph) []*Embedding {
	s.encoded.Nodes = 0 // so that Encode starts afresh
	s.inputs.Reset()
	for _, g := range graphs {
		s.inputs.AddGraph(g)
	}
	s.encode(s.inputs.features)
	embeddings, start := make([]*Embedding, len(graphs)), 0
	for i, g := range graphs {
		e, end := new(Embedding), start+g.Nodes*s.network.pool.Width
		for h := range OptionActor + 1 {
			e.contexts[h] = slices.Clone(s.prepare(h).Context()[start:end])
		}
		embeddings[i], start = e, end
	}
	return embeddings
}

// ScoreAll scores one actor's rows of all the queries in one pass, and returns the scores in their order. They hold
// until the next call.
func (s *Scorer) ScoreAll(actor Head, queries []Query) []float32 {
	head, width := s.network.heads[actor], s.network.pool.Width
	s.gathered = s.gathered[:0]
	s.joined.Reset()
	for _, q := range queries {
		for i, node := range q.Rows.Owners {
			if i == 0 || node != q.Rows.Owners[i-1] {
				s.gathered = append(s.gathered, q.Embedding.contexts[actor][int(node)*width:][:width]...)
			}
			s.joined.Owners = append(s.joined.Owners, int32(len(s.gathered)/width-1))
		}
		s.joined.Features = append(s.joined.Features, q.Rows.Features...)
		s.joined.Sets = append(s.joined.Sets, int32(q.Rows.Len()))
	}
	s.scores, s.prepared[actor] = kernel.Resize(s.scores, s.joined.Len()), false
	head.Adopt(head.values, s.gathered)
	head.Score(s.scores, s.joined)
	return s.scores
}
