package gnn

import "github.com/ppotrain/ppotrain/internal/kernel"

// Constant is the encoder that sees nothing. Its inputs are the parameters and the nodes' rows, which it neither reads
// nor differentiates. For each node:
//
//	out = embedding   [nodes, Width]
type Constant struct {
	Batch *Batch
	Width int
}

// Params lists the one parameter.
func (c *Constant) Params() []Param { return []Param{{Name: "embedding", Shape: []int{c.Width}}} }

// Forward implements [Block].
func (c *Constant) Forward(out []float32, in ...[]float32) {
	for node := range c.Batch.Nodes() {
		copy(out[node*c.Width:], in[0][:c.Width])
	}
}

// Backward implements [Block].
func (c *Constant) Backward(dIn [][]float32, dOut, _ []float32, _ ...[]float32) {
	clear(dIn[0])
	kernel.SumRows(dIn[0][:c.Width], dOut[:c.Batch.Nodes()*c.Width])
}
