package gnn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
)

// Two graphs, of four and three nodes. Node 6 has no edge.
var (
	sizes   = []int{4, 3}
	graphOf = []int{0, 0, 0, 0, 1, 1, 1}
	edges   = [][]envs.Edge{{{From: 0, To: 1}, {From: 0, To: 3}, {From: 1, To: 3}, {From: 2, To: 3}}, {{From: 1, To: 0}}}
)

const (
	nodes, graphs = 7, 2
	inWidth       = 3
	rowWidth      = 5
	rowCount      = 101 // more than two of a head's blocks
	spare         = 40  // room in the fused buffers beyond the live rows
)

func normal(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(0.4 * rng.NormFloat64())
	}
	return values
}

// weighted is a block that sums its first values with fixed factors.
type weighted []float32

func (w weighted) Forward(out []float32, in ...[]float32) {
	out[0] = 0
	for i, factor := range w {
		out[0] += factor * in[0][i]
	}
}

func (w weighted) Backward(dIn [][]float32, dOut, _ []float32, _ ...[]float32) {
	for i, factor := range w {
		dIn[0][i] = factor * dOut[0]
	}
}

// stock builds the same network from Gorgonia's own ops, with dense matrices, in float64.
type stock struct {
	g      *G.ExprGraph
	params G.Nodes
	names  int
}

func (s *stock) matrix(rows, columns int, at func(i, j int) float64) *G.Node {
	data := make([]float64, rows*columns)
	for i := range data {
		data[i] = at(i/columns, i%columns)
	}
	s.names++
	value := tensor.New(tensor.WithShape(rows, columns), tensor.WithBacking(data))
	return G.NewMatrix(s.g, tensor.Float64,
		G.WithName(fmt.Sprint("m", s.names)), G.WithShape(rows, columns), G.WithValue(value))
}

func (s *stock) from(values []float32, rows, columns int) *G.Node {
	return s.matrix(rows, columns, func(i, j int) float64 { return float64(values[i*columns+j]) })
}

// take turns flat parameters into named matrices.
func (s *stock) take(layout []gnn.Param, flat []float32) map[string]*G.Node {
	named := map[string]*G.Node{}
	for _, p := range layout {
		columns := p.Shape[len(p.Shape)-1]
		named[p.Name], flat = s.from(flat, p.Size()/columns, columns), flat[p.Size():]
		s.params = append(s.params, named[p.Name])
	}
	return named
}

func (s *stock) filled(rows, columns int, v float64) *G.Node {
	return s.matrix(rows, columns, func(int, int) float64 { return v })
}

func mul(a, b *G.Node) *G.Node { return G.Must(G.Mul(a, b)) }
func add(a, b *G.Node) *G.Node { return G.Must(G.Add(a, b)) }
func relu(a *G.Node) *G.Node   { return G.Must(G.Rectify(a)) }

func (s *stock) plusRow(x, row *G.Node) *G.Node {
	return add(x, mul(s.filled(x.Shape()[0], 1, 1), row))
}

// pooling returns the matrix that combines, for each of some rows, the nodes that has accepts.
func (s *stock) pooling(rows int, kind gnn.Pooling, has func(row, node int) bool) *G.Node {
	return s.matrix(rows, nodes, func(row, node int) float64 {
		count := 0.0
		for other := range nodes {
			if has(row, other) {
				count++
			}
		}
		switch {
		case !has(row, node):
			return 0
		case kind == gnn.Average:
			return 1 / count
		}
		return 1
	})
}

func hasEdge(from, to int) bool {
	first := 0
	for g, list := range edges {
		for _, e := range list {
			if first+int(e.From) == from && first+int(e.To) == to {
				return true
			}
		}
		first += sizes[g]
	}
	return false
}

func (s *stock) gin(p map[string]*G.Node, x *G.Node, kind gnn.Pooling) *G.Node {
	before := mul(s.pooling(nodes, kind, func(row, node int) bool { return hasEdge(node, row) }), x)
	after := mul(s.pooling(nodes, kind, hasEdge), x)
	in := x.Shape()[1]
	var joined *G.Node
	for view, part := range []*G.Node{x, before, after} {
		wide := mul(part, s.oneHot(in, 3*in, func(i int) int { return view*in + i }))
		if joined != nil {
			wide = add(joined, wide)
		}
		joined = wide
	}
	hidden := relu(s.plusRow(mul(joined, p["hidden.weight"]), p["hidden.bias"]))
	mixed := s.plusRow(mul(hidden, p["output.weight"]), p["output.bias"])
	width := mixed.Shape()[1]
	meanSquare := mul(G.Must(G.Square(mixed)), s.filled(width, width, 1/float64(width)))
	normed := G.Must(G.HadamardDiv(mixed, G.Must(G.Sqrt(add(meanSquare, s.filled(nodes, width, 1e-5))))))
	return relu(s.plusRow(G.Must(G.HadamardProd(normed, mul(s.filled(nodes, 1, 1), p["norm.gain"]))), p["norm.bias"]))
}

func (s *stock) oneHot(rows, columns int, column func(row int) int) *G.Node {
	return s.matrix(rows, columns, func(i, j int) float64 {
		if j == column(i) {
			return 1
		}
		return 0
	})
}

func (s *stock) head(p map[string]*G.Node, rows gnn.Rows, pooled, embedded *G.Node) *G.Node {
	context := s.plusRow(mul(pooled, p["graph.weight"]), p["graph.bias"])
	if embedded != nil {
		membership := s.oneHot(nodes, graphs, func(i int) int { return graphOf[i] })
		context = add(mul(embedded, p["node.weight"]), mul(membership, context))
	}
	owned := mul(s.oneHot(rowCount, context.Shape()[0], func(i int) int { return int(rows.Owners[i]) }), context)
	first := relu(add(owned, mul(s.from(rows.Features, rowCount, rowWidth), p["row.weight"])))
	second := relu(s.plusRow(mul(first, p["hidden.weight"]), p["hidden.bias"]))
	return G.Must(G.HadamardProd(second, mul(s.filled(rowCount, 1, 1), p["score.weight"])))
}

func runGraph(t *testing.T, g *G.ExprGraph) {
	t.Helper()
	if err := G.NewTapeMachine(g).RunAll(); err != nil {
		t.Fatal(err)
	}
}

func TestFusedOpsAgreeWithStockOps(t *testing.T) {
	for _, width := range []int{5, 16, 43} {
		for _, kind := range []gnn.Pooling{gnn.Sum, gnn.Average} {
			for _, perNode := range []bool{true, false} {
				t.Run(fmt.Sprint(width, kind, perNode), func(t *testing.T) { compareWithStock(t, width, kind, perNode) })
			}
		}
	}
}

func compareWithStock(t *testing.T, width int, kind gnn.Pooling, perNode bool) {
	rng := rand.New(rand.NewPCG(1, uint64(width)))
	batch := &gnn.Batch{Neighbours: kind, Readout: kind}
	for g, size := range sizes {
		batch.Add(size, edges[g])
	}
	var rows gnn.Rows
	for range rowCount {
		rows.Add(rng.Int32N(map[bool]int32{true: nodes, false: graphs}[perNode]), 1, normal(rng, rowWidth))
	}
	first, second := &gnn.GIN{Batch: batch, In: inWidth, Width: width}, &gnn.GIN{Batch: batch, In: width, Width: width}
	head := &gnn.Head{Batch: batch, Rows: &rows, Features: rowWidth, Width: width, PerNode: perNode}
	layouts := [][]gnn.Param{first.Params(), second.Params(), head.Params()}
	features, factors := normal(rng, nodes*inWidth+spare), normal(rng, rowCount)

	g, s := G.NewGraph(), &stock{g: G.NewGraph()}
	var inputs G.Nodes
	var named []map[string]*G.Node
	for i, layout := range layouts {
		flat := normal(rng, gnn.Size(layout))
		inputs, named = append(inputs, gnn.Vector(g, fmt.Sprint("params", i), flat)), append(named, s.take(layout, flat))
	}
	inputs = append(inputs, gnn.Vector(g, "features", features))

	embedded := G.Must(gnn.Apply("first", first, nodes*width+spare, inputs[0], inputs[3]))
	embedded = G.Must(gnn.Apply("second", second, nodes*width+spare, inputs[1], embedded))
	pool := &gnn.Pool{Batch: batch, Width: width}
	operands := G.Nodes{inputs[2], G.Must(gnn.Apply("pool", pool, graphs*width+spare, embedded))}
	if perNode {
		operands = append(operands, embedded)
	}
	loss := G.Must(gnn.Apply("loss", weighted(factors), 1, G.Must(gnn.Apply("head", head, rowCount+spare, operands...))))
	grads, err := G.Backpropagate(G.Nodes{loss}, G.Nodes{gnn.Vector(g, "one", []float32{1})}, inputs)
	if err != nil {
		t.Fatal(err)
	}
	outputs := append(G.Nodes{loss}, grads...)
	program, err := gnn.Compile(outputs...)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // the second run shows that nothing carries over
		if err := program.Run(); err != nil {
			t.Fatal(err)
		}
	}
	got := slices.Concat(program.Outputs...)
	runGraph(t, g)
	for i, at := 0, got; i < len(outputs); i++ {
		taped := outputs[i].Value().(*tensor.Dense).Float32s()
		if !slices.Equal(taped, at[:len(taped)]) {
			t.Fatalf("output %d differs between the program and the tape machine", i)
		}
		at = at[len(taped):]
	}

	x := s.from(features, nodes, inWidth)
	stockEmbedded := s.gin(named[1], s.gin(named[0], x, kind), kind)
	pooled := mul(s.pooling(graphs, kind, func(row, node int) bool { return graphOf[node] == row }), stockEmbedded)
	if !perNode {
		stockEmbedded = nil
	}
	stockLoss := G.Must(G.Sum(mul(s.from(factors, 1, rowCount), s.head(named[2], rows, pooled, stockEmbedded))))
	stockGrads, err := G.Grad(stockLoss, append(s.params, x)...)
	if err != nil {
		t.Fatal(err)
	}
	// The tape reuses a value's memory once it is no longer needed, so each result is read into a copy.
	values := make([]G.Value, len(stockGrads)+1)
	for i, node := range append(G.Nodes{stockLoss}, stockGrads...) {
		G.Read(node, &values[i])
	}
	runGraph(t, s.g)

	want := []float64{values[0].Data().(float64)}
	for _, value := range values[1:] {
		want = append(want, value.Data().([]float64)...)
	}
	if len(got) != len(want)+spare {
		t.Fatalf("got %d values, want %d", len(got)-spare, len(want))
	}
	for i, w := range want {
		if !(math.Abs(float64(got[i])-w) <= 1e-3*(1+math.Abs(w))) {
			t.Fatalf("value %d (0 is the loss, the rest its gradient) is %g, want %g", i, got[i], w)
		}
	}
}

func TestPanicInABlockBecomesAnError(t *testing.T) {
	g := G.NewGraph()
	G.Must(gnn.Apply("short", weighted{1, 2, 3}, 1, gnn.Vector(g, "x", []float32{1, 2})))
	if err := G.NewTapeMachine(g).RunAll(); err == nil || !strings.Contains(err.Error(), "op short") {
		t.Fatalf("got %v", err)
	}
}

func TestCompileTakesNoStockOpButTheSumOfTwoVectors(t *testing.T) {
	g := G.NewGraph()
	x, y := gnn.Vector(g, "x", []float32{1, 2, 3}), gnn.Vector(g, "y", []float32{10, 20, 30})
	program, err := gnn.Compile(add(x, y))
	if err != nil {
		t.Fatal(err)
	}
	if err := program.Run(); err != nil || !slices.Equal(program.Outputs[0], []float32{11, 22, 33}) {
		t.Errorf("got %v, %v", program.Outputs, err)
	}
	for _, node := range []*G.Node{G.Must(G.HadamardProd(x, y)), G.Must(G.Sub(x, y)), add(x, G.NewConstant(float32(1)))} {
		if _, err := gnn.Compile(node); err == nil || !strings.Contains(err.Error(), "not a fused op") {
			t.Errorf("%v: got %v", node.Op(), err)
		}
	}
}
