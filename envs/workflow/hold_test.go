package workflow

import (
	"math"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

func TestATaskIsHeldBackSoThatADearMachineDoesNotIdle(t *testing.T) {
	in, err := NewInstance(&gen.Workflow{
		Tasks:        []gen.Task{{ID: "warm"}, {ID: "prep"}, {ID: "train"}},
		Dependencies: []gen.Dependency{{Parent: 0, Child: 2}, {Parent: 1, Child: 2}},
		Devices:      []gen.Device{{Name: "cpu", Speed: 1, Price: 0.05, Bandwidth: 1}, {Name: "gpu", Speed: 1, Price: 30, Bandwidth: 1}},
		Durations:    []float64{gen.Forbidden, 60, 3600, gen.Forbidden, gen.Forbidden, 60},
	}, Lease)
	if err != nil {
		t.Fatal(err)
	}
	eager, err := in.NewSchedule([]envs.Assignment{
		{ID: "warm", Device: "gpu", Finish: 60}, {ID: "prep", Device: "cpu", Finish: 3600}, {ID: "train", Device: "gpu", Start: 3600, Finish: 3660},
	})
	if err != nil {
		t.Fatal(err)
	}
	held := eager.HoldBack(0)
	followed := held.NewFollower().Follow([]float64{1, 1, 1})
	if got := held.Totals(); got.Time != 3660 || math.Abs(got.Cost-1.05) > 1e-9 || followed != got || held.Slots[0].Start != 3540 {
		t.Errorf("%v became %v, which is followed as %v", eager.Totals(), got, followed)
	}
}
