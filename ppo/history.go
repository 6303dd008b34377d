package ppo

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
)

// graphHistory stores an episode's graphs as a few whole ones and the node rows that changed since. Encoding at
// every step then costs memory in proportion to what the steps change, not to steps times nodes.
type graphHistory struct {
	features []float32
	edges    []envs.Edge
	changes  gnn.Rows
	first    graphVersion
	latest   graphVersion
	current  []float32 // the features of latest
}

// graphVersion is a whole graph and a run of changes to it.
type graphVersion struct {
	nodes                    int
	features, edges, changes span
}

func (h *graphHistory) reset() {
	h.features, h.edges, h.latest = h.features[:0], h.edges[:0], graphVersion{}
	h.first = graphVersion{}
	h.changes.Reset()
}

func (h *graphHistory) add(g envs.Graph) graphVersion {
	v, width := &h.latest, len(g.Features)/g.Nodes
	sameStructure := v.nodes == g.Nodes && slices.Equal(h.edges[v.edges.start:v.edges.end], g.Edges)
	if sameStructure {
		for node := range g.Nodes {
			if row := g.Features[node*width:][:width]; !slices.Equal(row, h.current[node*width:][:width]) {
				h.changes.Add(int32(node), 1, row)
			}
		}
	} else {
		v.nodes, v.edges = g.Nodes, span{len(h.edges), len(h.edges) + len(g.Edges)}
		h.edges = append(h.edges, g.Edges...)
	}
	// Starting over once the changes outnumber the nodes bounds the time to rebuild any version.
	if !sameStructure || h.changes.Len()-v.changes.start > g.Nodes {
		h.changes.Owners, h.changes.Features = h.changes.Owners[:v.changes.end], h.changes.Features[:v.changes.end*width]
		v.features, v.changes.start = span{len(h.features), len(h.features) + len(g.Features)}, v.changes.end
		h.features = append(h.features, g.Features...)
	}
	v.changes.end = h.changes.Len()
	h.current = append(h.current[:0], g.Features...)
	if h.first.nodes == 0 {
		h.first = *v
	}
	return *v
}

// rebuild returns a version's graph, with its features in scratch.
func (h *graphHistory) rebuild(v graphVersion, scratch []float32) envs.Graph {
	features, width := kernel.Resize(scratch, v.features.len()), v.features.len()/v.nodes
	copy(features, h.features[v.features.start:])
	for i := v.changes.start; i < v.changes.end; i++ {
		copy(features[int(h.changes.Owners[i])*width:], h.changes.Features[i*width:][:width])
	}
	return envs.Graph{Nodes: v.nodes, Features: features, Edges: h.edges[v.edges.start:v.edges.end]}
}

// beginsAs reports whether two histories begin with the same graph.
func (h *graphHistory) beginsAs(other *graphHistory) bool {
	a, b := h.first, other.first
	return slices.Equal(h.features[:a.features.end], other.features[:b.features.end]) &&
		slices.Equal(h.edges[:a.edges.end], other.edges[:b.edges.end])
}
