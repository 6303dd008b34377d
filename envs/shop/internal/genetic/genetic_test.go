package genetic_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floortest"
	"github.com/ppotrain/ppotrain/envs/shop/internal/genetic"
)

func clone(s floor.Schedule) floor.Schedule {
	return floor.Schedule{Order: slices.Clone(s.Order), Machines: slices.Clone(s.Machines)}
}

func TestChildrenAreValidAndLeaveTheirParentsAlone(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		shop := floortest.Shop(rng, 8, 5, 4)
		operators := genetic.New(shop)
		mother, father := operators.Random(rng), operators.Random(rng)
		floortest.Check(t, shop, mother)
		for range 20 {
			before := []floor.Schedule{clone(mother), clone(father)}
			child := operators.Child(mother, father, rng)
			floortest.Check(t, shop, child)
			if !reflect.DeepEqual(before, []floor.Schedule{mother, father}) {
				t.Fatalf("seed %d: a parent changed", seed)
			}
			mother, father = father, child
		}
	}
}

func TestMutationsReachEverySchedule(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 2))
		shop := floortest.Shop(rng, 2, 2, 2)
		unseen := map[float64]bool{}
		floortest.Each(shop, func(totals *floor.Totals) { unseen[totals[floor.FlowTime]] = true })
		operators, table := genetic.New(shop), shop.NewTimetable()
		s := operators.Random(rng)
		for range 5000 {
			s = operators.Child(s, s, rng)
			delete(unseen, table.Run(s, nil)[floor.FlowTime])
		}
		if len(unseen) > 0 {
			t.Errorf("seed %d: no child had the flow times %v", seed, unseen)
		}
	}
}
