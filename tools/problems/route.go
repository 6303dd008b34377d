package main

import (
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/plain"
)

type stop struct{ X, Y, People float64 }

// route has one candidate, a vehicle, whose options are the 20 stops that are left.
func route() plain.Problem[[]stop, *tour] {
	return plain.Problem[[]stop, *tour]{
		Objectives: []string{"distance", "waiting"},
		Generate: func(rng *rand.Rand) []stop {
			return several(20, func() stop { return stop{uniform(rng, -5e3, 5e3), uniform(rng, -5e3, 5e3), logUniform(rng, 1, 200)} })
		},
		Start: func(stops []stop) *tour { return &tour{stops: stops, done: make([]bool, len(stops))} },
	}
}

type tour struct {
	stops           []stop
	done            []bool
	at              stop
	visited         int
	metres, waiting float64
}

func (e *tour) Candidates(offers *plain.Offers) {
	if e.visited < len(e.stops) {
		offers.Add(0, e.at.X, e.at.Y)
	}
}

func (e *tour) Options(_ int, offers *plain.Offers) {
	for i, s := range e.stops {
		if !e.done[i] {
			offers.Add(i, math.Hypot(s.X-e.at.X, s.Y-e.at.Y), s.People, math.Hypot(s.X, s.Y))
		}
	}
}

func (e *tour) Step(_, i int) {
	s := e.stops[i]
	e.metres += math.Hypot(s.X-e.at.X, s.Y-e.at.Y)
	e.waiting += s.People * e.metres / 3e4
	e.at = s
	e.done[i] = true
	e.visited++
	if e.visited == len(e.stops) {
		e.metres += math.Hypot(s.X, s.Y)
	}
}

func (e *tour) Totals() []float64 { return []float64{e.metres, e.waiting} }
