package place_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

func Example() {
	w := &gen.Workflow{
		Tasks:        []gen.Task{{ID: "prepare", Work: 600}, {ID: "train", Work: 7200}},
		Dependencies: []gen.Dependency{{Parent: 0, Child: 1, Bytes: 1e9}},
		Devices: []gen.Device{
			{Name: "laptop", Speed: 1, Price: 0.1, Bandwidth: 100},
			{Name: "server", Speed: 8, Price: 2, Bandwidth: 100},
		},
	}
	result, err := place.Workflow(context.Background(), w, place.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	onTime := result.Front.Within(30*60, math.Inf(1))
	for _, task := range onTime.Cheapest().Tasks {
		fmt.Println(task.ID, task.Device, task.Start, task.Finish)
	}
	// Output:
	// prepare laptop 0 600
	// train server 610 1510
}
