package heuristics

import (
	"context"
	"math"
	"slices"

	"github.com/google/btree"

	"github.com/ppotrain/ppotrain/envs"
)

// operation is a task, as the dispatching rules see it.
type operation struct {
	// The work and the tasks on the longest chains that it begins. In a job shop, those are the rest of its job.
	work, count float64

	waiting int // parents that are not placed
	placed  bool
	// Where it would finish first, when that was last asked.
	device int32
	slot   envs.Slot
}

// priority ranks an operation that takes some time on a device. It must not rise with that time.
type priority func(o *operation, duration float64) float64

// The dispatching rules: shortest processing time, most work remaining, and most operations remaining.
var (
	spt   = dispatch(func(_ *operation, duration float64) float64 { return -duration })
	mwkr  = dispatch(func(o *operation, _ float64) float64 { return o.work })
	mopnr = dispatch(func(o *operation, _ float64) float64 { return o.count })
)

// dispatch returns a non-delay rule. Each task whose parents are placed is taken on the device where it would finish
// first. Of those that can start first, the rule places the one of highest priority, and of those the first in the
// instance.
func dispatch(rank priority) scheduler {
	return func(ctx context.Context, s Schedulable) ([]envs.Solution, error) {
		var solution envs.Solution
		d := newDispatcher(s, rank)
		for len(solution.Order) < s.Tasks() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			next, _ := d.bids.DeleteMin()
			if d.consider(next) {
				d.place(next.task, next.device)
				solution.Choose(next.task, next.device)
			}
		}
		solution.Objectives = d.table.Objectives()
		return []envs.Solution{solution}, nil
	}
}

// bid is a ready task on one of its devices. Placing a task only ever delays others, so a start that is out of date
// is a lower bound, and need not be corrected until the bid comes first.
type bid struct {
	start, priority float64
	task, device    int32
}

func (b bid) before(other bid) bool {
	switch {
	case b.start != other.start:
		return b.start < other.start
	case b.priority != other.priority:
		return b.priority > other.priority
	case b.task != other.task:
		return b.task < other.task
	}
	return b.device < other.device
}

func newBids() *btree.BTreeG[bid] {
	const degree = 16
	return btree.NewG(degree, bid.before)
}

// dispatcher finds a rule's next task without going through all that are ready.
type dispatcher struct {
	instance   Schedulable
	table      Timetable
	rank       priority
	allowed    [][]int32
	operations []operation
	machines   []machine
	bids       *btree.BTreeG[bid] // each machine's head, and the bids that no machine holds
}

// machine holds the bids that a placement on one device affects.
type machine struct {
	free   float64 // the end of its last task
	shared bool    // tasks may start before that, each at a time of its own, so it has no queue
	// queue holds the bids that wait only for the device. They all start at free, so they are stored with no start.
	queue    *btree.BTreeG[bid]
	head     bid     // the first of them, with its start
	headed   bool    // the dispatcher's bids include head
	shortest float64 // at most the least of their durations
	// outbid holds other devices' bids for tasks that would finish sooner here. Their start is the value of free from
	// which that may no longer be so.
	outbid *btree.BTreeG[bid]
}

func newDispatcher(s Schedulable, rank priority) *dispatcher {
	d := &dispatcher{instance: s, table: s.NewTimetable(), rank: rank, allowed: Hosts(s), bids: newBids()}
	d.operations = remaining(s, d.allowed)
	for device := range int32(len(s.Devices())) {
		shared := s.Shared(device)
		d.machines = append(d.machines, machine{shared: shared, queue: newBids(), shortest: math.Inf(1), outbid: newBids()})
	}
	for task := range int32(s.Tasks()) {
		if d.operations[task].waiting == 0 {
			d.release(task)
		}
	}
	return d
}

func (d *dispatcher) release(task int32) {
	o := &d.operations[task]
	o.device, o.slot = soonest(d.table, task, d.allowed[task])
	for _, device := range d.allowed[task] {
		d.file(task, device)
	}
}

// file brings a bid up to date, and stores it.
func (d *dispatcher) file(task, device int32) {
	o, m := &d.operations[task], &d.machines[device]
	if o.placed {
		return
	}
	slot, _ := d.table.Try(task, device)
	// A task of no duration can go before any that follows.
	if m.shared || slot.Start != m.free || slot.Finish == slot.Start {
		d.bids.ReplaceOrInsert(bid{slot.Start, d.rank(o, slot.Finish-slot.Start), task, device})
		return
	}
	duration := d.instance.Duration(task, device)
	m.queue.ReplaceOrInsert(bid{0, d.rank(o, duration), task, device})
	m.shortest = min(m.shortest, duration)
	d.renewHead(device)
}

func (d *dispatcher) renewHead(device int32) {
	m := &d.machines[device]
	old, had := m.head, m.headed
	m.head, m.headed = d.first(m)
	if had == m.headed && old == m.head {
		return
	}
	if had {
		d.bids.Delete(old)
	}
	if m.headed {
		d.bids.ReplaceOrInsert(m.head)
	}
}

// first returns the first bid of a machine's queue. A slot's length is rounded, so durations that differ in their
// last digits can tie.
func (d *dispatcher) first(m *machine) (first bid, found bool) {
	for next, more := m.queue.Min(); more; {
		finish := m.free + d.instance.Duration(next.task, next.device)
		b := bid{m.free, d.rank(&d.operations[next.task], finish-m.free), next.task, next.device}
		if found && b.priority < first.priority {
			break
		}
		if !found || b.before(first) {
			first, found = b, true
		}
		more = false
		m.queue.AscendGreaterOrEqual(bid{priority: next.priority, task: math.MaxInt32}, func(lower bid) bool {
			next, more = lower, true
			return false
		})
	}
	return first, found
}

// consider reports whether the first bid, which has just been taken out, stands. If not, it is stored for later.
func (d *dispatcher) consider(b bid) bool {
	o, m := &d.operations[b.task], &d.machines[b.device]
	if m.headed && b == m.head {
		m.queue.Delete(bid{0, d.rank(o, d.instance.Duration(b.task, b.device)), b.task, b.device})
		m.headed = false
		d.renewHead(b.device)
	}
	if o.placed {
		return false
	}
	slot, _ := d.table.Try(b.task, b.device)
	if slot.Start != b.start {
		d.file(b.task, b.device)
		return false
	}
	if now, _ := d.table.Try(b.task, o.device); now != o.slot {
		o.device, o.slot = soonest(d.table, b.task, d.allowed[b.task])
	}
	if o.device != b.device {
		const rounding = 1e-12
		b.start = slot.Finish*(1-rounding) - d.instance.Duration(b.task, o.device)
		d.machines[o.device].outbid.ReplaceOrInsert(b)
	}
	return o.device == b.device
}

func (d *dispatcher) place(task, device int32) {
	slot := d.table.Place(task, device)
	m := &d.machines[device]
	d.operations[task].placed = true
	if m.free+m.shortest <= slot.Start { // some of the queue may fit before the task
		for b, more := m.queue.DeleteMin(); more; b, more = m.queue.DeleteMin() {
			d.bids.ReplaceOrInsert(bid{math.Inf(-1), 0, b.task, b.device})
		}
		m.shortest = math.Inf(1)
	}
	m.free = max(m.free, slot.Finish)
	d.renewHead(device)
	for b, more := m.outbid.Min(); more && b.start <= m.free; b, more = m.outbid.Min() {
		m.outbid.DeleteMin()
		d.file(b.task, b.device)
	}
	for _, child := range d.instance.Children(task) {
		d.operations[child].waiting--
		if d.operations[child].waiting == 0 {
			d.release(child)
		}
	}
}

// remaining counts a task's work as its mean duration.
func remaining(s Schedulable, allowed [][]int32) []operation {
	operations := make([]operation, s.Tasks())
	for _, task := range slices.Backward(s.Ranked()) {
		o := operation{waiting: len(s.Parents(task))}
		sum := 0.0
		for _, child := range s.Children(task) {
			o.work = max(o.work, operations[child].work)
			o.count = max(o.count, operations[child].count)
		}
		for _, device := range allowed[task] {
			sum += s.Duration(task, device)
		}
		o.work += sum / float64(len(allowed[task]))
		o.count++
		operations[task] = o
	}
	return operations
}
