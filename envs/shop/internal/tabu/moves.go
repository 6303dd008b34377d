package tabu

import (
	"math"
	"slices"
	"sort"
)

// run sums up operations that follow one another on a machine, so that a move past any number of them is weighed in
// constant time. Paths enter and leave a run at its ends, or through an operation's job.
type run struct {
	length  ticks // from end to end
	finish  ticks // the longest path that enters through a job, up to the run's end
	tail    ticks // the longest path from the run's start that leaves through a job
	through ticks // the longest path that enters and leaves through jobs
}

func (g *graph) runOf(op int32) run {
	o := &g.ops[op]
	head, tail := g.ops[o.jobPrev].finish, g.ops[o.jobNext].tail
	return run{o.duration, head + o.duration, o.duration + tail, head + o.duration + tail}
}

func (a run) then(b run) run {
	return run{
		a.length + b.length, max(a.finish+b.length, b.finish), max(a.tail, a.length+b.tail),
		max(a.through, b.through, a.finish+b.tail),
	}
}

// between returns the longest path through a run that takes the place of the operations from first to last.
func (g *graph) between(r run, first, last int32) ticks {
	head, tail := g.ops[g.ops[first].prev].finish, g.ops[g.ops[last].next].tail
	return max(r.through, head+r.tail, r.finish+tail, head+r.length+tail)
}

// weighCriticalPath weighs the moves of one critical path, drawn at random where there are several. With swaps,
// these include every swap of two neighbours.
func (s *Search) weighCriticalPath(swaps bool) {
	op, ends := s.none, 0
	for _, sequence := range s.sequences {
		if last := s.at(sequence, len(sequence)-1); s.ops[last].finish == s.makespan {
			ends++
			if ends == 1 || s.rng.IntN(ends) == 0 {
				op = last
			}
		}
	}
	for last := op; op != s.none; {
		o := &s.ops[op]
		if len(s.options[op]) > 1 {
			s.weighMachines(op)
		}
		onMachine, inJob := s.ops[o.prev].finish, s.ops[o.jobPrev].finish
		if o.prev != s.none && (onMachine > inJob || o.prev == o.jobPrev || onMachine == inJob && s.rng.IntN(2) == 0) {
			if swaps && o.prev != o.jobPrev {
				s.weighShift(op, o.prev, s.between(s.runOf(op).then(s.runOf(o.prev)), o.prev, op))
			}
			op = o.prev
			continue
		}
		if op != last {
			block := s.sequences[o.machine][o.index : s.ops[last].index+1]
			// A new first operation cannot help a block that starts the schedule, nor a new last one that ends it.
			front, back := o.start() > 0, s.ops[last].finish < s.makespan
			if front {
				s.weighFront(block)
			}
			if back {
				s.weighBack(block, front)
			}
		}
		op, last = o.jobPrev, o.jobPrev
	}
}

// weighFront weighs taking the first operation of a block behind each other one, and each other one to the front.
func (s *Search) weighFront(block []int32) {
	first := block[0]
	head := s.runOf(first)
	inner := run{}
	for i, op := range block[1:] {
		own := s.runOf(op)
		if i > 0 && !s.mayReach(first, s.ops[op].jobPrev) {
			s.weighShift(op, first, s.between(own.then(head).then(inner), first, op))
		}
		inner = inner.then(own)
		if !s.mayReach(s.ops[first].jobNext, op) {
			s.weighShift(first, op, s.between(inner.then(head), first, op))
		}
	}
}

// weighBack mirrors weighFront. If that has run, it leaves out the moves from end to end.
func (s *Search) weighBack(block []int32, frontDone bool) {
	last, others := block[len(block)-1], block[:len(block)-1]
	if frontDone {
		others = others[1:]
	}
	end := s.runOf(last)
	inner := run{}
	for i, op := range slices.Backward(others) {
		own := s.runOf(op)
		if i < len(others)-1 && !s.mayReach(s.ops[op].jobNext, last) {
			s.weighShift(op, last, s.between(inner.then(end).then(own), op, last))
		}
		inner = own.then(inner)
		if !s.mayReach(op, s.ops[last].jobPrev) {
			s.weighShift(last, op, s.between(end.then(inner), op, last))
		}
	}
}

// weighShift weighs taking an operation just past another on its machine.
func (s *Search) weighShift(op, past int32, estimate ticks) {
	s.weighed++
	if estimate <= s.chosen.estimate {
		s.consider(move{op, s.ops[past].machine, s.ops[past].index}, estimate)
	}
}

// weighMachines weighs an operation's best place on each other machine. That lies after every operation that ends
// before its job is ready, and before every one with no longer a tail than the rest of its job. No such place closes a
// cycle.
func (s *Search) weighMachines(op int32) {
	o := &s.ops[op]
	ready, rest := s.ops[o.jobPrev].finish, s.ops[o.jobNext].tail
	for _, option := range s.options[op] {
		if option.machine == o.machine {
			continue
		}
		s.weighed++
		if ready+option.duration+rest > s.chosen.estimate {
			continue
		}
		sequence := s.sequences[option.machine]
		index := sort.Search(len(sequence), func(i int) bool { return s.ops[sequence[i]].finish > ready })
		best, least := index, ticks(math.MaxInt64)
		for head := ready; ; index++ {
			next := &s.ops[s.at(sequence, index)]
			if path := head + option.duration + max(next.tail, rest); path < least {
				best, least = index, path
			}
			head = next.finish
			if next.tail <= rest {
				break
			}
		}
		if least <= s.chosen.estimate {
			s.consider(move{op, option.machine, int32(best)}, least)
		}
	}
}
