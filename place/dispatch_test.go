package place_test

import (
	"math/rand/v2"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

func TestDispatchTakesAnEmptyListOfMethodsForThePolicy(t *testing.T) {
	options := place.DefaultOptions()
	options.Rules = map[string]string{"objectives": "tardiness"}
	options.Methods = []string{}
	started, err := place.Dispatch(t.Context(), new(gen.Shop), 0, options)
	if err != nil || started.Method != "ppo" {
		t.Errorf("got %+v, %v", started, err)
	}
}

// BenchmarkDispatch is one decision in an idle shop at which twenty jobs wait.
func BenchmarkDispatch(b *testing.B) {
	generator := gen.DefaultShopGenerator()
	generator.StreamJobs = 20
	state, err := generator.Stream(rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		b.Fatal(err)
	}
	now := state.Jobs[len(state.Jobs)-1].Release
	for _, method := range []string{"ppo", "atcs"} {
		b.Run(method, func(b *testing.B) {
			options := place.DefaultOptions()
			options.Rules = map[string]string{"objectives": "tardiness"}
			options.Methods = []string{method}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := place.Dispatch(b.Context(), state, now, options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
