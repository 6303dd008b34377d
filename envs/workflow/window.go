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
	prospects []*prospect // by falling rank
	size      int
	backlog   positions // the other ready tasks
	waiting   []int32   // each task's parents that are not yet placed
	spare     []*prospect
}

// prospect is a candidate.
type prospect struct {
	index  int32
	task   *task
	offers []offer
	appraisal
}

// offer is a device's earliest slot for a candidate.
type offer struct {
	device int32
	envs.Slot
	arrival, length float64
	charge          float64
	regret          float64 // set by appraise
}

func (e *episode) openWindow() {
	in, w := e.instance, &e.window
	w.size, w.waiting = workflowWindow, in.parentCounts()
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
	placed := w.prospects[candidate]
	w.prospects, w.spare = slices.Delete(w.prospects, candidate, candidate+1), append(w.spare, placed)
	for _, p := range w.prospects {
		for i := range p.offers {
			if o := &p.offers[i]; o.device == device {
				e.renew(o)
				break
			}
		}
	}
	for _, child := range in.children.of(placed.index) {
		if w.waiting[child]--; w.waiting[child] == 0 {
			w.backlog.push(in.tasks[child].position)
		}
	}
	e.fillWindow()
}

func (e *episode) fillWindow() {
	w := &e.window
	for len(w.backlog) > 0 {
		if last := len(w.prospects) - 1; last+1 == w.size {
			lowest := w.prospects[last]
			if lowest.task.position < w.backlog[0] {
				return
			}
			w.backlog.push(lowest.task.position)
			w.prospects, w.spare = w.prospects[:last], append(w.spare, lowest)
		}
		p := e.newProspect(e.instance.ranked[w.backlog.pop()])
		at, _ := slices.BinarySearchFunc(w.prospects, p, func(a, b *prospect) int { return int(a.task.position - b.task.position) })
		w.prospects = slices.Insert(w.prospects, at, p)
	}
}

func (e *episode) newProspect(index int32) (p *prospect) {
	if w, last := &e.window, len(e.window.spare)-1; last >= 0 {
		p, w.spare = w.spare[last], w.spare[:last]
	} else {
		p = new(prospect)
	}
	p.index, p.task, p.offers = index, &e.instance.tasks[index], p.offers[:0]
	for d, length := range e.instance.durationsOf(index) {
		if !math.IsInf(length, 1) {
			o := offer{device: int32(d), length: length, arrival: e.table.arrival(index, int32(d))}
			o.Start = o.arrival
			e.renew(&o)
			p.offers = append(p.offers, o)
		}
	}
	return p
}

// renew searches from the offer's last start, since a lane only ever fills up.
func (e *episode) renew(o *offer) {
	o.Start = e.table.lanes[o.device].earliest(o.Start, o.length)
	o.Finish = o.Start + o.length
	o.charge = e.table.charge(o.device, o.Slot)
}
