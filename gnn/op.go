package gnn

import (
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Apply adds a block to its inputs' graph as one fused, differentiable op.
//
// Every input, and the result, is a float32 vector whose length is a capacity; size is the result's. The name must
// be unique in the graph, because Gorgonia merges ops that look alike. The op owns its buffers, so a run allocates
// none, and the node's value lasts only until the next run.
func Apply(name string, block Block, size int, inputs ...*gorgonia.Node) (*gorgonia.Node, error) {
	forward := &forwardOp{op: newOp(name, len(inputs), size), block: block}
	forward.run = func(in [][]float32) { block.Forward(forward.data, in...) }
	return gorgonia.ApplyOp(forward, inputs...)
}

// Vector returns an input node that reads data in place.
func Vector(g *gorgonia.ExprGraph, name string, data []float32) *gorgonia.Node {
	return gorgonia.NewVector(g, tensor.Float32,
		gorgonia.WithName(name), gorgonia.WithShape(len(data)), gorgonia.WithValue(dense(data)))
}

func floats(value gorgonia.Value) ([]float32, error) {
	if t, ok := value.(*tensor.Dense); ok && t.Dtype() == tensor.Float32 {
		return t.Float32s(), nil
	}
	return nil, fmt.Errorf("gnn: expected a float32 tensor, found %T", value)
}

func dense(data []float32) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(data)), tensor.WithBacking(data))
}

// op is a Gorgonia op from vectors to a vector of its own.
type op struct {
	name  string
	in    [][]float32
	data  []float32
	value *tensor.Dense
	run   func(in [][]float32)
}

func newOp(name string, arity, size int) *op {
	data := make([]float32, size)
	return &op{name: name, in: make([][]float32, arity), data: data, value: dense(data), run: func([][]float32) {}}
}

func (o *op) Do(values ...gorgonia.Value) (_ gorgonia.Value, err error) {
	for i, value := range values {
		o.in[i], err = floats(value)
		if err != nil {
			return nil, err
		}
	}
	return o.value, o.call()
}

func (o *op) call() (err error) {
	// A tape machine runs ops on a goroutine of its own, where no caller could recover.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("gnn: op %s: %v", o.name, cause)
		}
	}()
	o.run(o.in)
	return nil
}

func (o *op) Type() hm.Type {
	vector := hm.Type(gorgonia.TensorType{Dims: 1, Of: tensor.Float32})
	return hm.NewFnType(slices.Repeat([]hm.Type{vector}, len(o.in)+1)...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return tensor.Shape{len(o.data)}, nil
}

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}

func (o *op) WriteHash(h hash.Hash) { h.Write([]byte(o.name)) }
func (o *op) Arity() int            { return len(o.in) }
func (o *op) String() string        { return o.name }
func (*op) ReturnsPtr() bool        { return false }
func (*op) CallsExtern() bool       { return false }
func (*op) OverwritesInput() int    { return -1 }

type forwardOp struct {
	*op
	block Block
}

func (*forwardOp) DiffWRT(inputs int) []bool { return slices.Repeat([]bool{true}, inputs) }

// SymDiff adds one op that runs Backward and yields the first input's gradient. A Gorgonia op has one output, so
// each further gradient is an op that waits for that one and yields the buffer that it filled.
func (f *forwardOp) SymDiff(inputs gorgonia.Nodes, output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	n := len(inputs)
	ops, dIn := make([]*op, n), make([][]float32, n)
	for i, input := range inputs {
		arity := 1
		if i == 0 {
			arity = n + 2
		}
		ops[i] = newOp(fmt.Sprintf("%s.grad%d", f.name, i), arity, input.Shape().TotalSize())
		dIn[i] = ops[i].data
	}
	ops[0].run = func(in [][]float32) { f.block.Backward(dIn, in[n+1], in[n], in[:n]...) }

	grads, operands := make(gorgonia.Nodes, n), append(slices.Clone(inputs), output, grad)
	for i := range grads {
		var err error
		grads[i], err = gorgonia.ApplyOp(ops[i], operands...)
		if err != nil {
			return nil, err
		}
		operands = gorgonia.Nodes{grads[0]}
	}
	return grads, nil
}
