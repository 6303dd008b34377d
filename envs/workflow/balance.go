package workflow

import (
	"math"
	"slices"
)

// balance spreads the tasks of a table over the devices in fractions, so that the loads come out about level. It
// shows which devices are scarce.
type balance struct {
	shadowPrices []float64 // what a second on each device is worth; their mean is 1
	shares       []float32 // [tasks, devices]: the seconds of each task that each device can expect
	preferred    []int32   // the device that takes most of each task
	loads        []float64 // the sums of the shares
	forced       []float64 // the seconds of the tasks that only that device can run
}

const balanceRounds = 12

func newBalance(in *Instance) *balance {
	count := len(in.devices)
	b := &balance{
		shadowPrices: slices.Repeat([]float64{1}, count), shares: make([]float32, len(in.durations)),
		preferred: make([]int32, in.Tasks()), loads: make([]float64, count), forced: make([]float64, count),
	}
	for round := range balanceRounds {
		if round > 0 {
			b.updatePrices()
		}
		clear(b.loads)
		for t := range int32(in.Tasks()) {
			b.spread(in, t)
		}
	}
	for t, home := range b.preferred {
		if in.tasks[t].choices == 1 {
			b.forced[home] += in.tasks[t].shortest
		}
	}
	return b
}

// spread divides a task in proportion to the inverse fourth power of its cost on each device, at the shadow prices.
func (b *balance) spread(in *Instance, task int32) {
	durations := in.durationsOf(task)
	shares := b.sharesOf(task)
	floor := 1e-9*in.tasks[task].shortest + 1e-200
	least, sum := math.Inf(1), 0.0
	for d, seconds := range durations {
		if cost := b.shadowPrices[d] * (seconds + floor); cost < least {
			least = cost
			b.preferred[task] = int32(d)
		}
	}
	for d, seconds := range durations {
		if !math.IsInf(seconds, 1) {
			ratio := least / (b.shadowPrices[d] * (seconds + floor))
			shares[d] = float32(ratio * ratio * ratio * ratio)
			sum += float64(shares[d])
		}
	}
	for d, seconds := range durations {
		if !math.IsInf(seconds, 1) {
			shares[d] *= float32(seconds / sum)
			b.loads[d] += float64(shares[d])
		}
	}
}

// updatePrices makes the lightly loaded devices cheaper, relative to the heaviest.
func (b *balance) updatePrices() {
	heaviest := positive(slices.Max(b.loads))
	mean := 0.0
	for d, load := range b.loads {
		b.shadowPrices[d] *= 1 + 0.35*(load/heaviest-1)
		mean += b.shadowPrices[d] / float64(len(b.loads))
	}
	for d := range b.shadowPrices {
		b.shadowPrices[d] /= mean
	}
}

func (b *balance) sharesOf(task int32) []float32 {
	return b.shares[int(task)*len(b.shadowPrices):][:len(b.shadowPrices)]
}
