package workflow

import (
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
)

// timetable holds the rules of the problem: when a task can start, and what that costs.
type timetable struct {
	instance  *Instance
	calendars []calendar // of each device
	device    []int32    // of each placed task
	finish    []float64  // of each placed task
	totals    envs.Objectives
}

// calendar says when one device is busy.
type calendar struct {
	used        bool
	first, last float64     // start and finish
	gaps        []envs.Slot // the idle times before last that some task could fit in, in order
}

// NewTimetable implements [envs.Schedulable].
func (in *Instance) NewTimetable() envs.Timetable { return in.newTimetable() }

func (in *Instance) newTimetable() *timetable {
	return &timetable{
		instance: in, calendars: make([]calendar, len(in.devices)),
		device: make([]int32, in.Tasks()), finish: make([]float64, in.Tasks()),
	}
}

func (t *timetable) clear() {
	for d := range t.calendars {
		t.calendars[d] = calendar{gaps: t.calendars[d].gaps[:0]}
	}
	t.totals = envs.Objectives{}
}

func (t *timetable) Clone(spare envs.Timetable) envs.Timetable {
	clone, ok := spare.(*timetable)
	if !ok {
		clone = t.instance.newTimetable()
	}
	for d, l := range t.calendars {
		l.gaps = append(clone.calendars[d].gaps[:0], l.gaps...)
		clone.calendars[d] = l
	}
	copy(clone.device, t.device)
	copy(clone.finish, t.finish)
	clone.totals = t.totals
	return clone
}

func (t *timetable) Objectives() envs.Objectives { return t.totals }

func (t *timetable) Try(task, device int32) (envs.Slot, envs.Objectives) {
	length := t.instance.Duration(task, device)
	start := t.calendars[device].earliest(t.arrival(task, device), length)
	slot := envs.Slot{Start: start, Finish: start + length}
	return slot, envs.Objectives{Time: max(t.totals.Time, slot.Finish), Cost: t.totals.Cost + t.charge(device, slot)}
}

func (t *timetable) Place(task, device int32) (slot envs.Slot) {
	slot, t.totals = t.Try(task, device)
	t.device[task], t.finish[task] = device, slot.Finish
	t.calendars[device].occupy(slot, t.instance.devices[device].shortest)
	return slot
}

// arrival returns when the last of a task's inputs can reach a device.
func (t *timetable) arrival(task, device int32) (latest float64) {
	in := t.instance
	bytes := in.parents.bytesOf(task)
	for i, parent := range in.parents.of(task) {
		at := t.finish[parent]
		if from := t.device[parent]; from != device {
			at += in.transfer(from, device, bytes[i])
		}
		if at > latest {
			latest = at
		}
	}
	return latest
}

// transfer returns the seconds that some bytes take from one device to another.
func (in *Instance) transfer(from, to int32, bytes float64) float64 {
	receiver := &in.devices[to]
	return receiver.latency + bytes/min(in.devices[from].bandwidth, receiver.bandwidth)
}

// charge returns what a slot would add to the cost.
func (t *timetable) charge(device int32, slot envs.Slot) float64 {
	l, paid := &t.calendars[device], slot.Finish-slot.Start
	if l.used && t.instance.billing == Lease {
		switch {
		case slot.Finish > l.last:
			paid = slot.Finish - l.last
		case slot.Start < l.first:
			paid = l.first - slot.Start
		default:
			paid = 0
		}
	}
	return paid * t.instance.devices[device].price
}

// earliest returns the first time from ready on at which the device is idle for long enough.
func (l *calendar) earliest(ready, length float64) float64 {
	if n := len(l.gaps); n > 0 && ready+length <= l.gaps[n-1].Finish {
		for _, gap := range l.gaps[l.reaching(ready+length):] {
			if start := max(ready, gap.Start); start+length <= gap.Finish {
				return start
			}
		}
	}
	return max(ready, l.last)
}

// reaching returns the index of the first gap that lasts until a time.
func (l *calendar) reaching(time float64) int {
	return sort.Search(len(l.gaps), func(i int) bool { return l.gaps[i].Finish >= time })
}

// occupy takes a slot that earliest found, and forgets what is left of its gap if the shortest task cannot fit.
func (l *calendar) occupy(slot envs.Slot, shortest float64) {
	var room [2]envs.Slot
	left := room[:0]
	keep := func(start, finish float64) {
		if start+shortest <= finish {
			left = append(left, envs.Slot{Start: start, Finish: finish})
		}
	}
	if slot.Start >= l.last {
		keep(l.last, slot.Start)
		l.gaps, l.last = append(l.gaps, left...), slot.Finish
	} else {
		i := l.reaching(slot.Finish)
		keep(l.gaps[i].Start, slot.Start)
		keep(slot.Finish, l.gaps[i].Finish)
		l.gaps = slices.Replace(l.gaps, i, i+1, left...)
	}
	if !l.used || slot.Start < l.first {
		l.used, l.first = true, slot.Start
	}
}
