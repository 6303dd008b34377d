package online

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
)

func TestAnOverloadedShopShowsTheJobsThatAreDueFirst(t *testing.T) {
	generator := gen.DefaultShopGenerator()
	generator.StreamJobs = 600
	data, err := generator.Stream(rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	for j := range data.Jobs {
		data.Jobs[j].Release = 0
		data.Jobs[j].Due = new(float64(len(data.Jobs) - j))
	}
	shop := floor.New(data)
	f := NewStream(shop, nil).Begin()
	most := mostInView(len(shop.Machines))
	if len(f.Jobs) != most || f.Jobs[0].Due != float64(most) || f.Jobs[most-1].Due != 1 {
		t.Fatalf("%d jobs are in view, the first due at %g; want the %d that are due first", len(f.Jobs), f.Jobs[0].Due, most)
	}
	decide := atcsRule.Decider(shop.Price(floor.Totals{floor.Tardiness: 1}))
	for !f.Done() {
		f.follow(decide)
		if len(f.Jobs) > most {
			t.Fatalf("%d jobs are in view at %g", len(f.Jobs), f.Now)
		}
	}
	if slices.Contains(f.Record.Machines, -1) {
		t.Error("an operation was given to no machine")
	}
}
