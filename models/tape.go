package models

import (
	"fmt"
	"sync"

	"gorgonia.org/gorgonia"

	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Tape differentiates a loss with respect to a model's parameters, on a compiled Gorgonia graph of fused ops. It
// serves one goroutine.
type Tape struct {
	// Inputs are what the next Run works on.
	Inputs Inputs

	model    *Model
	loss     gnn.Block
	network  *network
	capacity capacity
	program  *gnn.Program
	features []float32
}

// capacity is what the graph's fixed shapes can hold: nodes, graphs, and the rows of each head.
type capacity [2 + Heads]int

// NewTape returns a tape that reads the model's parameters in place. The loss takes the four heads' outputs, in
// the order of [Head], and gives one value.
func (m *Model) NewTape(loss gnn.Block) *Tape {
	t := &Tape{model: m, loss: loss}
	t.network = newNetwork(m, &t.Inputs)
	return t
}

// Run computes the loss of Inputs and adds its gradient to grad, which is laid out as the parameters are.
func (t *Tape) Run(grad []float32) error {
	if t.grow() {
		if err := t.compile(); err != nil {
			t.capacity = capacity{}
			return fmt.Errorf("compiling the network: %w", err)
		}
	}
	copy(t.features, t.Inputs.features)
	if err := t.program.Run(); err != nil {
		return fmt.Errorf("running the network: %w", err)
	}
	for _, dPart := range t.program.Outputs {
		kernel.Add(grad[:len(dPart)], dPart)
		grad = grad[len(dPart):]
	}
	return nil
}

// grow raises the capacity to fit the inputs, and reports whether it had to. Gorgonia sums gradients over the
// whole capacity of the embeddings, so those get less room to spare than the rows do.
func (t *Tape) grow() (grown bool) {
	need := capacity{t.Inputs.batch.Nodes(), t.Inputs.batch.Graphs()}
	room := capacity{need[0]/8 + 2, need[1]/8 + 2}
	for h, rows := range t.Inputs.Rows {
		need[2+h], room[2+h] = rows.Len(), rows.Len()+2
	}
	for i := range need {
		if need[i] >= t.capacity[i] {
			t.capacity[i], grown = need[i]+room[i], true
		}
	}
	return grown
}

// compiling serialises graph construction, during which Gorgonia uses package-level state.
var compiling sync.Mutex

func (t *Tape) compile() (err error) {
	compiling.Lock()
	defer compiling.Unlock()
	g, width := gorgonia.NewGraph(), t.model.Config.Hidden
	apply := func(name string, block gnn.Block, size int, inputs ...*gorgonia.Node) (node *gorgonia.Node) {
		if err == nil {
			node, err = gnn.Apply(name, block, size, inputs...)
		}
		return node
	}
	t.network.bind(t.model.Params)
	params, paramsOf := gorgonia.Nodes{}, map[*part]*gorgonia.Node{}
	for _, p := range t.network.parts {
		paramsOf[p] = gnn.Vector(g, p.name+".params", p.values)
		params = append(params, paramsOf[p])
	}

	t.features = make([]float32, t.capacity[0]*t.model.nodeInputs())
	nodes := gnn.Vector(g, "features", t.features)
	for _, layer := range t.network.layers {
		nodes = apply(layer.name, layer.Block, t.capacity[0]*width, paramsOf[layer], nodes)
	}
	graphs := apply("pool", t.network.pool, t.capacity[1]*width, nodes)
	var outputs gorgonia.Nodes
	for h, head := range t.network.heads {
		inputs := gorgonia.Nodes{paramsOf[head.part], graphs}
		if head.perNode {
			inputs = append(inputs, nodes)
		}
		outputs = append(outputs, apply(head.name, head.Block, t.capacity[2+h], inputs...))
	}
	loss := apply("loss", t.loss, 1, outputs...)
	if err != nil {
		return err
	}

	dLoss := gnn.Vector(g, "one", []float32{1})
	grads, err := gorgonia.Backpropagate(gorgonia.Nodes{loss}, gorgonia.Nodes{dLoss}, params)
	if err != nil {
		return err
	}
	t.program, err = gnn.Compile(grads...)
	return err
}
