package anneal

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// ticks is a time in fixed point, in which sums are exact and the larger of two takes no branch.
type ticks int64

// never is later than any finish, and can be added to one.
const never ticks = 1 << 61

// graph is a schedule as a disjunctive graph. A change is a trial until it is kept or undone.
//
// Its nodes are the operations, then one for each machine, then one for each job. A machine's node comes before its
// first operation and after its last, and finishes when the machine is available. A job's does so with the release.
type graph struct {
	shop       *floor.Shop
	operations int32
	// perUnit is the number of ticks in a unit of time, which is a power of two, and tick is its inverse.
	perUnit, tick float64

	nodes    []node
	finish   []ticks // by node
	order    []int32 // of the operations, topological
	position []int32 // by node: its place in order, or -1
	load     []ticks // by machine: its durations
	// cost is that of the modes, and work the energy that durations and set-ups take beyond the idle power.
	cost, work float64

	// What a trial has changed, and how things were before it.
	edits              []edit
	first, last        int32 // the positions in order that it has touched
	keptFinish         []ticks
	keptOrder          []int32
	keptCost, keptWork float64

	sequences [][]int32 // by machine, without the trial
	marked    []bool    // scratch, all false between moves
	held      []int32   // scratch
}

type node struct {
	jobPrev, prev   int32 // prev and next are on its machine
	setup, duration ticks
	jobNext, next   int32
	machine, family int32
	mode            *floor.Mode
}

// edit is one operation's move: it was in a mode behind one node, and went behind another.
type edit struct {
	op, from, to int32
	was, mode    *floor.Mode
}

func newGraph(shop *floor.Shop) graph {
	count := len(shop.Operations)
	size := count + len(shop.Machines) + len(shop.Jobs)
	const horizonBits = 60
	_, bits := math.Frexp(horizon(shop))
	g := graph{
		shop: shop, operations: int32(count), perUnit: math.Ldexp(1, min(horizonBits-bits, 500)),
		nodes: make([]node, size), finish: make([]ticks, size), keptFinish: make([]ticks, size),
		order: make([]int32, count), keptOrder: make([]int32, count), position: slices.Repeat([]int32{-1}, size),
		load: make([]ticks, len(shop.Machines)), sequences: make([][]int32, len(shop.Machines)), marked: make([]bool, size),
	}
	g.tick = 1 / g.perUnit
	for m, machine := range shop.Machines {
		g.nodes[count+m] = node{machine: int32(m), family: machine.Family}
		g.finish[count+m] = g.ticks(machine.Available)
	}
	for j, job := range shop.Jobs {
		for op := job.First; op < job.End; op++ {
			g.nodes[op] = node{jobPrev: op - 1, jobNext: op + 1, family: shop.Operations[op].Family}
		}
		g.nodes[job.First].jobPrev = g.jobNode(j)
		g.nodes[job.End-1].jobNext = g.jobNode(j)
		g.finish[g.jobNode(j)] = g.ticks(job.Release)
	}
	return g
}

// horizon returns a time that no schedule passes.
func horizon(shop *floor.Shop) float64 {
	var begin, setup, work float64
	seen := map[*float64]bool{}
	for _, machine := range shop.Machines {
		begin = max(begin, machine.Available)
		if table := &machine.Setups[0]; !seen[table] {
			seen[table] = true
			setup = max(setup, slices.Max(machine.Setups))
		}
	}
	for _, job := range shop.Jobs {
		begin = max(begin, job.Release)
	}
	for _, o := range shop.Operations {
		longest := 0.0
		for _, mode := range o.Modes {
			longest = max(longest, mode.Duration)
		}
		work += setup + longest
	}
	return begin + work
}

func (g *graph) ticks(time float64) ticks { return ticks(time * g.perUnit) }
func (g *graph) time(t ticks) float64     { return float64(t) * g.tick }
func (g *graph) jobNode(job int) int32    { return g.operations + int32(len(g.load)+job) }
func (g *graph) start(op int32) ticks     { return g.finish[op] - g.nodes[op].duration }

// setup returns the time that a machine needs between two nodes.
func (g *graph) setup(machine, from, to int32) ticks {
	if !g.shop.HasSetups || to >= g.operations {
		return 0
	}
	return g.ticks(g.shop.Setup(machine, g.nodes[from].family, g.nodes[to].family))
}

// power returns the energy that a machine takes for a unit of time in which it is busy and not idle.
func (g *graph) power(machine int32) float64 {
	return g.shop.Machines[machine].Power - g.shop.Machines[machine].IdlePower
}

// set replaces the whole schedule.
func (g *graph) set(schedule floor.Schedule) {
	g.cost = 0
	g.work = 0
	clear(g.load)
	for m := range g.sequences {
		head := g.operations + int32(m)
		g.nodes[head].prev = head
		g.nodes[head].next = head
		g.sequences[m] = g.sequences[m][:0]
	}
	for i, op := range schedule.Order {
		machine := schedule.Machines[op]
		g.order[i] = op
		g.position[op] = int32(i)
		g.link(op, g.shop.Operations[op].On(machine), g.nodes[g.operations+machine].prev)
		g.sequences[machine] = append(g.sequences[machine], op)
	}
	g.edits = g.edits[:0]
	g.first = 0
	g.last = g.operations - 1
	g.retime()
	g.keep()
}

// schedule returns a copy of the schedule.
func (g *graph) schedule() floor.Schedule {
	machines := make([]int32, g.operations)
	for op := range machines {
		machines[op] = g.nodes[op].machine
	}
	return floor.Schedule{Order: slices.Clone(g.order), Machines: machines}
}

func (g *graph) unlink(op int32) {
	o := &g.nodes[op]
	next := &g.nodes[o.next]
	setup := g.setup(o.machine, o.prev, o.next)
	g.load[o.machine] -= o.duration
	g.cost -= o.mode.Cost
	g.work -= g.power(o.machine) * g.time(o.setup+o.duration+next.setup-setup)
	g.nodes[o.prev].next = o.next
	next.prev = o.prev
	next.setup = setup
}

// link puts an operation that is on no machine behind a node of its mode's machine.
func (g *graph) link(op int32, mode *floor.Mode, behind int32) {
	o := &g.nodes[op]
	o.mode = mode
	o.machine = mode.Machine
	o.duration = g.ticks(mode.Duration)
	o.prev = behind
	o.next = g.nodes[behind].next
	o.setup = g.setup(o.machine, behind, op)
	next := &g.nodes[o.next]
	setup := g.setup(o.machine, op, o.next)
	g.load[o.machine] += o.duration
	g.cost += mode.Cost
	g.work += g.power(o.machine) * g.time(o.setup+o.duration+setup-next.setup)
	g.nodes[behind].next = op
	next.prev = op
	next.setup = setup
}

// move adds to the trial: an operation goes behind another node. It reports false if that closes a cycle, and the
// trial must then be undone.
func (g *graph) move(op int32, mode *floor.Mode, behind int32) bool {
	o := &g.nodes[op]
	g.edits = append(g.edits, edit{op: op, from: o.prev, to: behind, was: o.mode, mode: mode})
	g.touch(op)
	g.unlink(op)
	g.link(op, mode, behind)
	switch {
	case g.position[o.prev] > g.position[op]:
		g.touch(o.prev)
		return g.postpone(op, o.prev)
	case o.next < g.operations && g.position[o.next] < g.position[op]:
		g.touch(o.next)
		return g.advance(op, o.next)
	}
	return true
}

func (g *graph) touch(op int32) {
	g.first = min(g.first, g.position[op])
	g.last = max(g.last, g.position[op])
}

// postpone mends the order by taking an operation, and whatever follows from it, past a later one.
func (g *graph) postpone(op, past int32) (acyclic bool) {
	free := g.position[op]
	g.held = append(g.held[:0], op)
	g.marked[op] = true
	for _, other := range g.order[free+1 : g.position[past]+1] {
		if o := &g.nodes[other]; g.marked[o.jobPrev] || g.marked[o.prev] {
			g.held = append(g.held, other)
			g.marked[other] = true
		} else {
			g.put(other, free)
			free++
		}
	}
	acyclic = !g.marked[past]
	g.release(free, 1)
	return acyclic
}

// advance mends the order by taking an operation, and whatever leads to it, before an earlier one.
func (g *graph) advance(op, before int32) (acyclic bool) {
	free := g.position[op]
	g.held = append(g.held[:0], op)
	g.marked[op] = true
	for _, other := range slices.Backward(g.order[g.position[before]:free]) {
		if o := &g.nodes[other]; g.marked[o.jobNext] || g.marked[o.next] {
			g.held = append(g.held, other)
			g.marked[other] = true
		} else {
			g.put(other, free)
			free--
		}
	}
	acyclic = !g.marked[before]
	g.release(free, -1)
	return acyclic
}

// release puts the held operations back into the order, from a position on in a direction.
func (g *graph) release(position, direction int32) {
	for _, op := range g.held {
		g.put(op, position)
		g.marked[op] = false
		position += direction
	}
}

func (g *graph) put(op, position int32) {
	g.order[position] = op
	g.position[op] = position
}

// retime renews the finishes that the trial may have changed.
func (g *graph) retime() {
	nodes := g.nodes
	finish := g.finish[:len(nodes)]
	for _, op := range g.order[g.first:] {
		o := &nodes[op]
		finish[op] = max(finish[o.jobPrev], finish[o.prev]+o.setup) + o.duration
	}
}

// keep makes a trial that has been retimed the schedule.
func (g *graph) keep() {
	for _, e := range g.edits {
		from := g.sequences[e.was.Machine]
		index := slices.Index(from, e.op)
		g.sequences[e.was.Machine] = slices.Delete(from, index, index+1)
		to := g.sequences[e.mode.Machine]
		g.sequences[e.mode.Machine] = slices.Insert(to, slices.Index(to, e.to)+1, e.op)
	}
	copy(g.keptOrder[g.first:g.last+1], g.order[g.first:])
	copy(g.keptFinish, g.finish)
	g.keptCost = g.cost
	g.keptWork = g.work
	g.endTrial()
}

// undo drops the trial.
func (g *graph) undo() {
	for _, e := range slices.Backward(g.edits) {
		g.unlink(e.op)
		g.link(e.op, e.was, e.from)
	}
	for position := g.first; position <= g.last; position++ {
		g.put(g.keptOrder[position], position)
	}
	copy(g.finish, g.keptFinish)
	g.cost = g.keptCost
	g.work = g.keptWork
	g.endTrial()
}

func (g *graph) endTrial() {
	g.edits = g.edits[:0]
	g.first = g.operations
	g.last = -1
}
