package search_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/search"
)

// The greedy rule fills in the front of a small placement problem.
func ExampleDecoding() {
	generator, rng := gen.DefaultPlacementGenerator(), rand.New(rand.NewPCG(1, 2))
	generator.Jobs, generator.Devices = 3, 4
	instance, err := placement.NewInstance(generator.Generate(rng), 0)
	if err != nil {
		log.Fatal(err)
	}
	players := search.Players{envs.Conditioned: search.With(envs.Rule(envs.Greedy).Chooser)}
	front, err := search.Decoding{Greedy: 100}.Front(context.Background(), instance, players, rng)
	if err != nil {
		log.Fatal(err)
	}
	for _, solution := range front {
		fmt.Println(solution.Time, solution.Cost, solution.Choices)
	}
	// Output:
	// 21 180 [0 0 0 0 0 0 0 0 0]
	// 40 123 [2 2 2 0 0 0 0 0 0]
	// 59 66 [0 0 0 2 2 2 2 2 2]
	// 78 9 [2 2 2 2 2 2 2 2 2]
}

// Search finds the front of the same problem from one solution, which has every task on the cloud.
func ExampleImproving() {
	generator, rng := gen.DefaultPlacementGenerator(), rand.New(rand.NewPCG(1, 2))
	generator.Jobs, generator.Devices = 3, 4
	instance, err := placement.NewInstance(generator.Generate(rng), 0)
	if err != nil {
		log.Fatal(err)
	}
	start := envs.Solution{Choices: slices.Repeat([]int32{int32(instance.Cloud())}, instance.Tasks())}
	instance.Decoder()(&start)
	front, err := search.Improving{Moves: 10_000}.Improve(context.Background(), instance, []envs.Solution{start}, rng)
	if err != nil {
		log.Fatal(err)
	}
	for _, solution := range front {
		fmt.Println(solution.Time, solution.Cost)
	}
	// Output:
	// 21 180
	// 40 123
	// 59 66
	// 78 9
}
