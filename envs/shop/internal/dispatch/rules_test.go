package dispatch_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/ppotrain/ppotrain/envs/shop/internal/dispatch"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floortest"
	"github.com/ppotrain/ppotrain/gen"
)

func TestRulesMakeValidSchedules(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		jobs := 8
		if seed < 5 {
			jobs = 600 // more than are on offer at once
		}
		shop := floortest.Shop(rng, jobs, 5, 4)
		for _, named := range dispatch.Rules {
			floortest.Check(t, shop, named.Rule(shop, shop.Price(floortest.Prices(rng))))
		}
	}
}

func TestAPriceOnCostAloneBuysTheCheapestModes(t *testing.T) {
	for seed := range uint64(50) {
		shop := floortest.Shop(rand.New(rand.NewPCG(seed, 2)), 8, 5, 4)
		want := 0.0
		for _, o := range shop.Operations {
			least := o.Modes[0].Cost
			for _, mode := range o.Modes {
				least = min(least, mode.Cost)
			}
			want += least
		}
		for _, named := range dispatch.Rules {
			got := floortest.Check(t, shop, named.Rule(shop, shop.Price(floor.Totals{floor.Cost: 1})))[floor.Cost]
			if got > want+1e-9 {
				t.Errorf("seed %d: %s costs %v, not %v", seed, named.Name, got, want)
			}
		}
	}
}

// oneMachine returns a shop of jobs with one operation, each given by its duration, due time and weight.
func oneMachine(jobs ...[3]float64) *floor.Shop {
	s := gen.Shop{Machines: []gen.Machine{{Name: "press"}}}
	for j, job := range jobs {
		operation := gen.Operation{Name: "0", Modes: []gen.Mode{{Duration: job[0]}}}
		s.Jobs = append(s.Jobs, gen.ShopJob{
			Name: strconv.Itoa(j), Due: new(job[1]), Weight: job[2], Operations: []gen.Operation{operation},
		})
	}
	return floor.New(&s)
}

func TestEachRuleHasItsOwnOrder(t *testing.T) {
	slack := oneMachine([3]float64{9, 40, 1}, [3]float64{2, 90, 1}, [3]float64{5, 20, 1})
	late := oneMachine([3]float64{9, 0, 1}, [3]float64{2, 1, 1}, [3]float64{5, 2, 8})
	for name, c := range map[string]struct {
		rule dispatch.Rule
		shop *floor.Shop
		want []int32
	}{
		"edd goes by due dates":                  {dispatch.EDD, slack, []int32{2, 0, 1}},
		"edd does so even if all are late":       {dispatch.EDD, late, []int32{0, 1, 2}},
		"mdd goes by due dates that can be met":  {dispatch.MDD, slack, []int32{2, 0, 1}},
		"mdd takes late jobs by work for weight": {dispatch.MDD, late, []int32{2, 1, 0}},
		"atcs lets jobs with slack wait":         {dispatch.ATCS, slack, []int32{2, 0, 1}},
		"atcs takes late jobs as mdd does":       {dispatch.ATCS, late, []int32{2, 1, 0}},
		"spt takes the shortest":                 {dispatch.SPT, slack, []int32{1, 2, 0}},
		"mwkr takes the longest":                 {dispatch.MWKR, slack, []int32{0, 2, 1}},
	} {
		if got := c.rule(c.shop, c.shop.Price(floor.Totals{floor.Tardiness: 1})).Order; !slices.Equal(got, c.want) {
			t.Errorf("%s: got the order %v, want %v", name, got, c.want)
		}
	}
}
