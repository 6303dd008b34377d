package gnn

import (
	"fmt"
	"reflect"

	"gorgonia.org/gorgonia"

	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Program runs a differentiated graph of fused ops on the caller's goroutine. Gorgonia's tape machine gives the
// same values, but hands each run to another thread, and with it often to another core and a cold cache.
type Program struct {
	// Outputs holds the values of the nodes given to [Compile], as of the latest Run.
	Outputs [][]float32
	ops     []*op
	values  map[*gorgonia.Node][]float32
}

// Compile orders the ops that some nodes depend on. These must come from [Apply], from [Vector], or from
// differentiating such nodes.
func Compile(outputs ...*gorgonia.Node) (*Program, error) {
	p := &Program{values: map[*gorgonia.Node][]float32{}}
	for _, node := range outputs {
		value, err := p.add(node)
		if err != nil {
			return nil, err
		}
		p.Outputs = append(p.Outputs, value)
	}
	return p, nil
}

// sumOp is the op with which Gorgonia adds the gradients of a node that has several consumers. Its type is not
// exported, and is shared by all the element-wise operators, so it is known by a sample.
var sumOp = func() gorgonia.Op {
	x := Vector(gorgonia.NewGraph(), "x", make([]float32, 2))
	return gorgonia.Must(gorgonia.Add(x, x)).Op()
}()

// add returns the buffer of a node, after scheduling it behind its operands.
func (p *Program) add(node *gorgonia.Node) (value []float32, err error) {
	if value, known := p.values[node]; known {
		return value, nil
	}
	var o *op
	switch own := node.Op().(type) {
	case nil:
		return floats(node.Value())
	case *forwardOp:
		o = own.op
	case *op:
		o = own
	default:
		if !reflect.DeepEqual(own, sumOp) {
			return nil, fmt.Errorf("gnn: %v is not a fused op or a sum", own)
		}
		o = newOp("sum", 2, node.Shape().TotalSize())
		o.run = func(in [][]float32) {
			copy(o.data, in[0])
			kernel.Add(o.data, in[1])
		}
	}
	for i, operands := 0, node.Graph().From(node.ID()); operands.Next(); i++ {
		o.in[i], err = p.add(operands.Node().(*gorgonia.Node))
		if err != nil {
			return nil, err
		}
	}
	p.ops, p.values[node] = append(p.ops, o), o.data
	return o.data, nil
}

// Run computes the outputs from the inputs' present values.
func (p *Program) Run() error {
	for _, o := range p.ops {
		if err := o.call(); err != nil {
			return err
		}
	}
	return nil
}
