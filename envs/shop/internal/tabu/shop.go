// Package tabu shortens the makespan of a job shop, flexible or not, by tabu search on the critical path.
//
// A schedule is a sequence of operations on each machine. A block is a run of the critical path on one machine. A move
// takes an operation to an end of its block, or from an end into the block (the neighbourhood known as N7), or to its
// best place on another machine (after Mastrolilli and Gambardella). Moves are weighed as Balas and Vazacopoulos do: by
// the longest path through the operations that move, with every other head and tail as it stands.
package tabu

import (
	"math"
	"slices"
)

// ticks is a time in fixed point. Sums are then exact, and every operation takes at least one tick, on which the
// tests for cycles rely.
type ticks int64

// Shop is an instance. It never changes, so searches may share it.
type Shop struct {
	machines int
	none     int32      // the number of operations, which also stands for no operation
	jobPrev  []int32    // of each operation
	options  [][]option // of each operation
	exponent int        // a second is 2^exponent ticks
	bound    ticks      // no makespan is less
}

// option is a machine that can run an operation.
type option struct {
	machine  int32
	duration ticks
}

// NewShop takes each operation's seconds on each machine, which are infinite where it cannot run, and the jobs, each of
// which lists its operations in order.
func NewShop(seconds [][]float64, jobs [][]int32) *Shop {
	s := &Shop{
		machines: len(seconds[0]), none: int32(len(seconds)),
		jobPrev: make([]int32, len(seconds)), options: make([][]option, len(seconds)),
	}
	var total float64
	for _, row := range seconds {
		for _, duration := range row {
			if !math.IsInf(duration, 1) {
				total += duration
			}
		}
	}
	const totalBits = 60
	_, bits := math.Frexp(total)
	s.exponent = totalBits - bits
	for _, job := range jobs {
		prev := s.none
		for _, op := range job {
			s.jobPrev[op] = prev
			prev = op
			for machine, duration := range seconds[op] {
				if !math.IsInf(duration, 1) {
					rounded := max(ticks(math.Ceil(math.Ldexp(duration, s.exponent))), 1)
					s.options[op] = append(s.options[op], option{int32(machine), rounded})
				}
			}
		}
	}
	s.bound = s.lowerBound(jobs)
	return s
}

func (s *Shop) seconds(t ticks) float64 { return math.Ldexp(float64(t), -s.exponent) }

func (s *Shop) shortest(op int32) ticks {
	least := ticks(math.MaxInt64)
	for _, o := range s.options[op] {
		least = min(least, o.duration)
	}
	return least
}

func (s *Shop) duration(op, machine int32) ticks {
	return s.options[op][slices.IndexFunc(s.options[op], func(o option) bool { return o.machine == machine })].duration
}

// lowerBound is the largest of a job's length, the mean load, and the load that a machine cannot pass on together with
// the least that must come before and after it.
func (s *Shop) lowerBound(jobs [][]int32) (bound ticks) {
	type forced struct{ before, load, after ticks }
	machines := make([]forced, s.machines)
	total := ticks(0)
	for _, job := range jobs {
		var length, before ticks
		for _, op := range job {
			length += s.shortest(op)
		}
		for _, op := range job {
			duration := s.shortest(op)
			if m, after := &machines[s.options[op][0].machine], length-before-duration; len(s.options[op]) == 1 {
				if m.load == 0 {
					m.before, m.after = before, after
				}
				*m = forced{min(m.before, before), m.load + duration, min(m.after, after)}
			}
			before += duration
		}
		bound = max(bound, length)
		total += length
	}
	for _, m := range machines {
		bound = max(bound, m.before+m.load+m.after)
	}
	return max(bound, total/ticks(s.machines))
}
