package main

import (
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/plain"
)

const jobs, operations, stations = 6, 4, 4

type choice struct {
	Station        int
	Minutes, Euros float64
}

// flexible is a job shop in three objectives, in which each operation has two stations to choose from.
func flexible() plain.Problem[[][]choice, *floor] {
	return plain.Problem[[][]choice, *floor]{
		Objectives: []string{"makespan", "flow_time", "cost"},
		Generate: func(rng *rand.Rand) [][]choice {
			return several(jobs*operations, func() (choices []choice) {
				for _, station := range rng.Perm(stations)[:2] {
					choices = append(choices, choice{station, uniform(rng, 5, 90), uniform(rng, 100, 3000)})
				}
				return choices
			})
		},
		Start: func(choices [][]choice) *floor { return &floor{choices: choices} },
	}
}

type floor struct {
	choices [][]choice // by operation
	next    [jobs]int
	ready   [jobs]float64
	free    [stations]float64
	cost    float64
}

func (e *floor) Candidates(offers *plain.Offers) {
	for job, next := range e.next {
		if next < operations {
			left := 0.0
			for _, choices := range e.choices[job*operations+next : (job+1)*operations] {
				left += min(choices[0].Minutes, choices[1].Minutes)
			}
			offers.Add(job*operations+next, e.ready[job], left)
		}
	}
}

func (e *floor) Options(operation int, offers *plain.Offers) {
	for i, c := range e.choices[operation] {
		offers.Add(i, max(e.ready[operation/operations], e.free[c.Station]), c.Minutes, c.Euros)
	}
}

func (e *floor) Step(operation, i int) {
	job := operation / operations
	c := e.choices[operation][i]
	finish := max(e.ready[job], e.free[c.Station]) + c.Minutes
	e.ready[job], e.free[c.Station] = finish, finish
	e.next[job]++
	e.cost += c.Euros
}

func (e *floor) Totals() []float64 {
	flow := 0.0
	for _, finish := range e.ready {
		flow += finish / jobs
	}
	return []float64{slices.Max(e.ready[:]), flow, e.cost}
}
