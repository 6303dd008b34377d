package main

import (
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/plain"
)

type request struct{ Bytes, Value, Watts float64 }

// admission takes 30 requests as they come, and refuses each or gives it one of two servers of limited memory.
func admission() plain.Problem[[]request, *servers] {
	return plain.Problem[[]request, *servers]{
		Objectives: []string{"lost", "power"},
		Generate: func(rng *rand.Rand) []request {
			return several(30, func() request {
				return request{logUniform(rng, 1e8, 4e9), logUniform(rng, 0.01, 1), uniform(rng, 5, 50)}
			})
		},
		Start: func(requests []request) *servers { return &servers{requests: requests, free: [2]float64{4e9, 8e9}} },
	}
}

type servers struct {
	requests    []request
	next        int
	free        [2]float64
	lost, power float64
}

const refusal = 2

func (e *servers) Candidates(offers *plain.Offers) {
	if e.next < len(e.requests) {
		r := e.requests[e.next]
		offers.Add(e.next, r.Bytes, r.Value, e.free[0], e.free[1])
	}
}

func (e *servers) Options(i int, offers *plain.Offers) {
	r := e.requests[i]
	for server, free := range e.free {
		if r.Bytes <= free {
			offers.Add(server, 0, r.Watts*float64(1+server), free)
		}
	}
	offers.Add(refusal, r.Value, 0, 0)
}

func (e *servers) Step(i, server int) {
	r := e.requests[i]
	e.next++
	if server == refusal {
		e.lost += r.Value
		return
	}
	e.free[server] -= r.Bytes
	e.power += r.Watts * float64(1+server)
}

func (e *servers) Totals() []float64 { return []float64{e.lost, e.power} }
