package envs_test

import (
	"fmt"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
)

func ExampleWeight_Code() {
	for _, w := range []envs.Goal{envs.TimeWeight(0), envs.TimeWeight(0.25), envs.TimeWeight(0.7), envs.TimeWeight(1)} {
		fmt.Println(w.Code(), w.Weights.Time, w.Weights.Cost)
	}
	// Output:
	// 010 0 1
	// t0.25 0.25 0.75
	// 73 0.7 0.3
	// 100 1 0
}

func TestParseCode(t *testing.T) {
	for code, want := range map[string]envs.Goal{"010": envs.TimeWeight(0), "100": envs.TimeWeight(1), "37": envs.TimeWeight(0.3), "W55": envs.TimeWeight(0.5), "t0.25": envs.TimeWeight(0.25), "T0.5": envs.TimeWeight(0.5), "t1e-09": envs.TimeWeight(1e-9)} {
		if got, err := envs.ParseCode(code); err != nil || got != want {
			t.Errorf("%q gave %v, %v", code, got, err)
		}
	}
	for _, code := range []string{"", "10", "8", "56", "0.5", "t1.5", "tNaN", "t-0.1", "../55"} {
		if got, err := envs.ParseCode(code); err == nil {
			t.Errorf("%q gave %v", code, got)
		}
	}
}

func TestPrefersBreaksTiesOnlyAtTheEnds(t *testing.T) {
	for _, c := range []struct {
		w    envs.Goal
		a, b envs.Objectives
		want bool
	}{
		{envs.TimeWeight(1), envs.Objectives{Time: 5, Cost: 1}, envs.Objectives{Time: 5, Cost: 2}, true},
		{envs.TimeWeight(1), envs.Objectives{Time: 6, Cost: 1}, envs.Objectives{Time: 5, Cost: 2}, false},
		{envs.TimeWeight(0), envs.Objectives{Time: 1, Cost: 5}, envs.Objectives{Time: 2, Cost: 5}, true},
		{envs.TimeWeight(0), envs.Objectives{Time: 2, Cost: 5}, envs.Objectives{Time: 2, Cost: 5}, false},
		{envs.TimeWeight(0.5), envs.Objectives{Time: 1, Cost: 3}, envs.Objectives{Time: 3, Cost: 1}, false},
		{envs.TimeWeight(0.5), envs.Objectives{Time: 1, Cost: 2}, envs.Objectives{Time: 3, Cost: 1}, true},
	} {
		if got := c.w.Prefers(c.a, c.b); got != c.want {
			t.Errorf("weight %v prefers %v to %v: %t", c.w, c.a, c.b, got)
		}
	}
}

func TestALabelNamesItsWeightsAgain(t *testing.T) {
	for count := 2; count <= envs.MaxObjectives; count++ {
		for _, goal := range envs.Goals(count) {
			label := make(envs.ObjectiveList, count).Label(goal.Code())
			if got, err := envs.ParseCode(label); err != nil || got != goal {
				t.Errorf("%v is labelled %s, which is read as %v: %v", goal, label, got, err)
			}
		}
	}
	for _, label := range []string{"0:0:0", "1:-1", "1:1:1:1:1", "1:x", "1:inf"} {
		if goal, err := envs.ParseCode(label); err == nil {
			t.Errorf("%s is read as %v", label, goal)
		}
	}
}
