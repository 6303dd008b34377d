// Package anneal is local search for a shop's seven objectives, and for any mix of them.
//
// It is simulated annealing on the disjunctive graph. A move takes an operation past others on its machine, to its best
// place on another machine, or trades its place with an operation there. Each is first estimated in constant time,
// from the prices of the critical paths that it touches. Only one that may be accepted is timed.
//
// The makespan alone of a shop with no set-ups, releases or late machines is left to package tabu.
package anneal

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// Walk changes a schedule by small moves. It serves one goroutine, and a walk depends on nothing but the arguments of
// its Begin.
type Walk struct {
	// Heat multiplies the temperature. It is 1 at first; less keeps more of a good start.
	Heat float64

	shop *floor.Shop
	// Each is made when it is first needed.
	annealer *annealer
	tabu     *tabuWalk
	byTabu   bool
}

// New returns a walk, which must begin before it steps.
func New(shop *floor.Shop) *Walk { return &Walk{Heat: 1, shop: shop} }

// Begin starts from a schedule, which it does not change. It returns how many moves the walk is worth to a search
// that takes many. A walk may be of any other length.
func (w *Walk) Begin(start floor.Schedule, goal Goal, rng *rand.Rand) (moves int) {
	const annealedMoves, tabuMoves = 3000, 10_000 // for an operation
	w.byTabu = suitsTabu(w.shop, &goal)
	if w.byTabu {
		if w.tabu == nil {
			w.tabu = newTabuWalk(w.shop)
		}
		w.tabu.begin(start, rng)
		return tabuMoves * len(start.Order)
	}
	if w.annealer == nil {
		w.annealer = newAnnealer(w.shop)
	}
	w.annealer.heat = w.Heat
	w.annealer.begin(start, goal, rng)
	return annealedMoves * len(start.Order)
}

// Step weighs some moves, and may make some, even for the worse. progress runs from 0 to 1 over the walk. It returns
// the totals that it is now at, which hold until the next step and are exact but for rounding, and a count of moves
// that is in proportion to the time taken. A count of 0 says that no schedule is better.
func (w *Walk) Step(progress float64) (totals *floor.Totals, moves int) {
	if w.byTabu {
		return &w.tabu.totals, w.tabu.step()
	}
	return &w.annealer.now.totals, w.annealer.step(progress)
}

// Schedule returns a copy of the present schedule.
func (w *Walk) Schedule() floor.Schedule {
	if w.byTabu {
		return w.tabu.schedule()
	}
	return w.annealer.schedule()
}

// Best takes a whole walk of some moves. It returns the best schedule that it passed, which may be the start, with its
// operations in the order of their starts, and its exact totals.
func (w *Walk) Best(start floor.Schedule, goal Goal, moves int, rng *rand.Rand) (floor.Schedule, floor.Totals) {
	table := w.shop.NewTimetable()
	best, totals := start, table.Run(start, nil)
	least := goal.Score(&totals)
	w.Begin(start, goal, rng)
	for done := 0; done < moves; {
		at, weighed := w.Step(float64(done) / float64(moves))
		if score := goal.Score(at); score < least {
			best = w.Schedule()
			least = score
		}
		if weighed == 0 {
			break
		}
		done += weighed
	}
	slots := make([]floor.Slot, len(best.Order))
	table.Run(best, slots)
	best = floor.Schedule{Order: byStart(best.Order, slots), Machines: slices.Clone(best.Machines)}
	return best, table.Run(best, nil)
}

// byStart sorts a copy of an order. It is stable, since an operation that takes no time starts with the next.
func byStart(order []int32, slots []floor.Slot) []int32 {
	order = slices.Clone(order)
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(slots[a].Start, slots[b].Start) })
	return order
}
