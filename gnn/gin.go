package gnn

import (
	"math"

	"github.com/ppotrain/ppotrain/internal/kernel"
)

// GIN is a graph isomorphism layer. It sets each node beside the pooled rows of its predecessors and of its
// successors, and applies a two-layer perceptron, a per-node RMS norm and a ReLU.
//
// Its inputs are the parameters and x [nodes, In]; its output is [nodes, Width].
type GIN struct {
	Batch     *Batch
	In, Width int
	// Leaf says that x is data, whose gradient nobody reads and Backward need not compute.
	Leaf bool

	joined, hidden, mixed, inverse []float32
	dMixed, dHidden, scratch       []float32
}

// Params lists the layer's parameters in their flat order.
func (l *GIN) Params() []Param {
	inputs := (1 + views) * l.In
	return []Param{
		{Name: "hidden.weight", Shape: []int{inputs, l.Width}, Deviation: math.Sqrt(2 / float64(inputs))},
		{Name: "hidden.bias", Shape: []int{l.Width}},
		{Name: "output.weight", Shape: []int{l.Width, l.Width}, Deviation: math.Sqrt(2 / float64(l.Width))},
		{Name: "output.bias", Shape: []int{l.Width}},
		{Name: "norm.gain", Shape: []int{l.Width}, Mean: 1},
		{Name: "norm.bias", Shape: []int{l.Width}},
	}
}

type ginParams struct {
	own, others, output linear // own and others are the hidden layer's rows for the node and for its neighbours
	gain, bias          []float32
}

func (l *GIN) split(c cursor) ginParams {
	own, others := c.linear(l.In, l.Width, false), c.linear(views*l.In, l.Width, false)
	own.bias = c.next(l.Width)
	return ginParams{own, others, c.linear(l.Width, l.Width, true), c.next(l.Width), c.next(l.Width)}
}

// Forward implements [Block].
func (l *GIN) Forward(out []float32, in ...[]float32) {
	p, x, n := l.split(in[0]), in[1], l.Batch.Nodes()
	l.joined, l.inverse = kernel.Resize(l.joined, n*views*l.In), kernel.Resize(l.inverse, n)
	l.hidden, l.mixed = kernel.Resize(l.hidden, n*l.Width), kernel.Resize(l.mixed, n*l.Width)

	l.Batch.messages.apply(l.joined, x, l.In)
	p.own.forward(l.hidden, x, n, false)
	others := p.others.product(l.joined, n)
	others.Accumulate, others.ReLU = true, true
	others.Into(l.hidden)
	p.output.forward(l.mixed, l.hidden, n, false)
	kernel.Norm(out, l.inverse, l.mixed, p.gain, p.bias)
}

// Backward implements [Block].
func (l *GIN) Backward(dIn [][]float32, dOut, out []float32, in ...[]float32) {
	clear(dIn[0])
	p, d, n := l.split(in[0]), l.split(dIn[0]), l.Batch.Nodes()
	l.dMixed, l.dHidden = kernel.Resize(l.dMixed, n*l.Width), kernel.Resize(l.dHidden, n*l.Width)

	kernel.NormBackward(l.dMixed, d.gain, d.bias, dOut, out, l.inverse, l.mixed, p.gain)
	d.output.accumulate(l.hidden, l.dMixed, n)
	back := p.output.transposed(&l.scratch)
	back.gated(l.dHidden, l.dMixed, l.hidden, n)
	d.own.accumulate(in[1], l.dHidden, n)
	d.others.accumulate(l.joined, l.dHidden, n)
	if l.Leaf {
		return
	}
	dJoined := l.joined // no longer needed, and warm in the cache
	back = p.own.transposed(&l.scratch)
	back.forward(dIn[1], l.dHidden, n, false)
	back = p.others.transposed(&l.scratch)
	back.forward(dJoined, l.dHidden, n, false)
	l.Batch.messages.addTransposed(dIn[1][:n*l.In], dJoined, l.In)
}

// Pool is graph pooling. Its input is [nodes, Width] and its output [graphs, Width].
type Pool struct {
	Batch *Batch
	Width int
}

// Forward implements [Block].
func (p *Pool) Forward(out []float32, in ...[]float32) {
	p.Batch.members.apply(out[:p.Batch.Graphs()*p.Width], in[0], p.Width)
}

// Backward implements [Block].
func (p *Pool) Backward(dIn [][]float32, dOut, _ []float32, _ ...[]float32) {
	dNodes := dIn[0][:p.Batch.Nodes()*p.Width]
	clear(dNodes)
	p.Batch.members.addTransposed(dNodes, dOut, p.Width)
}
