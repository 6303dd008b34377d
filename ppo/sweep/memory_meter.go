package sweep

import (
	"context"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// meter is a chooser that counts what a trainer would record, and keeps none of it.
type meter struct {
	envs.Chooser
	shape       envs.Shape
	encodeEvery int
	enough      float64 // bytes, at which it ends the episode

	bytes, nodes int
	graph        envs.Graph          // the latest
	scored       map[int32][]float32 // the candidates' latest features on that graph
}

func (m *meter) Begin(episode envs.Episode, game envs.Game) (int, error) {
	m.scored = map[int32][]float32{}
	_, err := m.Chooser.Begin(episode, game)
	return m.encodeEvery, err
}

// See counts a whole graph if its structure is new, and otherwise the nodes that have changed.
func (m *meter) See(g envs.Graph) error {
	if err := g.Check(m.shape); err != nil {
		return err
	}
	if width := m.shape.Node; g.Nodes == m.graph.Nodes && slices.Equal(g.Edges, m.graph.Edges) {
		for at := 0; at < len(g.Features); at += width {
			if !slices.Equal(g.Features[at:at+width], m.graph.Features[at:at+width]) {
				m.bytes += width * featureBytes
			}
		}
	} else {
		m.bytes += len(g.Features)*featureBytes + len(g.Edges)*edgeBytes
	}
	m.nodes = max(m.nodes, g.Nodes)
	m.graph.Nodes = g.Nodes
	m.graph.Features = append(m.graph.Features[:0], g.Features...)
	m.graph.Edges = append(m.graph.Edges[:0], g.Edges...)
	clear(m.scored)
	return nil
}

func (m *meter) Candidate(ctx context.Context, c envs.Candidates) (int, error) {
	if err := c.Check(m.shape, m.graph.Nodes); err != nil {
		return 0, err
	}
	for i, node := range c.Nodes {
		if row, known := c.Features[i*m.shape.Candidate:][:m.shape.Candidate], m.scored[node]; !slices.Equal(row, known) {
			m.scored[node] = append(known[:0], row...)
			m.bytes += (len(row) + 3) * featureBytes // with its node, its position and its number
		}
	}
	m.bytes += stepBytes + len(c.State)*featureBytes
	return m.Chooser.Candidate(ctx, c)
}

func (m *meter) Option(ctx context.Context, candidate int, o envs.Options) (int, error) {
	if err := o.Check(m.shape); err != nil {
		return 0, err
	}
	m.bytes += len(o.Features) * featureBytes
	if float64(m.bytes) > m.enough {
		return 0, errMeasured
	}
	return m.Chooser.Option(ctx, candidate, o)
}
