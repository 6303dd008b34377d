package place_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

func ExampleShop() {
	on := func(machine int, duration float64) gen.Mode { return gen.Mode{Machine: machine, Duration: duration} }
	shop := &gen.Shop{
		Machines: []gen.Machine{{Name: "fast", Power: 9}, {Name: "slow", Power: 2}},
		Jobs: []gen.ShopJob{
			{Name: "gear", Due: new(4.0), Weight: 1, Operations: []gen.Operation{{Name: "mill", Modes: []gen.Mode{on(0, 3), on(1, 7)}}}},
			{Name: "shaft", Weight: 1, Operations: []gen.Operation{{Name: "turn", Modes: []gen.Mode{on(1, 5)}}}},
		},
	}
	options := place.DefaultOptions()
	options.Rules = map[string]string{"objectives": "tardiness,energy"}
	result, err := place.Shop(context.Background(), shop, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, schedule := range result.Front {
		fmt.Println(schedule.Named, "gear is done at", schedule.Jobs[0].Finish)
	}
	// Output:
	// map[energy:37 tardiness:0] gear is done at 3
	// map[energy:24 tardiness:3] gear is done at 7
}

func TestAWorkflowThatIsAShopKeepsItsTasksOrder(t *testing.T) {
	w := &gen.Workflow{
		Devices:      []gen.Device{gen.ShopDevice("m")},
		Tasks:        []gen.Task{{ID: "last", Work: 1}, {ID: "other", Work: 2}, {ID: "first", Work: 3}},
		Durations:    []float64{1, 2, 3},
		Dependencies: []gen.Dependency{{Parent: 2, Child: 0}},
	}
	result, err := place.Workflow(t.Context(), w, place.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	if result.Objectives.String() != "makespan" {
		t.Errorf("it was solved in %s", result.Objectives)
	}
	for i, task := range result.Front[0].Tasks {
		if task.ID != w.Tasks[i].ID || task.Finish-task.Start != w.Durations[i] {
			t.Errorf("task %d is %+v", i, task)
		}
	}
}
