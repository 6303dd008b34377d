package main

import (
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/plain"
)

type order struct{ Hours, Due, Penalty float64 }

// tardy sequences 20 orders on one machine, which can hurry at a price in energy.
func tardy() plain.Problem[[]order, *sequence] {
	return plain.Problem[[]order, *sequence]{
		Objectives: []string{"penalties", "energy"},
		Generate: func(rng *rand.Rand) []order {
			return several(20, func() order { return order{logUniform(rng, 1, 20), uniform(rng, 10, 90), logUniform(rng, 10, 1000)} })
		},
		Start: func(orders []order) *sequence { return &sequence{orders: orders, done: make([]bool, len(orders))} },
	}
}

var paces = []float64{1, 1.4, 2}

type sequence struct {
	orders                 []order
	done                   []bool
	now, penalties, energy float64
}

func (e *sequence) Candidates(offers *plain.Offers) {
	for i, o := range e.orders {
		if !e.done[i] {
			offers.Add(i, o.Hours, o.Due, o.Penalty, e.now)
		}
	}
}

func (e *sequence) effect(i, pace int) (hours, joules float64) {
	return e.orders[i].Hours / paces[pace], 3.6e6 * e.orders[i].Hours * paces[pace] * paces[pace]
}

func (e *sequence) Options(i int, offers *plain.Offers) {
	for pace := range paces {
		hours, joules := e.effect(i, pace)
		offers.Add(pace, hours, joules)
	}
}

func (e *sequence) Step(i, pace int) {
	hours, joules := e.effect(i, pace)
	e.done[i] = true
	e.now += hours
	e.energy += joules
	e.penalties += e.orders[i].Penalty * max(e.now-e.orders[i].Due, 0)
}

func (e *sequence) Totals() []float64 { return []float64{e.penalties, e.energy} }
