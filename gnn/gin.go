package gnn

import "github.com/ppotrain/ppotrain/internal/kernel"

// GIN is a graph isomorphism layer for directed graphs. Its inputs are the parameters and x [nodes, In]. For each
// node v, where pool is the batch's sum or average of rows:
//
//	joined = pool(x[u] for edges u→v) ‖ pool(x[u] for edges v→u)        [nodes, 2·In]
//	hidden = ReLU((x[v] ‖ joined)·hidden.weight + hidden.bias)          [nodes, Width]
//	mixed  = hidden·output.weight + output.bias                         [nodes, Width]
//	out    = ReLU(mixed/√(mean(mixed²) + 1e-5) ⊙ norm.gain + norm.bias) [nodes, Width]
//
// The mean is over one node's row, so a graph gets the same result alone as in a batch.
type GIN struct {
	Batch     *Batch
	In, Width int
	// Leaf says that x is data, whose gradient nobody reads and Backward need not compute.
	Leaf bool

	joined, hidden, mixed, inverse []float32
	dMixed, dHidden, scratch       []float32
}

// Params lists the layer's parameters in their flat order.
func (l *GIN) Params() (params []Param) {
	l.split(cursor{list: &params})
	return params
}

// ginParams are a layer's parameters, or their gradients.
type ginParams struct {
	hidden, output linear
	gain, bias     []float32
}

func (l *GIN) split(c cursor) (p ginParams) {
	p.hidden = c.linear("hidden.weight", he((1+directions)*l.In), (1+directions)*l.In, l.Width)
	p.hidden.bias = c.next("hidden.bias", 0, 0, l.Width)
	p.output = c.linear("output.weight", he(l.Width), l.Width, l.Width)
	p.output.bias = c.next("output.bias", 0, 0, l.Width)
	p.gain = c.next("norm.gain", 1, 0, l.Width)
	p.bias = c.next("norm.bias", 0, 0, l.Width)
	return p
}

// Forward implements [Block].
func (l *GIN) Forward(out []float32, in ...[]float32) {
	p, x, n := l.split(cursor{flat: in[0]}), in[1], l.Batch.Nodes()
	l.joined, l.inverse = kernel.Resize(l.joined, n*directions*l.In), kernel.Resize(l.inverse, n)
	l.hidden, l.mixed = kernel.Resize(l.hidden, n*l.Width), kernel.Resize(l.mixed, n*l.Width)

	l.Batch.messages.apply(l.joined, x, l.In)
	own, neighbours := p.hidden.cut(l.In) // two products, so that x is not copied beside joined
	own.forward(l.hidden, x, n, false)
	neighbours.addThenReLU(l.hidden, l.joined, n)
	p.output.forward(l.mixed, l.hidden, n, false)
	kernel.Norm(out, l.inverse, l.mixed, p.gain, p.bias)
}

// Backward implements [Block].
func (l *GIN) Backward(dIn [][]float32, dOut, out []float32, in ...[]float32) {
	clear(dIn[0])
	p, d, n := l.split(cursor{flat: in[0]}), l.split(cursor{flat: dIn[0]}), l.Batch.Nodes()
	l.dMixed, l.dHidden = kernel.Resize(l.dMixed, n*l.Width), kernel.Resize(l.dHidden, n*l.Width)

	kernel.NormBackward(l.dMixed, d.gain, d.bias, dOut, out, l.inverse, l.mixed, p.gain)
	d.output.accumulate(l.hidden, l.dMixed, n)
	p.output.transposed(&l.scratch).gated(l.dHidden, l.dMixed, l.hidden, n)
	dOwn, dNeighbours := d.hidden.cut(l.In)
	dOwn.accumulate(in[1], l.dHidden, n)
	dNeighbours.accumulate(l.joined, l.dHidden, n)
	if l.Leaf {
		return
	}
	dJoined := l.joined // no longer needed, and warm in the cache
	own, neighbours := p.hidden.cut(l.In)
	own.transposed(&l.scratch).forward(dIn[1], l.dHidden, n, false)
	neighbours.transposed(&l.scratch).forward(dJoined, l.dHidden, n, false)
	l.Batch.messages.addTransposed(dIn[1][:n*l.In], dJoined, l.In)
}

// Pool is graph pooling. Its input is x [nodes, Width], and for each graph g:
//
//	out = the sum or average of x[v] over g's nodes v   [graphs, Width]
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
	clear(dIn[0][:p.Batch.Nodes()*p.Width])
	p.Batch.members.addTransposed(dIn[0], dOut, p.Width)
}
