package online

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
)

// sights plays a stream at random, and returns the features of each decision before a time, with the real slots.
func sights(t *testing.T, stream *Stream, time float64) (features [][]float32, slots []floor.Slot) {
	t.Helper()
	f := stream.Begin()
	f.Slots = make([]floor.Slot, len(stream.Operations))
	of := floor.Totals{floor.Tardiness: 1, floor.Energy: 0.1}
	e := NewEpisode(f, stream.Price(of), of, func(*floor.Totals) envs.Objectives { return envs.Objectives{} })
	rng := rand.New(rand.NewPCG(1, 1))
	for !f.Done() {
		candidates := e.Candidates()
		if f.Now < time {
			features = append(features, slices.Concat(candidates.Features, candidates.State))
		}
		if _, err := e.Step(t.Context(), rng.IntN(len(candidates.Nodes)), 0); err != nil {
			t.Fatal(err)
		}
	}
	return features, f.Slots
}

func TestARealDurationShowsOnlyWhenItEnds(t *testing.T) {
	generator := gen.DefaultShopGenerator()
	generator.StreamJobs = 15
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		data, err := generator.Stream(rng)
		if err != nil {
			t.Fatal(err)
		}
		shop, time := floor.New(data), data.Jobs[len(data.Jobs)-1].Release+1
		var stretch []float64
		for range shop.Operations {
			stretch = append(stretch, envs.Jitter(0.5, rng))
		}
		want, slots := sights(t, NewStream(shop, stretch), time)
		longer := slices.Clone(stretch)
		for index, slot := range slots {
			if slot.Finish >= time {
				longer[index]++
			}
		}
		got, _ := sights(t, NewStream(shop, longer), time)
		if len(want) == 0 || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("seed %d: the %d decisions before %g see durations that end later", seed, len(want), time)
		}
	}
}
