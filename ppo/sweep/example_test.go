package sweep_test

import (
	"context"
	"fmt"
	"os"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

func ExamplePareto() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	settings, err := sweep.DefaultSettings(placement.Name)
	if err != nil {
		panic(err)
	}
	problem := placement.DefaultSettings()
	problem.Generator.Jobs = 3
	settings.Problem = problem
	options := sweep.DefaultOptions(dir)
	options.Updates = 2

	run, err := sweep.Pareto(context.Background(), settings, options, envs.At(envs.TimeWeight(0.9))) // and 5/5, which it starts from
	if err != nil {
		panic(err)
	}
	for _, weight := range run.Weights {
		fmt.Println(weight.Code, len(weight.Updates))
	}
	// Output:
	// 91 2
	// 55 2
}
