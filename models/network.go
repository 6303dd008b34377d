package models

import (
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
)

// Head names one of the network's four outputs.
type Head int

// The heads, with what each one's rows hold.
const (
	CandidateActor  Head = iota // owner: the candidate's node; features: the candidate's
	OptionActor                 // owner: the chosen node; features: the option's
	CandidateCritic             // owner: the graph; features: the state's
	OptionCritic                // owner: the chosen node; features: the state's, then the chosen candidate's
	Heads                       // the number of heads
)

var headNames = [Heads]string{"candidate_actor", "option_actor", "candidate_critic", "option_critic"}

// Inputs are some graphs, and the rows to score on them.
type Inputs struct {
	Rows [Heads]gnn.Rows

	batch    gnn.Batch
	features []float32
}

// Reset empties the inputs and keeps their memory.
func (in *Inputs) Reset() {
	in.batch.Reset()
	in.features = in.features[:0]
	for h := range in.Rows {
		in.Rows[h].Reset()
	}
}

// AddGraph appends a graph, and returns its index and that of its first node, for use as the owners of rows.
func (in *Inputs) AddGraph(g envs.Graph) (graph, firstNode int32) {
	graph, firstNode = int32(in.batch.Graphs()), int32(in.batch.Nodes())
	in.batch.Add(g.Nodes, g.Edges)
	in.features = append(in.features, g.Features...)
	return graph, firstNode
}

// network is one goroutine's blocks for a model.
type network struct {
	layers []*gnn.GIN
	pool   *gnn.Pool
	heads  [Heads]*gnn.Head
}

func newNetwork(m *Model, in *Inputs) *network {
	batch, width := &in.batch, m.Config.Hidden
	batch.Neighbours, batch.Readout = m.Config.Neighbours, m.Config.Readout
	n := &network{pool: &gnn.Pool{Batch: batch, Width: width}}
	n.layers = []*gnn.GIN{{Batch: batch, In: m.nodeInputs(), Width: width, Leaf: true}}
	for len(n.layers) < m.Config.Layers {
		n.layers = append(n.layers, &gnn.GIN{Batch: batch, In: width, Width: width})
	}
	features := [Heads]int{m.Shape.Candidate, m.Shape.Option, m.Shape.State, m.Shape.State + m.Shape.Candidate}
	for h := range Heads {
		n.heads[h] = &gnn.Head{Batch: batch, Rows: &in.Rows[h], Features: features[h], Width: width, PerNode: h != CandidateCritic}
	}
	return n
}

// part is a block that has parameters.
type part struct {
	name  string
	block interface{ Params() []gnn.Param }
}

// parts lists the layers and then the heads, which is the order of the flat parameters.
func (n *network) parts() []part {
	var parts []part
	for i, layer := range n.layers {
		parts = append(parts, part{"gin" + strconv.Itoa(i), layer})
	}
	for h, head := range n.heads {
		parts = append(parts, part{headNames[h], head})
	}
	return parts
}

// split cuts flat parameters into one slice for each of parts.
func (n *network) split(flat []float32) [][]float32 {
	var slices [][]float32
	for _, part := range n.parts() {
		size := gnn.Size(part.block.Params())
		slices, flat = append(slices, flat[:size:size]), flat[size:]
	}
	return slices
}
