package models

import (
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

// part is a block with its named slice of [Model.Params].
type part struct {
	gnn.Block
	name    string // the prefix of its tensors' names in a checkpoint
	tensors []gnn.Param
	values  []float32 // set by bind
}

// head is a head, with its parameters.
type head struct {
	scoring
	*part
	perNode bool
}

// scoring is a [gnn.Head] or a [gnn.Attention].
type scoring interface {
	gnn.Block
	Params() []gnn.Param
	Prepare(in ...[]float32)
	Context() []float32
	Adopt(params, context []float32)
	Score(out []float32, rows gnn.Rows)
}

// network is one goroutine's blocks for a model.
type network struct {
	layers []*part
	pool   *gnn.Pool
	heads  [Heads]head
	parts  []*part // in the order of Model.Params: the layers, and then the heads
}

func newNetwork(m *Model, in *Inputs) *network {
	batch, width := &in.batch, m.Config.Hidden
	batch.Neighbours, batch.Readout = m.Config.Neighbours, m.Config.Readout
	layers := m.layers(batch)
	n := &network{layers: layers, pool: &gnn.Pool{Batch: batch, Width: width}, parts: layers}
	features := [Heads]int{m.Shape.Candidate, m.Shape.Option, m.Shape.State, m.Shape.State + m.Shape.Candidate}
	unread := [Heads]int{CandidateActor: m.Shape.Items * m.Shape.Item, OptionCritic: m.Shape.Items * m.Shape.Item}
	for h := range Heads {
		plain := gnn.Head{
			Batch: batch, Rows: &in.Rows[h], Features: features[h] - unread[h], Unread: unread[h], Width: width,
			PerNode: h != CandidateCritic,
		}
		var b scoring = &plain
		if h == CandidateActor && m.Config.Encoder == Attention {
			b = &gnn.Attention{Head: plain, Item: m.Shape.Item}
		}
		n.heads[h] = head{b, &part{Block: b, name: headNames[h], tensors: b.Params()}, plain.PerNode}
		n.parts = append(n.parts, n.heads[h].part)
	}
	return n
}

// bind gives each part its slice of the flat parameters.
func (n *network) bind(flat []float32) {
	for _, p := range n.parts {
		size := gnn.Size(p.tensors)
		p.values, flat = flat[:size:size], flat[size:]
	}
}
