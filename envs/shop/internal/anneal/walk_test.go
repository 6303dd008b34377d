package anneal_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ppotrain/ppotrain/envs/shop/internal/anneal"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floortest"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// drawGoal gives half the goals a limit, a little under what a schedule has.
func drawGoal(rng *rand.Rand, at floor.Totals) anneal.Goal {
	goal := anneal.Weighted(floortest.Prices(rng))
	if o := rng.IntN(2 * len(at)); o < len(at) {
		goal.Limits[o] = 0.8 * at[o]
		goal.Excess[o] = 3
	}
	return goal
}

func TestEveryStepHasTheTimetablesTotals(t *testing.T) {
	for seed := range uint64(200) {
		rng := seeded(seed)
		shop := floortest.Shop(rng, 8, 5, 4)
		walk := anneal.New(shop)
		for range 2 {
			start := floortest.Schedule(rng, shop)
			walk.Begin(start, drawGoal(rng, floortest.Check(t, shop, start)), rng)
			const steps = 100
			for step := range steps {
				got, _ := walk.Step(float64(step) / steps)
				for o, want := range floortest.Check(t, shop, walk.Schedule()) {
					if !(math.Abs(got[o]-want) < 1e-8) {
						t.Fatalf("seed %d, step %d: %v is %v, not %v", seed, step, floor.Objective(o), got[o], want)
					}
				}
			}
		}
	}
}

func TestAWalkDependsOnlyOnItsBeginning(t *testing.T) {
	for seed := range uint64(50) {
		rng := seeded(seed)
		shop := floortest.Shop(rng, 8, 5, 4)
		start := floortest.Schedule(rng, shop)
		at := floortest.Check(t, shop, start)
		goal, used := drawGoal(rng, at), anneal.New(shop)
		used.Best(floortest.Schedule(rng, shop), drawGoal(rng, at), 2000, rng)
		got, _ := used.Best(start, goal, 2000, seeded(seed))
		want, _ := anneal.New(shop).Best(start, goal, 2000, seeded(seed))
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: a used walk found %v, and a new one %v", seed, got, want)
		}
	}
}

func TestTheScaleOfPricesDoesNotMatter(t *testing.T) {
	for seed := range uint64(50) {
		rng := seeded(seed)
		shop := floortest.Shop(rng, 8, 5, 4)
		start, prices := floortest.Schedule(rng, shop), floortest.Prices(rng)
		want, _ := anneal.New(shop).Best(start, anneal.Weighted(prices), 2000, seeded(seed))
		for o := range prices {
			prices[o] *= 1 << 20
		}
		got, _ := anneal.New(shop).Best(start, anneal.Weighted(prices), 2000, seeded(seed))
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: higher prices found %v, not %v", seed, got, want)
		}
	}
}

func TestWalksFindTheOptimaOfTinyShops(t *testing.T) {
	const shops, misses = 200, 10
	var missed []uint64
	for seed := range uint64(shops) {
		rng := seeded(seed)
		shop := floortest.Shop(rng, 3, 2, 3)
		start := floortest.Schedule(rng, shop)
		goal := drawGoal(rng, floortest.Check(t, shop, start))
		least := math.Inf(1)
		floortest.Each(shop, func(totals *floor.Totals) { least = min(least, goal.Score(totals)) })
		best, totals := anneal.New(shop).Best(start, goal, 10_000, rng)
		if totals != floortest.Check(t, shop, best) {
			t.Fatalf("seed %d: the totals are not the schedule's", seed)
		}
		if goal.Score(&totals) > least+1e-9 {
			missed = append(missed, seed)
		}
	}
	if len(missed) > misses {
		t.Errorf("the optimum was missed at the seeds %v", missed)
	}
}

// In a large shop a step keeps several moves, on slopes that are out of date.
func TestALargeShopIsImprovedAndRightlyScored(t *testing.T) {
	rng := seeded(1)
	shop := floortest.Shop(rng, 900, 5, 8)
	for len(shop.Operations) < 1500 {
		shop = floortest.Shop(rng, 900, 5, 8)
	}
	start, goal := floortest.Schedule(rng, shop), anneal.Weighted(floor.Totals{floor.Tardiness: 1, floor.Energy: 1})
	before := floortest.Check(t, shop, start)
	walk := anneal.New(shop)
	walk.Begin(start, goal, rng)
	const steps = 500
	var got *floor.Totals
	for step := range steps {
		got, _ = walk.Step(float64(step) / steps)
	}
	for o, want := range floortest.Check(t, shop, walk.Schedule()) {
		if !(math.Abs(got[o]-want) <= 1e-9*want) {
			t.Errorf("%v is %v, not %v", floor.Objective(o), got[o], want)
		}
	}
	if goal.Score(got) > 0.9*goal.Score(&before) {
		t.Errorf("the score went from %v to %v", goal.Score(&before), goal.Score(got))
	}
}
