package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

func TestDispatchingMomentByMomentIsRunningOnline(t *testing.T) {
	generator := gen.DefaultShopGenerator()
	generator.StreamJobs = 20
	generator.Loads = []float64{2} // so that some jobs are late
	for seed := range uint64(3) {
		orders, err := generator.Stream(rand.New(rand.NewPCG(seed, 2)))
		if err != nil {
			t.Fatal(err)
		}
		for _, method := range []string{"ppo", "atcs"} {
			got, err := run(t.Context(), orders, method)
			if err != nil {
				t.Fatal(err)
			}
			options := place.DefaultOptions()
			options.Rules = map[string]string{"objectives": "tardiness", "online": "true"}
			options.Methods = []string{method}
			whole, err := place.Shop(t.Context(), orders, options)
			if err != nil {
				t.Fatal(err)
			}
			if want := whole.Front[0].Named["tardiness"]; want == 0 || math.Abs(got-want) > 1e-6*want {
				t.Errorf("seed %d: %s has a tardiness of %g, and in one run %g", seed, method, got, want)
			}
		}
	}
}
