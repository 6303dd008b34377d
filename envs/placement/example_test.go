package placement_test

import (
	"fmt"
	"log"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gen"
)

// One job of two tasks moves from the cloud to a slower, nearer and cheaper fog device.
func Example() {
	instance, err := placement.NewInstance(gen.Placement{
		Jobs: 1, Work: []float64{4, 8}, Edges: []envs.Edge{{From: 0, To: 1}},
		Devices: []envs.Device{{Speed: 1, Cost: 1, Latency: 1}, {Speed: 4, Cost: 10, Latency: 5}}, // the cloud is last
	}, 0)
	if err != nil {
		log.Fatal(err)
	}
	assignment := instance.OnCloud()
	fmt.Println(envs.TimeAndCost().Map(assignment.Objectives()))
	for task := range int32(2) {
		assignment.Move(task, 0)
		fmt.Println(envs.TimeAndCost().Map(assignment.Objectives()))
	}
	// Output:
	// map[cost:20 time:8]
	// map[cost:11 time:12]
	// map[cost:2 time:13]
}
