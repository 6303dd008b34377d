package workflow_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
)

func TestMOHEFTIsADefaultOnlyWhereItIsQuick(t *testing.T) {
	for size, want := range map[[2]int]bool{{20_000, 2}: true, {20_001, 2}: false, {2000, 500}: true, {2000, 501}: false} {
		w := new(gen.Workflow)
		for task := range size[0] {
			w.Tasks = append(w.Tasks, gen.Task{ID: strconv.Itoa(task), Work: 1})
		}
		for device := range size[1] {
			w.Devices = append(w.Devices, gen.Device{Name: strconv.Itoa(device), Speed: 1, Price: 1, Bandwidth: 1})
		}
		instance, err := workflow.NewInstance(w, workflow.Lease)
		if err != nil {
			t.Fatal(err)
		}
		if got := instance.Describe().Heuristics; slices.Contains(got, "moheft") != want {
			t.Errorf("%d tasks on %d devices get %v", size[0], size[1], got)
		}
	}
}
