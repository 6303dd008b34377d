package anneal

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/tabu"
)

// suitsTabu reports whether only the makespan counts, and only durations make it.
func suitsTabu(shop *floor.Shop, goal *Goal) bool {
	for o := range floor.Objectives {
		if counts := goal.steepest(o) > 0; counts != (o == floor.Makespan) {
			return false
		}
	}
	return !shop.HasSetups &&
		!slices.ContainsFunc(shop.Jobs, func(job floor.Job) bool { return job.Release != 0 }) &&
		!slices.ContainsFunc(shop.Machines, func(machine floor.Machine) bool { return machine.Available != 0 })
}

// tabuWalk is a tabu search that tells all the totals.
type tabuWalk struct {
	search *tabu.Search
	table  *floor.Timetable
	totals floor.Totals
	least  float64 // makespan of this walk
	size   int     // the number of operations
}

func newTabuWalk(shop *floor.Shop) *tabuWalk {
	durations := make([][]float64, len(shop.Operations))
	jobs := make([][]int32, len(shop.Jobs))
	for op, o := range shop.Operations {
		durations[op] = slices.Repeat([]float64{math.Inf(1)}, len(shop.Machines))
		for _, mode := range o.Modes {
			durations[op][mode.Machine] = mode.Duration
		}
		jobs[o.Job] = append(jobs[o.Job], int32(op))
	}
	return &tabuWalk{search: tabu.NewShop(durations, jobs).NewSearch(), table: shop.NewTimetable(), size: len(durations)}
}

func (t *tabuWalk) begin(start floor.Schedule, rng *rand.Rand) {
	t.search.Begin(start.Order, start.Machines, rng)
	t.least = t.search.Makespan()
}

// step searches on to the next schedule that is the best so far, or for a while: the totals take longer than a move.
// Each move counts for at least the time that the schedule takes to update.
func (t *tabuWalk) step() (moves int) {
	const patience, operationsForAMove = 256, 32
	for range patience {
		weighed := t.search.Step()
		if weighed == 0 {
			break
		}
		moves += max(weighed, t.size/operationsForAMove)
		if makespan := t.search.Makespan(); makespan < t.least {
			t.least = makespan
			break
		}
	}
	t.totals = t.table.Run(t.schedule(), nil)
	return moves
}

func (t *tabuWalk) schedule() floor.Schedule {
	order, machines := t.search.Schedule()
	return floor.Schedule{Order: order, Machines: machines}
}
