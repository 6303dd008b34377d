package tabu

import "slices"

// graph is a schedule in which each operation starts as soon as those before it, in its job and on its machine, end.
type graph struct {
	*Shop
	ops       []operation // with a last entry for none, whose times stay 0
	sequences [][]int32   // of each machine
	order     []int32     // topological
	position  []int32     // of each operation in order
	makespan  ticks

	marked []bool  // scratch, all false between moves
	held   []int32 // scratch
}

type operation struct {
	jobPrev, jobNext int32
	prev, next       int32 // on its machine
	machine, index   int32 // index is its place in the machine's sequence
	duration         ticks
	finish           ticks // the longest path up to its end
	tail             ticks // the longest path from its start
}

func (o *operation) start() ticks { return o.finish - o.duration }

func newGraph(s *Shop) graph {
	g := graph{
		Shop: s, ops: make([]operation, s.none+1), sequences: make([][]int32, s.machines),
		order: make([]int32, s.none), position: make([]int32, s.none+1), marked: make([]bool, s.none+1),
	}
	for op := range g.ops {
		g.ops[op].jobNext = s.none
	}
	for op, prev := range s.jobPrev {
		g.ops[op].jobPrev, g.ops[prev].jobNext = prev, int32(op)
	}
	return g
}

// load takes the operations in an order that respects their jobs, and the machine of each.
func (g *graph) load(order, machines []int32) {
	for m := range g.sequences {
		g.sequences[m] = g.sequences[m][:0]
	}
	copy(g.order, order)
	for i, op := range order {
		m := machines[op]
		g.position[op] = int32(i)
		g.sequences[m] = append(g.sequences[m], op)
		g.ops[op].machine = m
		g.ops[op].duration = g.duration(op, m)
	}
	for _, sequence := range g.sequences {
		g.link(sequence, 0, len(sequence))
	}
	g.retime(0, g.none-1)
}

// at returns an operation of a sequence, or none beyond its ends.
func (g *graph) at(sequence []int32, index int) int32 {
	if uint(index) < uint(len(sequence)) {
		return sequence[index]
	}
	return g.none
}

// link renews the neighbours and indices in a stretch of a sequence, given by its first and last index.
func (g *graph) link(sequence []int32, first, last int) {
	for i := max(first, 0); i <= min(last, len(sequence)-1); i++ {
		o := &g.ops[sequence[i]]
		o.prev = g.at(sequence, i-1)
		o.next = g.at(sequence, i+1)
		o.index = int32(i)
	}
}

// retime renews the finishes from one position of the order on, and the tails up to another.
func (g *graph) retime(first, last int32) {
	ops := g.ops
	for _, op := range g.order[first:] {
		o := &ops[op]
		o.finish = max(ops[o.jobPrev].finish, ops[o.prev].finish) + o.duration
	}
	for _, op := range slices.Backward(g.order[:last+1]) {
		o := &ops[op]
		o.tail = max(ops[o.jobNext].tail, ops[o.next].tail) + o.duration
	}
	g.makespan = 0
	for _, sequence := range g.sequences {
		g.makespan = max(g.makespan, ops[g.at(sequence, len(sequence)-1)].finish)
	}
}

// mayReach is false only if no path leads from a to b. At most one of them is none.
func (g *graph) mayReach(a, b int32) bool {
	from, to := &g.ops[a], &g.ops[b]
	return a == b || from.tail-from.duration >= to.tail && from.finish <= to.start()
}

// move gives an operation a machine, and an index in that machine's sequence. It must close no cycle.
type move struct{ op, machine, index int32 }

func (g *graph) apply(m move) {
	o := &g.ops[m.op]
	oldPrev := o.prev
	oldNext := o.next
	from := int(o.index)
	to := int(m.index)
	g.sequences[o.machine] = slices.Delete(g.sequences[o.machine], from, from+1)
	g.sequences[m.machine] = slices.Insert(g.sequences[m.machine], to, m.op)
	if source, target := g.sequences[o.machine], g.sequences[m.machine]; m.machine == o.machine {
		g.link(source, min(from, to)-1, max(from, to)+1)
	} else {
		g.link(source, from-1, len(source))
		g.link(target, to-1, len(target))
		o.machine = m.machine
		o.duration = g.duration(m.op, m.machine)
	}
	if o.prev != g.none && g.position[o.prev] > g.position[m.op] {
		g.postpone(m.op, g.position[o.prev])
	} else if o.next != g.none && g.position[o.next] < g.position[m.op] {
		g.advance(m.op, g.position[o.next])
	}
	first, last := g.position[m.op], g.position[m.op]
	if oldNext != g.none {
		first = min(first, g.position[oldNext])
	}
	if oldPrev != g.none {
		last = max(last, g.position[oldPrev])
	}
	g.retime(first, last)
}

// postpone mends the order by taking an operation, and whatever follows from it, past a later position.
func (g *graph) postpone(op, past int32) {
	free := g.position[op]
	g.held = append(g.held[:0], op)
	g.marked[op] = true
	for _, other := range g.order[free+1 : past+1] {
		if o := &g.ops[other]; g.marked[o.jobPrev] || g.marked[o.prev] {
			g.held = append(g.held, other)
			g.marked[other] = true
		} else {
			g.order[free], g.position[other] = other, free
			free++
		}
	}
	g.release(free, 1)
}

// advance mends the order by taking an operation, and whatever leads to it, before an earlier position.
func (g *graph) advance(op, before int32) {
	free := g.position[op]
	g.held = append(g.held[:0], op)
	g.marked[op] = true
	for _, other := range slices.Backward(g.order[before:free]) {
		if o := &g.ops[other]; g.marked[o.jobNext] || g.marked[o.next] {
			g.held = append(g.held, other)
			g.marked[other] = true
		} else {
			g.order[free], g.position[other] = other, free
			free--
		}
	}
	g.release(free, -1)
}

// release puts the held operations back into the order, from a position on in a direction.
func (g *graph) release(position, direction int32) {
	for _, op := range g.held {
		g.order[position] = op
		g.position[op] = position
		g.marked[op] = false
		position += direction
	}
}
