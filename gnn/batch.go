package gnn

import (
	"fmt"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Pooling says how rows are combined.
type Pooling string

// The poolings.
const (
	Sum     Pooling = "sum"
	Average Pooling = "average"
)

// String returns the pooling's name.
func (p *Pooling) String() string { return string(*p) }

// Set parses a pooling's name, so that a Pooling can be a flag.
func (p *Pooling) Set(name string) error {
	parsed := Pooling(strings.ToLower(strings.TrimSpace(name)))
	if parsed != Sum && parsed != Average {
		return fmt.Errorf("expected %s or %s", Sum, Average)
	}
	*p = parsed
	return nil
}

// sparse is a linear map between rows. For each i:
//
//	dst[to[i]] += scale[i]·src[from[i]]
type sparse struct {
	to, from []int32
	scale    []float32
}

func (s *sparse) reset() { s.to, s.from, s.scale = s.to[:0], s.from[:0], s.scale[:0] }

func (s *sparse) add(to, from int32, scale float32) {
	s.to, s.from, s.scale = append(s.to, to), append(s.from, from), append(s.scale, scale)
}

func (s *sparse) apply(dst, src []float32, width int) {
	clear(dst)
	kernel.AddRows(dst, src, width, s.to, s.from, s.scale)
}

func (s *sparse) addTransposed(dst, src []float32, width int) {
	kernel.AddRows(dst, src, width, s.from, s.to, s.scale)
}

// A GIN layer pools a node's neighbours in each direction, into two rows side by side.
const (
	predecessors = iota
	successors
	directions
)

// Batch is the structure of some graphs laid end to end. Blocks read their live row counts from it.
type Batch struct {
	// Neighbours is how a [GIN] layer pools, and Readout how [Pool] does. Set them before Add.
	Neighbours, Readout Pooling

	graphs   int
	messages sparse // from a node to a neighbour's row for that direction
	members  sparse // from a node to its graph
	degree   []float32
}

// Nodes returns the number of nodes in all the graphs.
func (b *Batch) Nodes() int { return len(b.members.to) }

// Graphs returns the number of graphs.
func (b *Batch) Graphs() int { return b.graphs }

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	b.graphs = 0
	b.messages.reset()
	b.members.reset()
}

// Add appends a graph. Its nodes are numbered on from those already there.
func (b *Batch) Add(nodes int, edges []envs.Edge) {
	first, share := int32(b.Nodes()), float32(1)
	if b.Readout == Average {
		share /= float32(nodes)
	}
	for node := first; node < first+int32(nodes); node++ {
		b.members.add(int32(b.graphs), node, share)
	}
	b.graphs++

	start := len(b.messages.to)
	for _, e := range edges {
		b.messages.add(directions*(first+e.To)+predecessors, first+e.From, 1)
		b.messages.add(directions*(first+e.From)+successors, first+e.To, 1)
	}
	if b.Neighbours == Average {
		b.degree = append(b.degree[:0], make([]float32, directions*nodes)...)
		for _, row := range b.messages.to[start:] {
			b.degree[row-directions*first]++
		}
		for i, row := range b.messages.to[start:] {
			b.messages.scale[start+i] = 1 / b.degree[row-directions*first]
		}
	}
}
