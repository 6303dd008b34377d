package gnn

import (
	"math"

	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Rows are what a [Head] scores. Each has an owner, which is a node or a graph, and features of its own.
type Rows struct {
	Owners   []int32
	Features []float32
	// Sets counts the rows of each run of them that [Attention] scores together. If it is empty, they are one set.
	Sets []int32
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Owners) }

// Reset empties the rows and keeps their memory.
func (r *Rows) Reset() { r.Owners, r.Features, r.Sets = r.Owners[:0], r.Features[:0], r.Sets[:0] }

// Add appends count rows of one owner.
func (r *Rows) Add(owner int32, count int, features []float32) {
	for range count {
		r.Owners = append(r.Owners, owner)
	}
	r.Features = append(r.Features, features...)
}

// Append adds other's rows, with their owners moved up by shift.
func (r *Rows) Append(other Rows, shift int32) {
	for _, owner := range other.Owners {
		r.Owners = append(r.Owners, owner+shift)
	}
	r.Features = append(r.Features, other.Features...)
}

// Head gives each of Rows one score. Its inputs are the parameters, the graph embeddings g [graphs, Width] and, with
// PerNode, the node embeddings h [nodes, Width]:
//
//	context = g·graph.weight + graph.bias, plus h·node.weight with PerNode   [owners, Width]
//	first   = ReLU(features·row.weight + context[owner])                     [rows, Width]
//	second  = ReLU(first·hidden.weight + hidden.bias)                        [rows, Width]
//	out     = second·score.weight                                            [rows]
//
// The context is computed once for each owner, not once for each row.
type Head struct {
	Batch           *Batch
	Rows            *Rows
	Features, Width int
	// Unread is how many values follow the Features in each row.
	Unread int
	// PerNode says that nodes own the rows. Otherwise graphs do.
	PerNode bool

	params, grads               headParams
	graphContext, nodeContext   []float32
	block, kept                 activations
	dFirst, dSecond, scratch    []float32
	packed                      []float32
	dGraphContext, dNodeContext []float32
	indices                     []int32 // 0, 1, 2 and so on
}

const (
	// blockRows rows pass through all the layers together, while they are in the first-level cache.
	blockRows = 48
	// keptValues bounds the activations of a layer that Forward keeps. Backward computes the later blocks again,
	// which costs less than fetching them from beyond the cache, and keeps memory independent of the number of rows.
	keptValues = 1 << 18
)

// activations are both hidden layers of some rows.
type activations struct{ first, second []float32 }

func (a *activations) resize(size int) {
	a.first, a.second = kernel.Resize(a.first, size), kernel.Resize(a.second, size)
}

// Params lists the head's parameters in their flat order.
func (h *Head) Params() (params []Param) {
	h.split(cursor{list: &params})
	return params
}

// headParams are a head's parameters, or their gradients.
type headParams struct {
	graph, row, hidden, node linear
	score                    []float32
	rest                     cursor // at whatever follows them
}

func (h *Head) split(c cursor) (p headParams) {
	root := math.Sqrt(float64(h.Width))
	p.graph = c.linear("graph.weight", 0.3/root, h.Width, h.Width)
	p.graph.bias = c.next("graph.bias", 0, 0, h.Width)
	p.row = c.linear("row.weight", he(h.Features), h.Features, h.Width)
	p.hidden = c.linear("hidden.weight", he(h.Width), h.Width, h.Width)
	p.hidden.bias = c.next("hidden.bias", 0, 0, h.Width)
	p.score = c.next("score.weight", 0, 0.1/root, h.Width)
	if h.PerNode {
		p.node = c.linear("node.weight", 0.3/root, h.Width, h.Width)
	}
	p.rest = c
	return p
}

// Forward implements [Block].
func (h *Head) Forward(out []float32, in ...[]float32) {
	if h.Rows.Len() == 0 {
		return
	}
	h.Prepare(in...)
	blocks := min((h.Rows.Len()+blockRows-1)/blockRows, keptValues/(blockRows*h.Width))
	h.kept.resize(blocks * blockRows * h.Width)
	h.score(out, *h.Rows, blocks*blockRows)
}

// Prepare is the part of Forward that does not depend on the rows.
func (h *Head) Prepare(in ...[]float32) {
	h.take(in[0])
	h.graphContext = kernel.Resize(h.graphContext, h.Batch.Graphs()*h.Width)
	h.params.graph.forward(h.graphContext, in[1], h.Batch.Graphs(), false)
	if h.PerNode {
		n := h.Batch.Nodes()
		h.nodeContext = kernel.Resize(h.nodeContext, n*h.Width)
		h.params.node.forward(h.nodeContext, in[2], n, false)
		kernel.AddRows(h.nodeContext, h.graphContext, h.Width, h.indices[:n], h.Batch.members.to, nil)
	}
}

func (h *Head) take(params []float32) {
	h.params = h.split(cursor{flat: params})
	h.block.resize(blockRows * h.Width)
	for i := len(h.indices); i < max(blockRows, h.Batch.Nodes()); i++ {
		h.indices = append(h.indices, int32(i))
	}
}

// Context returns what Prepare made of each node, [nodes, Width], for a head with PerNode.
func (h *Head) Context() []float32 { return h.nodeContext }

// Adopt takes the place of Prepare, with a copy of some rows that Context gave for the same parameters.
func (h *Head) Adopt(params, context []float32) {
	h.take(params)
	h.nodeContext = append(h.nodeContext[:0], context...)
}

// Score is the rest of Forward. It may be called many times after one Prepare.
func (h *Head) Score(out []float32, rows Rows) { h.score(out, rows, 0) }

func (h *Head) score(out []float32, rows Rows, keptRows int) {
	for start := 0; start < rows.Len(); start += blockRows {
		end, a := min(start+blockRows, rows.Len()), h.block
		if start < keptRows {
			a = h.keptFrom(start)
		}
		h.activate(a, rows.Owners[start:end], h.read(rows, start, end))
		kernel.DotRows(out[start:end], a.second, h.params.score)
	}
}

// read returns the features of some rows with nothing between them. They hold until the next call.
func (h *Head) read(rows Rows, start, end int) []float32 {
	if h.Unread == 0 {
		return rows.Features[start*h.Features:]
	}
	h.packed = h.packed[:0]
	for row := start; row < end; row++ {
		h.packed = append(h.packed, rows.Features[row*(h.Features+h.Unread):][:h.Features]...)
	}
	return h.packed
}

func (h *Head) keptFrom(row int) activations {
	return activations{h.kept.first[row*h.Width:], h.kept.second[row*h.Width:]}
}

// activate computes one block of rows.
func (h *Head) activate(a activations, owners []int32, features []float32) {
	p := h.params.row.product(features, len(owners))
	p.Bias, p.BiasRows, p.ReLU = h.graphContext, owners, true
	if h.PerNode {
		p.Bias = h.nodeContext
	}
	p.Into(a.first)
	h.params.hidden.forward(a.second, a.first, len(owners), true)
}

// Backward implements [Block].
func (h *Head) Backward(dIn [][]float32, dOut, _ []float32, in ...[]float32) {
	if h.Rows.Len() == 0 {
		for _, d := range dIn {
			clear(d)
		}
		return
	}
	h.backward(dIn, in, func(d *headParams, dContext []float32) { h.backwardRows(d, dContext, dOut) })
}

// backward takes the contexts' gradient, which rows adds up, on to the embeddings.
func (h *Head) backward(dIn, in [][]float32, rows func(d *headParams, dContext []float32)) {
	clear(dIn[0])
	h.grads = h.split(cursor{flat: dIn[0]})
	d, graphs, nodes := &h.grads, h.Batch.Graphs(), h.Batch.Nodes()
	h.dGraphContext = append(h.dGraphContext[:0], make([]float32, graphs*h.Width)...)
	if h.PerNode {
		h.dNodeContext = append(h.dNodeContext[:0], make([]float32, nodes*h.Width)...)
		rows(d, h.dNodeContext)
		d.node.accumulate(in[2], h.dNodeContext, nodes)
		h.params.node.transposed(&h.scratch).forward(dIn[2], h.dNodeContext, nodes, false)
		kernel.AddRows(h.dGraphContext, h.dNodeContext, h.Width, h.Batch.members.to, h.indices, nil)
	} else {
		rows(d, h.dGraphContext)
	}
	d.graph.accumulate(in[1], h.dGraphContext, graphs)
	h.params.graph.transposed(&h.scratch).forward(dIn[1], h.dGraphContext, graphs, false)
}

func (h *Head) backwardRows(d *headParams, dContext, dOut []float32) {
	h.dFirst, h.dSecond = kernel.Resize(h.dFirst, blockRows*h.Width), kernel.Resize(h.dSecond, blockRows*h.Width)
	back := h.params.hidden.transposed(&h.scratch)
	score, dScore := linear{in: 1, out: h.Width, weight: h.params.score}, linear{in: 1, out: h.Width, weight: d.score}
	for start := 0; start < h.Rows.Len(); start += blockRows {
		n := min(blockRows, h.Rows.Len()-start)
		owners, features := h.Rows.Owners[start:start+n], h.read(*h.Rows, start, start+n)
		a := h.block
		if start*h.Width < len(h.kept.first) {
			a = h.keptFrom(start)
		} else {
			h.activate(a, owners, features)
		}

		dScore.accumulate(dOut[start:], a.second, n)
		score.gated(h.dSecond, dOut[start:], a.second, n)
		d.hidden.accumulate(a.first, h.dSecond, n)
		back.gated(h.dFirst, h.dSecond, a.first, n)
		d.row.accumulate(features, h.dFirst, n)
		kernel.AddRows(dContext, h.dFirst, h.Width, owners, h.indices, nil)
	}
}
