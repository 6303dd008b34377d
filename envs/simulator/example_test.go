package simulator_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator"
)

// An episode chooses each knob's value in turn. A formula takes the place of a simulator's run here.
func Example() {
	space := simulator.Space{
		{Name: "cores", Values: []string{"1", "2", "3", "4"}}, {Name: "cache", Values: []string{"off", "on"}},
	}
	judge := func(_ context.Context, p simulator.Point, weight envs.Goal) (envs.Objectives, float64, error) {
		cores, cache := float64(p[0]+1), float64(p[1])
		result := envs.Objectives{Time: 60 / cores / (1 + cache), Cost: cores + cache}
		fmt.Printf("%v: time %v, cost %v\n", space.Values(p), result.Time, result.Cost)
		return result, -weight.Objective(result), nil
	}
	episode, err := simulator.NewGame(space, judge).Start(context.Background(), envs.TimeWeight(0.5))
	if err != nil {
		log.Fatal(err)
	}
	for _, value := range []int{2, 1} {
		if _, err := episode.Step(context.Background(), 0, value); err != nil {
			log.Fatal(err)
		}
	}
	// Output: [3 on]: time 10, cost 4
}
