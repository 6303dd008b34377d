package gnn_test

import (
	"fmt"
	"log"

	"gorgonia.org/gorgonia"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
)

// This averages the nodes of two graphs, first directly and then with a gradient.
func Example() {
	batch := &gnn.Batch{Readout: gnn.Average}
	batch.Add(2, []envs.Edge{{From: 0, To: 1}})
	batch.Add(1, nil)
	pool := &gnn.Pool{Batch: batch, Width: 1}
	features, means := []float32{1, 3, 10}, make([]float32, 2)

	pool.Forward(means, features)
	fmt.Println("means:", means)

	g := gorgonia.NewGraph()
	x, dMeans := gnn.Vector(g, "x", features), gnn.Vector(g, "dMeans", []float32{1, 1})
	pooled := gorgonia.Must(gnn.Apply("pool", pool, len(means), x))
	grads, err := gorgonia.Backpropagate(gorgonia.Nodes{pooled}, gorgonia.Nodes{dMeans}, gorgonia.Nodes{x})
	if err != nil {
		log.Fatal(err)
	}
	program, err := gnn.Compile(grads...)
	if err != nil {
		log.Fatal(err)
	}
	if err := program.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("gradient of their sum:", program.Outputs[0])
	// Output:
	// means: [2 10]
	// gradient of their sum: [0.5 0.5 1]
}
