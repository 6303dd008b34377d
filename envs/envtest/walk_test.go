package envtest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
)

// idler is a walker that stays where it began, but for one fault.
type idler struct {
	start, at envs.Solution
	quick     envs.Objectives
	walks     int
	fault     func(*idler)
}

func (w *idler) Begin(start envs.Solution, _ envs.Goal, _ envs.Objectives, _ *rand.Rand) int {
	w.start, w.at, w.quick, w.walks = start, start, start.Objectives, w.walks+1
	w.fault(w)
	return 1
}

func (w *idler) Step(float64) (envs.Objectives, int) { return w.quick, 0 }
func (w *idler) Solution() envs.Solution             { return w.at }

type walked struct {
	envs.Instance
	fault func(*idler)
}

func (w walked) Describe() envs.Description {
	return envs.Description{Walker: func() envs.Walker { return &idler{fault: w.fault} }}
}

func TestAWalkersFaultsAreCaught(t *testing.T) {
	problem := toy.Default()
	instance, err := problem.Generate(rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	if err := checkInstance(t.Context(), problem, walked{instance, func(*idler) {}}, nil); err != nil {
		t.Fatal(err)
	}
	for want, fault := range map[string]func(*idler){
		"changed the solution": func(w *idler) { slices.Reverse(w.start.Order) },
		"went another way":     func(w *idler) { w.quick.Time += float64(w.walks) },
		"cannot be played":     func(w *idler) { w.at.Steps = w.at.Steps[:1] },
		"playing it gives":     func(w *idler) { w.at.Cost /= 2 },
		"step promised":        func(w *idler) { w.quick.Time /= 2 },
	} {
		err := checkInstance(t.Context(), problem, walked{instance, fault}, nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
