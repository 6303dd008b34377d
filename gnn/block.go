package gnn

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Block is a differentiable function of flat buffers. Buffers may be longer than the live rows, which the block
// knows by other means; it neither reads nor writes the rest. A block keeps activations between Forward and
// Backward, so it serves one goroutine.
type Block interface {
	Forward(out []float32, in ...[]float32)
	// Backward overwrites each dIn[i] with the gradient of in[i], given the gradient of the latest Forward's out.
	Backward(dIn [][]float32, dOut, out []float32, in ...[]float32)
}

// Param describes one tensor within a block's flat parameters.
type Param struct {
	Name  string
	Shape []int
	// A new network draws each value from a normal distribution.
	Mean, Deviation float64
}

// Size returns the number of values.
func (p Param) Size() int {
	size := 1
	for _, n := range p.Shape {
		size *= n
	}
	return size
}

// Size returns the number of values in all the params.
func Size(params []Param) int {
	size := 0
	for _, p := range params {
		size += p.Size()
	}
	return size
}

// cursor walks a block's tensors in their flat order. It cuts each from flat or, if list is set, describes it there.
// A block's split method is thus the one place that states its tensors' names, shapes and order.
type cursor struct {
	flat []float32
	list *[]Param
}

func (c *cursor) next(name string, mean, deviation float64, shape ...int) (values []float32) {
	if c.list != nil {
		*c.list = append(*c.list, Param{name, slices.Clone(shape), mean, deviation})
		return nil
	}
	size := Param{Shape: shape}.Size()
	values, c.flat = c.flat[:size:size], c.flat[size:]
	return values
}

// he is the deviation of He's initialisation, for weights that feed a ReLU.
func he(inputs int) float64 { return math.Sqrt(2 / float64(inputs)) }

// linear is the map x·weight + bias, or the gradient of one.
type linear struct {
	in, out      int
	weight, bias []float32
}

func (c *cursor) linear(name string, deviation float64, in, out int) linear {
	return linear{in: in, out: out, weight: c.next(name, 0, deviation, in, out)}
}

// cut divides the map into one of the first inputs, which takes the bias, and one of the rest.
func (l *linear) cut(inputs int) (first, rest linear) {
	at := inputs * l.out
	return linear{inputs, l.out, l.weight[:at:at], l.bias}, linear{l.in - inputs, l.out, l.weight[at:], nil}
}

// product returns the map applied to the first rows of x.
func (l *linear) product(x []float32, rows int) kernel.Product {
	return kernel.Product{M: rows, N: l.out, K: l.in, A: x, B: l.weight, Bias: l.bias}
}

func (l *linear) forward(y, x []float32, rows int, relu bool) {
	p := l.product(x, rows)
	p.ReLU = relu
	p.Into(y)
}

// gathered sets each row i of y to ReLU(x[i]·weight + biases[rows[i]]).
func (l *linear) gathered(y, x, biases []float32, rows []int32) {
	p := l.product(x, len(rows))
	p.Bias, p.BiasRows, p.ReLU = biases, rows, true
	p.Into(y)
}

// addThenReLU sets y to ReLU(y + x·weight).
func (l *linear) addThenReLU(y, x []float32, rows int) {
	p := l.product(x, rows)
	p.Accumulate, p.ReLU = true, true
	p.Into(y)
}

// accumulate adds to l, a gradient, what the rows of x and dy contribute.
func (l *linear) accumulate(x, dy []float32, rows int) {
	(&kernel.Product{M: l.in, N: l.out, K: rows, A: x, TransposeA: true, B: dy, Accumulate: true}).Into(l.weight)
	if l.bias != nil {
		kernel.SumRows(l.bias, dy[:rows*l.out])
	}
}

// transposed returns the map that takes dy to dx, keeping its weights in scratch.
func (l *linear) transposed(scratch *[]float32) *linear {
	*scratch = kernel.Resize(*scratch, len(l.weight))
	kernel.Transpose(*scratch, l.weight, l.in, l.out)
	return &linear{in: l.out, out: l.in, weight: *scratch}
}

// gated is forward for a transposed map, through the ReLU that produced activation.
func (l *linear) gated(dx, dy, activation []float32, rows int) {
	p := l.product(dy, rows)
	p.Gate = activation
	p.Into(dx)
}

// addThenGate is gated for a dx that already holds a part of the gradient.
func (l *linear) addThenGate(dx, dy, activation []float32, rows int) {
	p := l.product(dy, rows)
	p.Accumulate, p.Gate = true, activation
	p.Into(dx)
}
