package workflow

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// How many of the ready tasks are candidates. A bound keeps a step's work independent of the graph's width.
const (
	workflowWindow = 6
	shopWindow     = 32
)

// window holds the ready tasks of highest rank, and where each would start on each device.
type window struct {
	candidates []*readyTask // by falling rank
	size       int
	backlog    positions // the other ready tasks
	waiting    []int32   // each task's parents that are not yet placed
	spare      []*readyTask
}

// readyTask is a candidate, with its offer on each device that can run it.
type readyTask struct {
	index  int32
	task   *task
	offers []offer
	evaluation
}

// offer is a device's earliest slot for a candidate.
type offer struct {
	task, device int32
	envs.Slot
	arrival, length float64
	charge          float64
	regret          float64 // set by setRegrets
}

func (e *episode) openWindow() {
	in, w := e.instance, &e.window
	w.size = workflowWindow
	w.waiting = in.parentCounts()
	if in.shop {
		w.size = shopWindow
	}
	for t, count := range w.waiting {
		if count == 0 {
			w.backlog.push(in.tasks[t].position)
		}
	}
	e.fillWindow()
}

// slideWindow follows the placing of a candidate on a device.
func (e *episode) slideWindow(candidate int, device int32) {
	in, w := e.instance, &e.window
	placed := w.candidates[candidate]
	w.candidates = slices.Delete(w.candidates, candidate, candidate+1)
	w.spare = append(w.spare, placed)
	for _, p := range w.candidates {
		for i := range p.offers {
			if o := &p.offers[i]; o.device == device {
				e.updateOffer(o)
				break
			}
		}
	}
	for _, child := range in.children.of(placed.index) {
		w.waiting[child]--
		if w.waiting[child] == 0 {
			w.backlog.push(in.tasks[child].position)
		}
	}
	e.fillWindow()
}

func (e *episode) fillWindow() {
	w := &e.window
	for len(w.backlog) > 0 {
		if last := len(w.candidates) - 1; last+1 == w.size {
			lowest := w.candidates[last]
			if lowest.task.position < w.backlog[0] {
				return
			}
			w.backlog.push(lowest.task.position)
			w.candidates = w.candidates[:last]
			w.spare = append(w.spare, lowest)
		}
		p := e.newReadyTask(e.instance.ranked[w.backlog.pop()])
		at, _ := slices.BinarySearchFunc(w.candidates, p, byPosition)
		w.candidates = slices.Insert(w.candidates, at, p)
	}
}

func byPosition(a, b *readyTask) int { return int(a.task.position - b.task.position) }

func (e *episode) newReadyTask(index int32) (p *readyTask) {
	if w, last := &e.window, len(e.window.spare)-1; last >= 0 {
		p = w.spare[last]
		w.spare = w.spare[:last]
	} else {
		p = new(readyTask)
	}
	p.index = index
	p.task = &e.instance.tasks[index]
	p.offers = p.offers[:0]
	for d, length := range e.instance.durationsOf(index) {
		if !math.IsInf(length, 1) {
			o := offer{task: index, device: int32(d), length: length, arrival: e.table.arrival(index, int32(d))}
			o.Start = o.arrival
			e.updateOffer(&o)
			p.offers = append(p.offers, o)
		}
	}
	return p
}

// updateOffer searches from the offer's last start, since a device only ever fills up.
func (e *episode) updateOffer(o *offer) {
	o.Slot = e.table.slot(o.task, o.device, o.Start)
	o.charge = e.table.charge(o.task, o.device, o.Slot)
}
