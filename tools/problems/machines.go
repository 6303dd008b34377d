package main

import (
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/plain"
)

// mode is what a job takes on one machine.
type mode struct{ Seconds, Price float64 }

// machines puts 24 jobs, in any order, on three unrelated machines.
func machines() plain.Problem[[][]mode, *loading] {
	return plain.Problem[[][]mode, *loading]{
		Objectives: []string{"makespan", "bill"},
		Generate: func(rng *rand.Rand) [][]mode {
			return several(24, func() (modes []mode) {
				size := uniform(rng, 60, 600)
				for _, speed := range []float64{1, 2, 3} {
					modes = append(modes, mode{size / speed * uniform(rng, 0.6, 1.4), 1e-5 * size * speed * uniform(rng, 0.6, 1.4)})
				}
				return modes
			})
		},
		Start: func(jobs [][]mode) *loading { return &loading{jobs: jobs, done: make([]bool, len(jobs))} },
		Rules: map[string]func(*loading, int, int, []float64) float64{
			"greedy": func(e *loading, job, machine int, prices []float64) float64 {
				m := e.jobs[job][machine]
				return 1e6*float64(job) + prices[0]*max(e.loads[machine]+m.Seconds, slices.Max(e.loads[:])) + prices[1]*m.Price
			},
		},
	}
}

type loading struct {
	jobs  [][]mode
	done  []bool
	loads [3]float64
	bill  float64
}

func (e *loading) Candidates(offers *plain.Offers) {
	for job, modes := range e.jobs {
		if !e.done[job] {
			offers.Add(job, modes[0].Seconds)
		}
	}
}

func (e *loading) Options(job int, offers *plain.Offers) {
	for machine, m := range e.jobs[job] {
		offers.Add(machine, m.Seconds, m.Price, e.loads[machine])
	}
}

func (e *loading) Step(job, machine int) {
	e.done[job] = true
	e.loads[machine] += e.jobs[job][machine].Seconds
	e.bill += e.jobs[job][machine].Price
}

func (e *loading) Totals() []float64 { return []float64{slices.Max(e.loads[:]), e.bill} }
