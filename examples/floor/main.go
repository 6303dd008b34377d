// Floor drives a simulated shop through place.Dispatch, as a real one's control system would.
//
//	go run ./examples/floor
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

func main() {
	generator := gen.DefaultShopGenerator()
	generator.StreamJobs = 100
	orders, err := generator.Stream(rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		log.Fatal(err)
	}
	for _, method := range []string{"ppo", "atcs", "fifo"} {
		tardiness, err := run(context.Background(), orders, method)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-4s  tardiness %.0f\n", method, tardiness)
	}
}

// run releases the orders over time, and asks what to start whenever one arrives or a machine becomes free.
func run(ctx context.Context, orders *gen.Shop, method string) (tardiness float64, _ error) {
	options := place.DefaultOptions()
	options.Rules = map[string]string{"objectives": "tardiness"}
	options.Methods = []string{method}

	state := &gen.Shop{Machines: slices.Clone(orders.Machines), Setups: orders.Setups}
	coming := orders.Jobs
	for now := 0.0; len(coming)+len(state.Jobs) > 0; now = nextEvent(state, coming, now) {
		for len(coming) > 0 && coming[0].Release <= now {
			state.Jobs = append(state.Jobs, coming[0])
			coming = coming[1:]
		}
		started, err := place.Dispatch(ctx, state, now, options)
		if err != nil {
			return 0, err
		}
		for _, task := range started.Tasks {
			tardiness += begin(state, task)
		}
	}
	return tardiness, nil
}

// begin gives a job's next operation to a machine. If it is the job's last, it returns the job's tardiness.
func begin(state *gen.Shop, task envs.Assignment) (tardiness float64) {
	j := slices.IndexFunc(state.Jobs, func(job gen.ShopJob) bool { return job.OperationID(0) == task.ID })
	m := slices.IndexFunc(state.Machines, func(machine gen.Machine) bool { return machine.Name == task.Device })
	job := &state.Jobs[j]
	state.Machines[m].Available = task.Finish
	state.Machines[m].Family = job.FamilyName()
	job.Release = task.Finish
	job.Operations = job.Operations[1:]
	if len(job.Operations) == 0 {
		tardiness = job.Weight * max(task.Finish-job.DueTime(), 0)
		state.Jobs = slices.Delete(state.Jobs, j, j+1)
	}
	return tardiness
}

func nextEvent(state *gen.Shop, coming []gen.ShopJob, now float64) float64 {
	next := math.Inf(1)
	if len(coming) > 0 {
		next = coming[0].Release
	}
	for _, machine := range state.Machines {
		if machine.Available > now {
			next = min(next, machine.Available)
		}
	}
	return next
}
