package gnn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The gradient is a sum over rows, so it must not matter whether a row's activations were kept or computed again.
func TestRowsPastTheKeptOnesGetTheSameGradient(t *testing.T) {
	const width, features, few = 16, 3, 5
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(rng.NormFloat64())
		}
		return values
	}
	var batch Batch
	batch.Add(1, nil)
	head := &Head{Batch: &batch, Rows: new(Rows), Features: features, Width: width}
	params, graph, last, dLast := draw(Size(head.Params())), draw(width), draw(few*features), draw(few)
	gradient := func(before int) []float32 {
		head.Rows.Reset()
		head.Rows.Add(0, before+few, append(draw(before*features), last...))
		out, dIn := make([]float32, before+few), [][]float32{make([]float32, len(params)), make([]float32, width)}
		head.Forward(out, params, graph)
		head.Backward(dIn, append(make([]float32, before), dLast...), out, params, graph)
		return slices.Concat(dIn...)
	}
	want := gradient(0)
	for i, got := range gradient(keptValues/width + blockRows) {
		if math.Abs(float64(got-want[i])) > 1e-4*(1+math.Abs(float64(want[i]))) {
			t.Fatalf("value %d is %g, want %g", i, got, want[i])
		}
	}
}
