package gen

import (
	"math"
	"math/rand/v2"
	"slices"
)

// operationsForAJob is about what a factory's job has.
const operationsForAJob = 6

// Stream draws a shop whose jobs arrive at random, at a rate that loads its machines to a share within Loads. It begins
// with a few jobs at once, as if it had been running.
func (g *ShopGenerator) Stream(rng *rand.Rand) (*Shop, error) {
	routes := *g
	routes.Operations = []int{operationsForAJob * g.StreamJobs}
	shop, err := routes.Classic(rng)
	if err != nil {
		return nil, err
	}
	f := newFurnishing(shop, rng)
	if rng.Float64() < g.Setups {
		f.drawSetups()
	}
	f.drawArrivals(uniform(rng, slices.Min(g.Loads), slices.Max(g.Loads)))
	f.span = f.meanWork * float64(len(f.Machines)) / 2 // of a stream, only so much is in the shop at once
	f.drawDueTimes()
	f.drawPower()
	f.drawCosts()
	return shop, nil
}

// drawArrivals counts an operation between its mean and its shortest duration, and with half a mean set-up. The busiest
// machine may allow less than the machines together.
func (f *furnishing) drawArrivals(load float64) {
	setup := 0.0
	for _, row := range f.Setups {
		setup += row.Duration / float64(2*len(f.Setups))
	}
	work, sole := 0.0, make([]float64, len(f.Machines))
	for j, job := range f.Jobs {
		work += f.jobWork[j] / 2
		for _, operation := range job.Operations {
			shortest := math.Inf(1)
			for _, mode := range operation.Modes {
				shortest = min(shortest, mode.Duration)
			}
			work += shortest/2 + setup
			if len(operation.Modes) == 1 {
				sole[operation.Modes[0].Machine] += shortest + setup
			}
		}
	}
	gap := max(work/float64(len(f.Machines)), slices.Max(sole)) / float64(len(f.Jobs)) / load
	present, now := f.rng.IntN(len(f.Machines)+1), 0.0
	for j := range f.Jobs {
		if j > present {
			now += gap * f.rng.ExpFloat64()
		}
		f.Jobs[j].Release = math.Round(10*now) / 10
	}
}
