package workflow

import (
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Schedule gives every task of an instance its device and its times. It never changes.
type Schedule struct {
	// Devices and Slots are each task's, in the workflow's order.
	Devices []int32
	Slots   []envs.Slot

	instance *Instance
	order    []int32 // by start, with parents first
}

// NewSchedule takes an assignment for each task, in any order. Their times only need to put the tasks in an order that
// can be kept, so a schedule may be tried with other runtimes than it was made for.
func (in *Instance) NewSchedule(tasks []envs.Assignment) (*Schedule, error) {
	p := &Schedule{
		Devices: make([]int32, in.Tasks()), Slots: make([]envs.Slot, in.Tasks()), instance: in, order: in.parentsFirst(),
	}
	unplaced := make(map[string]int32, in.Tasks())
	devices := make(map[string]int32, len(in.devices))
	for t, task := range in.data.Tasks {
		unplaced[task.ID] = int32(t)
	}
	for d, device := range in.data.Devices {
		devices[device.Name] = int32(d)
	}
	for _, a := range tasks {
		task, awaited := unplaced[a.ID]
		device, known := devices[a.Device]
		switch {
		case !awaited:
			return nil, fmt.Errorf("task %.80q is listed twice, or is not in the workflow", a.ID)
		case !known:
			return nil, fmt.Errorf("task %.80q is on the device %.80q, which the platform lacks", a.ID, a.Device)
		case math.IsInf(in.Duration(task, device), 1):
			return nil, fmt.Errorf("task %.80q cannot run on its device, %.80q", a.ID, a.Device)
		}
		delete(unplaced, a.ID)
		p.Devices[task] = device
		p.Slots[task] = envs.Slot{Start: a.Start, Finish: a.Finish}
	}
	sortByStart(p.order, p.Slots)
	if err := p.checkOrder(unplaced); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Schedule) checkOrder(unplaced map[string]int32) error {
	tasks := p.instance.data.Tasks
	for _, task := range tasks {
		if _, missing := unplaced[task.ID]; missing {
			return fmt.Errorf("the workflow's task %.80q is missing", task.ID)
		}
	}
	started := make([]bool, len(tasks))
	for _, task := range p.order {
		for _, parent := range p.instance.parents.of(task) {
			if !started[parent] {
				return fmt.Errorf("task %.80q starts before its parent %.80q", tasks[task].ID, tasks[parent].ID)
			}
		}
		started[task] = true
	}
	return nil
}

// arrival returns when the last of a task's inputs reaches its device, and the parent that sends it, or -1.
func (p *Schedule) arrival(task int32, slots []envs.Slot) (latest float64, sender int32) {
	in := p.instance
	device := p.Devices[task]
	sender = int32(-1)
	bytes := in.parents.bytesOf(task)
	for i, parent := range in.parents.of(task) {
		at := slots[parent].Finish
		if from := p.Devices[parent]; from != device || in.selfLinks {
			at += in.transfer(from, device, bytes[i])
		}
		if at >= latest {
			latest, sender = at, parent
		}
	}
	return latest, sender
}

// CriticalPath returns tasks from the schedule's beginning to its end, of which each waits for the one before it: for
// its output, or for the room that it holds on their device.
func (p *Schedule) CriticalPath() (path []int32) {
	type ending struct {
		device int32
		time   float64
	}
	ended := map[ending]int32{}
	last := p.order[0]
	for _, task := range p.order {
		slot := p.Slots[task]
		if slot.Finish > slot.Start {
			ended[ending{p.Devices[task], slot.Finish}] = task
		}
		if slot.Finish >= p.Slots[last].Finish {
			last = task
		}
	}
	for task := last; task >= 0; {
		path = append(path, task)
		start := p.Slots[task].Start
		arrival, previous := p.arrival(task, p.Slots)
		if arrival < start {
			if holder, found := ended[ending{p.Devices[task], start}]; found {
				previous = holder
			} else {
				previous = -1 // it waits for its device to boot, or was held back
			}
		}
		task = previous
	}
	slices.Reverse(path)
	return path
}

// Totals returns the plan's makespan and cost.
func (p *Schedule) Totals() envs.Objectives {
	return p.instance.rules.Totals(p.instance.data, p.Devices, p.Slots)
}

// Assignments returns each task's device and times, in the workflow's order.
func (p *Schedule) Assignments() []envs.Assignment {
	w := p.instance.data
	tasks := make([]envs.Assignment, len(w.Tasks))
	for t, slot := range p.Slots {
		device := w.Devices[p.Devices[t]].Name
		tasks[t] = envs.Assignment{ID: w.Tasks[t].ID, Device: device, Start: slot.Start, Finish: slot.Finish}
	}
	return tasks
}

func sortByStart(order []int32, slots []envs.Slot) {
	slices.SortStableFunc(order, func(a, b int32) int {
		switch x, y := slots[a], slots[b]; {
		case x == y:
			return 0
		case x.Start < y.Start || x.Start == y.Start && x.Finish < y.Finish:
			return -1
		}
		return 1
	})
}
