package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

// Two jobs each ask for the whole cluster, so under FIFO the second waits for the first.
func Example() {
	set, err := traces.Synthetic("")
	if err != nil {
		log.Fatal(err)
	}
	application, err := set.Application("synthetic-large")
	if err != nil {
		log.Fatal(err)
	}
	workload := []sim.Request{
		{Name: "first", Application: application, GPUs: 64, Batch: 4096},
		{Name: "second", Submitted: 100, Application: application, GPUs: 64, Batch: 4096},
	}
	result, err := sim.Run(context.Background(), sim.DefaultConfig(), workload, sim.FIFO{})
	if err != nil {
		log.Fatal(err)
	}
	for _, stint := range result.Timeline {
		fmt.Printf("%s: from %.0f to %.0f s\n", result.Jobs[stint.Job].Name, stint.Start, stint.End)
	}
	// Output:
	// first: from 60 to 11527 s
	// second: from 11580 to 23047 s
}
