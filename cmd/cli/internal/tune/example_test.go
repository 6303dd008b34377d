package tune_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/tune"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator"
)

// server stands in for a simulator. It gains nothing from more than two cores.
type server struct{}

func (server) Space() simulator.Space {
	return simulator.Space{{Name: "cores", Values: []string{"1", "2", "3", "4"}}}
}

func (server) Observes() bool { return false }

func (server) Run(_ context.Context, point simulator.Point) (simulator.Result, error) {
	cores := float64(point[0] + 1)
	result := envs.Objectives{Time: 60 / min(cores, 2), Cost: cores}
	return simulator.Result{Status: simulator.OK, Objectives: result}, nil
}

func Example() {
	trials, err := tune.Search(context.Background(), server{}, "grid", tune.DefaultConfig())
	if err != nil {
		log.Fatal(err)
	}
	for _, i := range tune.Front(trials) {
		fmt.Printf("%v: time %v, cost %v\n", server{}.Space().Values(trials[i].Point), trials[i].Time, trials[i].Cost)
	}
	// Output:
	// [2]: time 30, cost 2
	// [1]: time 60, cost 1
}
