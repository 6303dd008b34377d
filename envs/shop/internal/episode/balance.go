package episode

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// balance spreads the operations over their machines in fractions, so that the loads come out about level. It knows no
// goal, and is found once for a shop. A [loadPlan] sets out from it, and the view Classic reads it.
type balance struct {
	shadowPrices []float64   // what a unit of time on each machine is worth; their mean is 1
	shares       [][]float32 // by operation and mode: the time that the mode's machine can expect
	preferred    []int32     // the machine that takes most of each operation
	loads        []float64   // the sums of the shares
	// twins has, for each machine, the next that runs the same operations in the same times, or -1.
	twins []int32
}

func newBalance(shop *floor.Shop) *balance {
	const rounds = 12
	count := len(shop.Machines)
	b := &balance{
		shadowPrices: slices.Repeat([]float64{1}, count), loads: make([]float64, count),
		preferred: make([]int32, len(shop.Operations)), twins: findTwins(shop),
	}
	for _, o := range shop.Operations {
		b.shares = append(b.shares, make([]float32, len(o.Modes)))
	}
	for round := range rounds {
		if round > 0 {
			b.updatePrices()
		}
		clear(b.loads)
		for index := range shop.Operations {
			b.spread(index, &shop.Operations[index])
		}
	}
	return b
}

// spread divides an operation in proportion to the inverse fourth power of its cost on each machine.
func (b *balance) spread(index int, o *floor.Operation) {
	shares := b.shares[index]
	cost := func(mode floor.Mode) float64 {
		return b.shadowPrices[mode.Machine] * (mode.Duration + (1e-9*o.Shortest + 1e-200))
	}
	least := math.Inf(1)
	for _, mode := range o.Modes {
		if cost(mode) < least {
			least = cost(mode)
			b.preferred[index] = mode.Machine
		}
	}
	sum := 0.0
	for i, mode := range o.Modes {
		ratio := least / cost(mode)
		shares[i] = float32(ratio * ratio * ratio * ratio)
		sum += float64(shares[i])
	}
	for i, mode := range o.Modes {
		shares[i] *= float32(mode.Duration / sum)
		b.loads[mode.Machine] += float64(shares[i])
	}
}

// updatePrices makes the lightly loaded machines cheaper, relative to the heaviest.
func (b *balance) updatePrices() {
	heaviest := positive(slices.Max(b.loads))
	mean := 0.0
	for m, load := range b.loads {
		b.shadowPrices[m] *= 1 + 0.35*(load/heaviest-1)
		mean += b.shadowPrices[m] / float64(len(b.loads))
	}
	for m := range b.shadowPrices {
		b.shadowPrices[m] /= mean
	}
}

func findTwins(shop *floor.Shop) []int32 {
	type entry struct {
		operation int
		duration  float64
	}
	columns := make([][]entry, len(shop.Machines))
	for index, o := range shop.Operations {
		for _, mode := range o.Modes {
			columns[mode.Machine] = append(columns[mode.Machine], entry{index, mode.Duration})
		}
	}
	twins := slices.Repeat([]int32{-1}, len(columns))
	for m, column := range columns {
		later := slices.IndexFunc(columns[m+1:], func(other []entry) bool { return slices.Equal(column, other) })
		if later >= 0 {
			twins[m] = int32(m + 1 + later)
		}
	}
	return twins
}
