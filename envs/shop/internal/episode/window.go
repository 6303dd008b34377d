package episode

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// windowSize bounds the ready operations that are considered, and with them the work of a step.
const windowSize = 256

// window holds the most urgent of the ready operations, and when each would run on each of its machines.
type window struct {
	positions []int32           // of each operation, by urgency
	ready     []*readyOperation // by position
	backlog   []int32           // the other ready operations, with the most urgent last
	spare     []*readyOperation
}

// readyOperation is the next operation of a job.
type readyOperation struct {
	index     int32
	operation *floor.Operation
	offers    []offer
	// Set for each step:
	start, finish float64 // the earliest of any offer
	tail          float64 // the time that its job needs after it
	best          *offer  // the one of least regret
	favoured      float64 // how many of its offers are
}

// offer is a machine's next slot for a ready operation.
type offer struct {
	floor.Slot
	mode    *floor.Mode
	machine int32
	// favoured says that its regret is near the operation's least. Only such offers enter a contest.
	favoured bool
	length   float64
	charge   float64 // the price of the mode and of its set-up
	regret   float64
	// indices hold for one step, once they are ranked.
	indices indices
	ranked  bool
}

// overlaps reports whether two offers want the same machine at the same time.
func (o *offer) overlaps(other *offer) bool {
	return o.machine == other.machine && o.Start < other.Finish && other.Start < o.Finish
}

func (e *Episode) openWindow() {
	w := &e.window
	w.positions = e.shop.positions
	if e.view == Priced && e.pricesFinishes() && len(e.jobs) > windowSize {
		w.positions = e.shop.arrange(func(index int32) float64 { return e.deadlineOf(e.shop.Operations[index].Job) })
	}
	for _, j := range e.jobs {
		w.backlog = append(w.backlog, j.next)
	}
	slices.SortFunc(w.backlog, w.leastUrgentFirst)
	e.fillWindow()
}

func (w *window) leastUrgentFirst(a, b int32) int { return int(w.positions[b] - w.positions[a]) }

func (w *window) postpone(operation int32) {
	at, _ := slices.BinarySearchFunc(w.backlog, operation, w.leastUrgentFirst)
	w.backlog = slices.Insert(w.backlog, at, operation)
}

// count returns how many operations are ready, in the window or not.
func (w *window) count() float64 { return float64(len(w.ready) + len(w.backlog)) }

// slideWindow follows the placing of an operation on a machine.
func (e *Episode) slideWindow(placed *readyOperation, machine int32) {
	w := &e.window
	at := slices.Index(w.ready, placed)
	w.ready = slices.Delete(w.ready, at, at+1)
	w.spare = append(w.spare, placed)
	for _, ready := range w.ready {
		for i := range ready.offers {
			if ready.offers[i].machine == machine {
				e.updateOffer(ready.operation, &ready.offers[i])
				e.jobs[ready.operation.Job].waiting = false
				break
			}
		}
	}
	if next := placed.operation.Next; next >= 0 {
		w.postpone(next)
	}
	e.fillWindow()
}

func (e *Episode) fillWindow() {
	w := &e.window
	for len(w.backlog) > 0 {
		entering := w.backlog[len(w.backlog)-1]
		full := len(w.ready) == windowSize
		if full && w.positions[w.ready[windowSize-1].index] < w.positions[entering] {
			return
		}
		w.backlog = w.backlog[:len(w.backlog)-1]
		if full {
			leaving := w.ready[windowSize-1]
			e.jobs[leaving.operation.Job].waiting = false
			w.postpone(leaving.index)
			w.spare = append(w.spare, leaving)
			w.ready = w.ready[:windowSize-1]
		}
		at, _ := slices.BinarySearchFunc(w.ready, w.positions[entering], func(r *readyOperation, position int32) int {
			return int(w.positions[r.index] - position)
		})
		w.ready = slices.Insert(w.ready, at, e.newReady(entering))
	}
}

func (e *Episode) newReady(index int32) *readyOperation {
	w := &e.window
	if len(w.spare) == 0 {
		w.spare = append(w.spare, new(readyOperation))
	}
	ready := w.spare[len(w.spare)-1]
	w.spare = w.spare[:len(w.spare)-1]
	ready.index = index
	ready.operation = &e.shop.Operations[index]
	e.makeOffers(ready)
	return ready
}

func (e *Episode) makeOffers(ready *readyOperation) {
	operation := ready.operation
	routed := e.jobs[operation.Job].routed
	ready.offers = ready.offers[:0]
	for i := range operation.Modes {
		mode := &operation.Modes[i]
		if routed < 0 || routed == mode.Machine {
			o := offer{mode: mode, machine: mode.Machine, length: mode.Duration, favoured: true}
			e.updateOffer(operation, &o)
			ready.offers = append(ready.offers, o)
		}
	}
}

func (e *Episode) updateOffer(operation *floor.Operation, o *offer) {
	o.Slot = e.table.Try(operation, o.mode)
	o.charge = e.prices.Mode(o.mode) + e.prices.Busy[o.machine]*o.Setup
}
