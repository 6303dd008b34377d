package gnn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
)

func TestNeighboursAndGraphsArePooledEachInTheirOwnWay(t *testing.T) {
	for _, c := range []struct {
		neighbours, readout Pooling
		predecessors, graph float32
	}{{Sum, Average, 6, 5}, {Average, Sum, 3, 15}} {
		batch, x := &Batch{Neighbours: c.neighbours, Readout: c.readout}, []float32{2, 4, 9}
		batch.Add(3, []envs.Edge{{From: 0, To: 2}, {From: 1, To: 2}})
		joined, graph := make([]float32, 3*directions), make([]float32, 1)
		batch.messages.apply(joined, x, 1)
		(&Pool{Batch: batch, Width: 1}).Forward(graph, x)
		if !slices.Equal(joined, []float32{0, 9, 0, 9, c.predecessors, 0}) ||
			math.Abs(float64(graph[0]-c.graph)) > 1e-5 {
			t.Errorf("%+v: the neighbours give %v, and the graph %v", c, joined, graph)
		}
	}
}

// Each ReLU halves the mean square, and He's weights double it. The norm then brings it to 1, before a last ReLU.
func TestANewLayerKeepsTheSizeOfItsInput(t *testing.T) {
	const nodes, width = 64, 128
	rng, batch := rand.New(rand.NewPCG(1, 1)), new(Batch)
	var ring []envs.Edge
	for node := range int32(nodes) {
		ring = append(ring, envs.Edge{From: node, To: (node + 1) % nodes})
	}
	batch.Add(nodes, ring)
	draw := func(params ...Param) (values []float32) {
		for _, p := range params {
			for range p.Size() {
				values = append(values, float32(p.Mean+p.Deviation*rng.NormFloat64()))
			}
		}
		return values
	}
	layer, out := &GIN{Batch: batch, In: width, Width: width}, make([]float32, nodes*width)
	layer.Forward(out, draw(layer.Params()...), draw(Param{Shape: []int{nodes, width}, Deviation: 1}))
	for name, c := range map[string]struct {
		values []float32
		want   float64
	}{"hidden": {layer.hidden, 1}, "mixed": {layer.mixed, 2}, "out": {out, 0.5}} {
		var meanSquare float64
		for _, v := range c.values {
			meanSquare += float64(v*v) / (nodes * width)
		}
		if math.Abs(meanSquare/c.want-1) > 0.2 {
			t.Errorf("%s has the mean square %.2f, want about %g", name, meanSquare, c.want)
		}
	}
	if gain := layer.split(cursor{flat: draw(layer.Params()...)}).gain; slices.Min(gain) != 1 || slices.Max(gain) != 1 {
		t.Errorf("the norm's gains start at %v", gain)
	}
}
