package cluster_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs/cluster"
)

// Two of the usual schedulers run the same workload of synthetic jobs.
func Example() {
	settings := cluster.DefaultSettings()
	settings.Cluster.Nodes, settings.Jobs = 4, []int{20}
	problem, err := cluster.NewProblem(*settings)
	if err != nil {
		log.Fatal(err)
	}
	instance, err := problem.NewInstance(problem.Workload(rand.New(rand.NewPCG(1, 1))))
	if err != nil {
		log.Fatal(err)
	}
	for _, rule := range instance.Describe().Rules {
		if rule.Name != "fifo" && rule.Name != "optimus" {
			continue
		}
		front, err := rule.Front(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: mean completion %.0f s, %.0f GPU-hours\n", rule.Name, front[0].Time, front[0].Cost)
	}
	// Output:
	// fifo: mean completion 976 s, 21 GPU-hours
	// optimus: mean completion 924 s, 19 GPU-hours
}
