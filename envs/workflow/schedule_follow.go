package workflow

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Follower carries out a plan with other runtimes. It serves one goroutine.
type Follower struct {
	plan    *Schedule
	opens   []float64 // no task starts on a device before its time here
	slots   []envs.Slot
	devices []occupancy
}

// occupancy is a device's state once some of its tasks have started.
type occupancy struct {
	next    float64 // no further task starts before this
	held    request
	running []int32 // the first to finish is last
}

// NewFollower returns one for this plan.
func (p *Schedule) NewFollower() *Follower { return p.newFollower(p.opens()) }

func (p *Schedule) newFollower(opens []float64) *Follower {
	return &Follower{p, opens, make([]envs.Slot, len(p.Slots)), make([]occupancy, len(p.instance.devices))}
}

// Follow multiplies each task's duration by its factor, and returns the totals. Every device starts its tasks in the
// plan's order, each as soon as its inputs have come and its request fits. A device that the plan holds
// back opens at its planned time. So a larger factor never ends a run sooner.
func (f *Follower) Follow(factors []float64) envs.Objectives {
	p, in := f.plan, f.plan.instance
	for d := range f.devices {
		f.devices[d] = occupancy{next: max(in.devices[d].boot, f.opens[d]), running: f.devices[d].running[:0]}
	}
	for _, task := range p.order {
		device := p.Devices[task]
		ready, _ := p.arrival(task, f.slots)
		o := &f.devices[device]
		length := factors[task] * in.Duration(task, device)
		o.next = max(o.next, ready)
		switch spec := &in.devices[device]; {
		case !spec.shared:
			f.slots[task] = envs.Slot{Start: o.next, Finish: o.next + length}
			o.next += length
		case o.next+length == o.next: // it holds nothing
			f.slots[task] = envs.Slot{Start: o.next, Finish: o.next}
		default:
			f.share(o, spec.room, task, length)
		}
	}
	return in.rules.Totals(in.data, p.Devices, f.slots)
}

// share starts a task on a device with cores, once enough of the running ones have finished.
func (f *Follower) share(o *occupancy, room request, task int32, length float64) {
	const rounding = 1 + 1e-9
	requests := f.plan.instance.requests
	o.held = request{o.held.cores + requests[task].cores, o.held.memory + requests[task].memory}
	for len(o.running) > 0 && (o.held.cores > room.cores*rounding || o.held.memory > room.memory*rounding) {
		first := o.running[len(o.running)-1]
		o.running = o.running[:len(o.running)-1]
		o.next = max(o.next, f.slots[first].Finish)
		o.held = request{o.held.cores - requests[first].cores, o.held.memory - requests[first].memory}
	}
	f.slots[task] = envs.Slot{Start: o.next, Finish: o.next + length}
	at := 0
	for at < len(o.running) && f.slots[o.running[at]].Finish > f.slots[task].Finish {
		at++
	}
	o.running = slices.Insert(o.running, at, task)
}
