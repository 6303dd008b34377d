package tabu

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Search walks from a schedule of one shop. It serves one goroutine.
type Search struct {
	graph
	rng  *rand.Rand
	step int32
	best ticks // the least makespan of this walk
	// until holds the step at which a pair stops being tabu: one operation before another, or on a machine. Few pairs
	// are tabu at once, so they share a small table by their hash.
	until [1 << pairBits]int32

	weighed          int       // moves, in this step
	chosen, fallback candidate // the best move that is allowed, and a random one that is tabu
}

const pairBits = 13

// candidate is a move drawn evenly from a number of equally good ones.
type candidate struct {
	move
	estimate ticks
	among    int
}

// NewSearch returns a search, which must begin before it steps.
func (s *Shop) NewSearch() *Search { return &Search{graph: newGraph(s)} }

// Begin forgets the last walk. It takes the operations by their starts, and the machine of each.
func (s *Search) Begin(order, machines []int32, rng *rand.Rand) {
	s.load(order, machines)
	s.rng, s.step, s.best = rng, 0, s.makespan
	clear(s.until[:])
}

// Makespan is in seconds, and rounded up.
func (s *Search) Makespan() float64 { return s.seconds(s.makespan) }

// Schedule returns what Begin takes, though the order need only respect every job and machine.
func (s *Search) Schedule() (order, machines []int32) {
	machines = make([]int32, s.none)
	for op := range machines {
		machines[op] = s.ops[op].machine
	}
	return slices.Clone(s.order), machines
}

// Step makes the best move that is not tabu, even if it is for the worse. It returns how many moves it weighed, which
// is 0 if there are none or the makespan has met a lower bound.
func (s *Search) Step() (weighed int) {
	if rounding := ticks(s.none); s.makespan <= s.bound+rounding {
		return 0
	}
	s.weighed = 0
	s.chosen = candidate{estimate: math.MaxInt64}
	s.fallback = candidate{}
	// A job that stays on a machine can bar every move at a block's ends.
	s.weighCriticalPath(false)
	if s.weighed == 0 {
		s.weighCriticalPath(true)
	}
	if s.weighed == 0 {
		return 0
	}
	if s.chosen.among == 0 {
		s.chosen = s.fallback
	}
	s.forbidUndoing(s.chosen.move)
	s.apply(s.chosen.move)
	s.step++
	s.best = min(s.best, s.makespan)
	return s.weighed
}

// consider takes a move that is no worse than the chosen one. A tabu move is allowed if it promises a new best.
func (s *Search) consider(m move, estimate ticks) {
	c := &s.chosen
	if estimate >= s.best && s.isTabu(m) {
		c = &s.fallback
	} else if estimate < c.estimate {
		c.estimate, c.among = estimate, 0
	}
	c.among++
	if c.among == 1 || s.rng.IntN(c.among) == 0 {
		c.move = m
	}
}

func (s *Search) pair(a, b int32) *int32 {
	const golden = 0x9e3779b97f4a7c15
	key := (uint64(a)<<32 | uint64(b)) * golden
	return &s.until[(key^key>>32)*golden>>(64-pairBits)]
}

func (s *Search) onMachine(op, machine int32) *int32 { return s.pair(op, s.none+machine) }

// passed returns the operations that a move within a machine passes, and whether they come before it afterwards.
func (s *Search) passed(m move) (ops []int32, forward bool) {
	if from := s.ops[m.op].index; from > m.index {
		return s.sequences[m.machine][m.index:from], false
	}
	return s.sequences[m.machine][s.ops[m.op].index+1 : m.index+1], true
}

func (s *Search) ordered(a, b int32, swap bool) *int32 {
	if swap {
		a, b = b, a
	}
	return s.pair(a, b)
}

func (s *Search) isTabu(m move) bool {
	if m.machine != s.ops[m.op].machine {
		return *s.onMachine(m.op, m.machine) > s.step
	}
	passed, forward := s.passed(m)
	return slices.ContainsFunc(passed, func(other int32) bool { return *s.ordered(m.op, other, forward) > s.step })
}

// forbidUndoing makes the way back tabu for a random number of steps. Short tenures do best, since a move is tabu if it
// restores any one pair.
func (s *Search) forbidUndoing(m move) {
	const orderTenure, machineTenure = 3, 5 // the least; the most is three times as long
	if from := s.ops[m.op].machine; from != m.machine {
		*s.onMachine(m.op, from) = s.step + machineTenure + s.rng.Int32N(2*machineTenure)
		return
	}
	until := s.step + orderTenure + s.rng.Int32N(2*orderTenure)
	passed, forward := s.passed(m)
	for _, other := range passed {
		*s.ordered(other, m.op, forward) = until
	}
}
