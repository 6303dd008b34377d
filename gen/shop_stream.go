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
	s := newShopSampler(shop, rng)
	if rng.Float64() < g.Setups {
		s.drawSetups()
	}
	s.drawArrivals(uniform(rng, slices.Min(g.Loads), slices.Max(g.Loads)))
	s.span = s.meanWork * float64(len(s.Machines)) / 2 // of a stream, only so much is in the shop at once
	s.drawDueTimes()
	s.drawPower()
	s.drawCosts()
	return shop, nil
}

// drawArrivals counts an operation between its mean and its shortest duration, and with half a mean set-up. The busiest
// machine may allow less than the machines together.
func (s *shopSampler) drawArrivals(load float64) {
	setup := 0.0
	for _, row := range s.Setups {
		setup += row.Duration / float64(2*len(s.Setups))
	}
	work := 0.0
	sole := make([]float64, len(s.Machines))
	for j, job := range s.Jobs {
		work += s.jobWork[j] / 2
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
	gap := max(work/float64(len(s.Machines)), slices.Max(sole)) / float64(len(s.Jobs)) / load
	present := s.rng.IntN(len(s.Machines) + 1)
	now := 0.0
	for j := range s.Jobs {
		if j > present {
			now += gap * s.rng.ExpFloat64()
		}
		s.Jobs[j].Release = math.Round(10*now) / 10
	}
}
