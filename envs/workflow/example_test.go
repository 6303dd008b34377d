package workflow_test

import (
	"fmt"
	"log"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
)

// A task sends 20 MB to its child on a faster device, which takes two seconds.
func Example() {
	instance, err := workflow.NewInstance(&gen.Workflow{
		Tasks:        []gen.Task{{ID: "fetch", Work: 10}, {ID: "encode", Work: 40}},
		Dependencies: []gen.Dependency{{Parent: 0, Child: 1, Bytes: 20e6}},
		Devices: []gen.Device{ // prices are for an hour, and bandwidths in MB/s
			{Name: "small", Speed: 1, Price: 3.6, Bandwidth: 10}, {Name: "large", Speed: 4, Price: 36, Bandwidth: 10},
		},
	}, workflow.Lease)
	if err != nil {
		log.Fatal(err)
	}
	table := instance.NewTimetable()
	fmt.Printf("%+v\n", table.Place(0, 0))
	fmt.Printf("%+v\n", table.Place(1, 1))
	fmt.Printf("time %.2f, cost %.2f\n", table.Objectives().Time, table.Objectives().Cost)
	// Output:
	// {Start:0 Finish:10}
	// {Start:12 Finish:22}
	// time 22.00, cost 0.11
}
