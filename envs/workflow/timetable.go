package workflow

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/heuristics"
)

// timetable is the one authority on when a task starts. Episodes, rules, decoders and walkers all report the totals of
// one. It keeps them in the order of [meters].
type timetable struct {
	instance  *Instance
	calendars []calendar // of each device
	device    []int32    // of each placed task
	finish    []float64  // of each placed task
	placed    int
	totals    envs.Objectives
}

// NewTimetable implements [heuristics.Schedulable].
func (in *Instance) NewTimetable() heuristics.Timetable { return in.newTimetable() }

func (in *Instance) newTimetable() *timetable {
	t := &timetable{
		instance: in, calendars: make([]calendar, len(in.devices)),
		device: make([]int32, in.Tasks()), finish: make([]float64, in.Tasks()),
	}
	t.clear()
	return t
}

func (t *timetable) clear() {
	for d := range t.calendars {
		c, spec := &t.calendars[d], &t.instance.devices[d]
		*c = calendar{last: spec.boot, gaps: c.gaps[:0], levels: c.levels[:0]}
		if spec.shared {
			c.levels = append(c.levels, level{from: spec.boot})
		}
	}
	t.placed = 0
	t.totals = envs.Objectives{}
}

func (t *timetable) Clone(spare heuristics.Timetable) heuristics.Timetable {
	clone, ok := spare.(*timetable)
	if !ok {
		clone = t.instance.newTimetable()
	}
	for d := range t.calendars {
		if from, to := &t.calendars[d], &clone.calendars[d]; from.used || to.used {
			to.used = from.used
			to.first = from.first
			to.last = from.last
			to.billed = from.billed
			to.gaps = append(to.gaps[:0], from.gaps...)
			to.levels = append(to.levels[:0], from.levels...)
		}
	}
	copy(clone.device, t.device)
	copy(clone.finish, t.finish)
	clone.placed, clone.totals = t.placed, t.totals
	return clone
}

func (t *timetable) Objectives() envs.Objectives { return t.instance.meters.listed(t.totals) }

func (t *timetable) Try(task, device int32) (envs.Slot, envs.Objectives) {
	slot := t.slot(task, device, t.arrival(task, device))
	totals := t.totals
	leased, busy := t.usage(task, device, slot)
	t.instance.devices[device].pay(&totals, leased, busy)
	if slot.Finish > totals.Time {
		totals.Time = slot.Finish
	}
	return slot, t.instance.meters.listed(totals)
}

func (t *timetable) Place(task, device int32) envs.Slot {
	slot := t.slot(task, device, t.arrival(task, device))
	t.put(task, device, slot)
	return slot
}

// put places a task in the slot that Try gives it.
func (t *timetable) put(task, device int32, slot envs.Slot) {
	in := t.instance
	c := &t.calendars[device]
	spec := &t.instance.devices[device]
	if slot.Finish > t.totals.Time {
		t.totals.Time = slot.Finish
	}
	if !in.machines {
		leased, busy := t.usage(task, device, slot)
		spec.pay(&t.totals, leased, busy)
	}
	t.device[task] = device
	t.finish[task] = slot.Finish
	t.placed++
	if spec.shared {
		c.takeRoom(slot, in.requests[task], in.footprint(task, device))
	} else {
		c.takeGap(slot, spec.shortest)
	}
	c.extend(slot)
	if in.machines {
		before := c.billed
		c.billed = spec.billed(c.last-c.first, c.last)
		spec.pay(&t.totals, c.billed-before, (slot.Finish-slot.Start)*in.coreShare(task, device))
		if t.placed == len(t.finish) {
			t.settle()
		}
	}
}

// settle bills the leases again, now that the makespan is known.
func (t *timetable) settle() {
	for d := range t.calendars {
		if c, spec := &t.calendars[d], &t.instance.devices[d]; c.used {
			spec.pay(&t.totals, spec.billed(c.last-c.first, t.totals.Time)-c.billed, 0)
			t.totals = t.totals.Max(envs.Objectives{})
		}
	}
}

// arrival returns when the last of a task's inputs can reach a device.
func (t *timetable) arrival(task, device int32) (latest float64) {
	in := t.instance
	bytes := in.parents.bytesOf(task)
	inbound := in.devices[device].inbound
	parents := in.parents.of(task)
	finish := t.finish
	placedOn := t.device[:len(t.finish)]
	bytes = bytes[:len(parents)]
	for i, parent := range parents {
		at := finish[parent]
		if from := placedOn[parent]; from != device || in.selfLinks {
			at += inbound[from].time(bytes[i])
		}
		if at > latest {
			latest = at
		}
	}
	return latest
}

// slot returns the earliest that a device has for a task, from a time on.
func (t *timetable) slot(task, device int32, ready float64) envs.Slot {
	in := t.instance
	c := &t.calendars[device]
	spec := &t.instance.devices[device]
	length := in.Duration(task, device)
	var start float64
	if spec.shared {
		own := in.requests[task]
		start = c.earliestRoom(ready, length, request{spec.room.cores - own.cores, spec.room.memory - own.memory})
	} else {
		start = c.earliestGap(ready, length)
	}
	return envs.Slot{Start: start, Finish: start + length}
}

// charge returns what a slot would add to the cost.
func (t *timetable) charge(task, device int32, slot envs.Slot) float64 {
	return t.instance.devices[device].of(t.usage(task, device, slot))
}

// usage returns the seconds that a slot would add to its device's lease, and to the time in which all its cores are busy.
func (t *timetable) usage(task, device int32, slot envs.Slot) (leased, busy float64) {
	in := t.instance
	c := &t.calendars[device]
	busy = slot.Finish - slot.Start
	switch {
	case in.machines:
		after := calendar{used: c.used, first: c.first, last: c.last}
		after.extend(slot)
		return in.devices[device].billed(after.last-after.first, after.last) - c.billed, busy * in.coreShare(task, device)
	case !c.used:
		leased = busy
	case slot.Finish > c.last:
		leased = slot.Finish - c.last
	case slot.Start < c.first:
		leased = c.first - slot.Start
	}
	return leased, busy
}

// pay adds to a timetable's totals what some use of the device costs.
func (d *device) pay(totals *envs.Objectives, leased, busy float64) {
	totals.Cost += d.of(leased, busy)
	totals.Third += d.third.of(leased, busy)
}
