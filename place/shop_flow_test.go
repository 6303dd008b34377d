package place_test

import (
	"fmt"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

func TestAShopsFlowOverTime(t *testing.T) {
	one := make([]gen.Operation, 1)
	plan := place.ShopPlan{
		Shop: &gen.Shop{
			Machines: make([]gen.Machine, 2),
			Jobs:     []gen.ShopJob{{Operations: one}, {Release: 1, Operations: one}, {Release: 3, Operations: one}},
		},
		Tasks: []envs.Assignment{{Start: 0, Finish: 3}, {Start: 2, Finish: 6, Setup: 1}, {Start: 5, Finish: 8, Setup: 2}},
	}
	if got := fmt.Sprint(plan.WorkInProgress()); got != "[{0 1} {1 2} {3 2} {6 1} {8 0}]" {
		t.Errorf("the work in progress is %s", got)
	}
	if got := fmt.Sprint(plan.MachineUse(2)); got != "[{0 0.625} {4 0.625}] [{0 0.25} {4 0.125}]" {
		t.Errorf("the machines' use is %s", got)
	}
}
