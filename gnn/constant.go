package gnn

import "github.com/ppotrain/ppotrain/internal/kernel"

// Constant is the encoder that sees nothing of a graph. Its inputs are the parameters and the nodes' rows, which it does
// not differentiate. It reads only the last Shared values of a row, which are no features of the node but the same in
// all, such as the objectives' weight. For each node:
//
//	out = embedding + shared · slope   [nodes, Width]
type Constant struct {
	Batch             *Batch
	In, Shared, Width int
}

// Params lists the embedding, and the slope if any values are shared.
func (c *Constant) Params() []Param {
	params := []Param{{Name: "embedding", Shape: []int{c.Width}}}
	if c.Shared > 0 {
		params = append(params, Param{Name: "slope", Shape: []int{c.Shared, c.Width}, Deviation: 1})
	}
	return params
}

func (c *Constant) shared(rows []float32, node int) []float32 {
	end := (node + 1) * c.In
	return rows[end-c.Shared : end]
}

// Forward implements [Block].
func (c *Constant) Forward(out []float32, in ...[]float32) {
	embedding, slope := in[0][:c.Width], in[0][c.Width:]
	for node := range c.Batch.Nodes() {
		row := out[node*c.Width:][:c.Width]
		copy(row, embedding)
		for i, x := range c.shared(in[1], node) {
			addScaled(row, x, slope[i*c.Width:])
		}
	}
}

// Backward implements [Block].
func (c *Constant) Backward(dIn [][]float32, dOut, _ []float32, in ...[]float32) {
	clear(dIn[0])
	dEmbedding, dSlope := dIn[0][:c.Width], dIn[0][c.Width:]
	kernel.SumRows(dEmbedding, dOut[:c.Batch.Nodes()*c.Width])
	for node := range c.Batch.Nodes() {
		for i, x := range c.shared(in[1], node) {
			addScaled(dSlope[i*c.Width:][:c.Width], x, dOut[node*c.Width:])
		}
	}
}

func addScaled(sum []float32, factor float32, values []float32) {
	for i := range sum {
		sum[i] += factor * values[i]
	}
}
