// Package floortest draws small awkward shops, and checks schedules, for the tests of schedulers.
package floortest

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
)

// Shop draws a shop of at most some jobs, operations in a job, and machines. Its times are whole or not, and some
// are 0. A third of the shops have no set-ups, releases or late machines.
func Shop(rng *rand.Rand, jobs, operations, machines int) *floor.Shop {
	whole, classic := rng.IntN(2) == 0, rng.IntN(3) == 0
	draw := func(most float64) float64 {
		if whole {
			return math.Floor(most * rng.Float64())
		}
		return most * rng.Float64()
	}
	wait := func(most float64) float64 {
		if classic || rng.IntN(3) == 0 {
			return 0
		}
		return draw(most)
	}
	families := []string{"red", "green", "blue", ""}
	var s gen.Shop
	for m := range 1 + rng.IntN(machines) {
		s.Machines = append(s.Machines, gen.Machine{
			Name: strconv.Itoa(m), Power: draw(9), IdlePower: draw(2), Available: wait(20), Family: families[rng.IntN(4)],
		})
	}
	for j := range 1 + rng.IntN(jobs) {
		job := gen.ShopJob{Name: strconv.Itoa(j), Release: wait(20), Weight: draw(4), Family: families[rng.IntN(4)]}
		if due := draw(50) - 5; rng.IntN(4) > 0 {
			job.Due = &due
		}
		for o := range 1 + rng.IntN(operations) {
			operation := gen.Operation{Name: strconv.Itoa(o)}
			for _, m := range rng.Perm(len(s.Machines))[:1+rng.IntN(len(s.Machines))] {
				operation.Modes = append(operation.Modes, gen.Mode{Machine: m, Duration: draw(10), Cost: draw(10)})
			}
			job.Operations = append(job.Operations, operation)
		}
		s.Jobs = append(s.Jobs, job)
	}
	for _, from := range families[:3] {
		for _, to := range families[:3] {
			for _, machine := range []string{"", "0"} {
				s.Setups = append(s.Setups, gen.Setup{From: from, To: to, Machine: machine, Duration: wait(6)})
			}
		}
	}
	return floor.New(&s)
}

// Prices draws a price for one objective or for several.
func Prices(rng *rand.Rand) (prices floor.Totals) {
	for range 1 + rng.IntN(3) {
		prices[rng.IntN(len(prices))] = 0.1 + rng.Float64()
	}
	return prices
}

// Schedule draws any schedule.
func Schedule(rng *rand.Rand, shop *floor.Shop) floor.Schedule {
	var s floor.Schedule
	var next []int32
	for _, job := range shop.Jobs {
		next = append(next, job.First)
	}
	for _, o := range shop.Operations {
		s.Machines = append(s.Machines, o.Modes[rng.IntN(len(o.Modes))].Machine)
	}
	for _, drawn := range rng.Perm(len(shop.Operations)) {
		job := shop.Operations[drawn].Job
		s.Order = append(s.Order, next[job])
		next[job]++
	}
	return s
}

// Check fails a test unless a schedule has each operation once, after its job's earlier ones and on a machine of its
// own. It returns the schedule's totals.
func Check(t testing.TB, shop *floor.Shop, s floor.Schedule) floor.Totals {
	t.Helper()
	placed := make([]bool, len(shop.Operations))
	for _, op := range s.Order {
		o := &shop.Operations[op]
		if placed[op] || op > shop.Jobs[o.Job].First && !placed[op-1] || o.On(s.Machines[op]) == nil {
			t.Fatalf("operation %d is out of place in %v", op, s)
		}
		placed[op] = true
	}
	if missing := slices.Index(placed, false); missing >= 0 {
		t.Fatalf("operation %d is not in %v", missing, s)
	}
	return shop.NewTimetable().Run(s, nil)
}

// Each calls a function with the totals of every schedule of a tiny shop.
func Each(shop *floor.Shop, visit func(*floor.Totals)) {
	table := shop.NewTimetable()
	s := floor.Schedule{Machines: make([]int32, len(shop.Operations))}
	done := make([]int32, len(shop.Jobs))
	var extend func()
	extend = func() {
		if len(s.Order) == len(shop.Operations) {
			totals := table.Run(s, nil)
			visit(&totals)
			return
		}
		for j, job := range shop.Jobs {
			op := job.First + done[j]
			if op == job.End {
				continue
			}
			done[j]++
			s.Order = append(s.Order, op)
			for _, mode := range shop.Operations[op].Modes {
				s.Machines[op] = mode.Machine
				extend()
			}
			s.Order = s.Order[:len(s.Order)-1]
			done[j]--
		}
	}
	extend()
}
