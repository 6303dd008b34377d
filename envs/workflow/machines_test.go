package workflow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
)

// twoMachines has a task that waits for memory, one that waits for cores, and one that waits for a link.
func twoMachines() *gen.Workflow {
	return &gen.Workflow{
		Tasks: []gen.Task{
			{ID: "a", Work: 20, Cores: 2, Memory: 6}, {ID: "memory", Work: 10, Cores: 1, Memory: 3},
			{ID: "beside", Work: 8, Cores: 2, Memory: 2}, {ID: "cores", Work: 4, Cores: 4}, {ID: "far", Work: 6, Cores: 64},
		},
		Dependencies: []gen.Dependency{{Parent: 0, Child: 4, Bytes: 8e6}},
		Devices: []gen.Device{
			{Name: "vm", Speed: 2, Price: 3600, Bandwidth: 100, Cores: 4, Memory: 8, Boot: 30, Increment: 25, Power: 7200, Idle: 3600},
			{Name: "plain", Speed: 1, Price: 7200, Bandwidth: 100, Boot: 5, Minimum: 60, Power: 3600},
		},
		Links: []gen.Link{{From: 0, To: 1, Bandwidth: 2, Latency: 0.5}},
	}
}

func TestAWorkedExampleOnMachines(t *testing.T) {
	const slots = "[{30 41} {41 47} {30 35} {47 50} {45.5 52.5}]"
	// The first machine's cores are busy for (11×2 + 6 + 5×2 + 3×4) / 4 = 12.5 s, and the second for 7 s.
	for rules, want := range map[workflow.Rules]string{
		{Overhead: 1}:                         "170 [{0 0 50 50 62.5} {1 40.5 100.5 120 7}]",
		{Overhead: 1, Cost: workflow.Energy}:  "69.5 [{0 0 50 50 62.5} {1 40.5 100.5 120 7}]",
		{Overhead: 1, Billing: workflow.Busy}: "26.5 [{0 30 50 12.5 25} {1 45.5 52.5 14 7}]",
	} {
		w, devices := twoMachines(), []int32{0, 0, 0, 0, 1}
		table := newInstance(t, w, rules).NewTimetable()
		var placed []envs.Slot
		for task, device := range devices {
			placed = append(placed, table.Place(int32(task), device))
		}
		if got := fmt.Sprint(placed, table.Objectives().Cost, rules.Bill(w, devices, placed)); got != slots+" "+want {
			t.Errorf("%+v: got %s, want %s %s", rules, got, slots, want)
		}
	}
}

func TestBadRulesNameTheirFault(t *testing.T) {
	w := twoMachines()
	w.Devices[1].Power = 0
	for rules, want := range map[workflow.Rules]string{
		{Overhead: -1}: "--overhead is -1", {Cost: workflow.Energy}: `every device's power_w, and "plain" has none`,
	} {
		if _, err := rules.NewInstance(w); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", rules, err, want)
		}
	}
}

func TestALinkTellsTwinsApart(t *testing.T) {
	w := &gen.Workflow{Tasks: []gen.Task{{ID: "t", Work: 1}}, Links: []gen.Link{{From: 3, To: 1, Bandwidth: 9}}}
	for _, name := range []string{"a", "linked", "twin", "source"} {
		w.Devices = append(w.Devices, gen.Device{Name: name, Speed: 1, Price: 1, Bandwidth: 1})
	}
	episode, _ := newInstance(t, w, workflow.Rules{}).Start(t.Context(), envs.TimeWeight(0.5))
	episode.Candidates()
	if got := fmt.Sprint(episode.Options(0).IDs); got != "[0 1 3]" {
		t.Errorf("offered %s, want all but the twin", got)
	}
}
