package workflow

import (
	"math"
	"slices"
)

// propose changes the trial by one move, or by none if the draw makes no sense.
func (a *annealer) propose() {
	percent := a.rng.IntN(100)
	switch {
	case percent < 32:
		a.moveTask()
	case percent < 59:
		a.swapTasks()
	case percent < 66:
		a.reorder()
	case percent < 76:
		a.moveGroup()
	case percent < 86:
		a.swapGroups()
	case percent < 96:
		a.swapStretches()
	case percent < 98:
		a.emptyDevice()
	default:
		a.swapDevices()
	}
}

func (a *annealer) coinToss() bool { return a.rng.IntN(2) == 0 }

func (a *annealer) oneOf(items []int32) int32 { return items[a.rng.IntN(len(items))] }

// drawTask favours the critical path.
func (a *annealer) drawTask() int32 {
	if len(a.critical) > 0 && a.coinToss() {
		return a.oneOf(a.critical)
	}
	return a.oneOf(a.now.order)
}

// drawDevice favours the devices of a task's parents and children, and then those in use.
func (a *annealer) drawDevice(task int32) int32 {
	parents := a.instance.parents.of(task)
	children := a.instance.children.of(task)
	device := a.now.device[task]
	draw := a.rng.IntN(8)
	switch {
	case draw == 0 && len(parents) > 0:
		device = a.now.device[a.oneOf(parents)]
	case draw == 1 && len(children) > 0:
		device = a.now.device[a.oneOf(children)]
	case draw < 6:
		device = a.oneOf(a.used)
	}
	if device == a.now.device[task] {
		return a.oneOf(a.instance.byRate)
	}
	return device
}

// drawPartner returns a task on another device, most often one that runs at about the same time.
func (a *annealer) drawPartner(task int32) (partner int32, found bool) {
	for range 4 {
		reach := len(a.now.order)
		if a.coinToss() {
			reach = 2 * len(a.used)
		}
		from := max(a.position[task]-reach, 0)
		partner = a.oneOf(a.now.order[from:min(a.position[task]+reach+1, len(a.now.order))])
		if a.now.device[partner] != a.now.device[task] {
			return partner, true
		}
	}
	return 0, false
}

func (a *annealer) touch(position int) {
	a.first, a.last = min(a.first, position), max(a.last, position)
}

// assign gives a task a device in the trial, if it can run there.
func (a *annealer) assign(task, device int32) {
	in, old := a.instance, a.trial.device[task]
	if device == old || math.IsInf(in.Duration(task, device), 1) {
		return
	}
	a.trial.load[old] -= in.load(task, old)
	a.trial.load[device] += in.load(task, device)
	a.trial.device[task] = device
	a.touch(a.position[task])
}

// leeway returns the first and last position that a task can take without passing a parent or a child.
func (a *annealer) leeway(task int32) (first, last int) {
	last = len(a.now.order) - 1
	for _, parent := range a.instance.parents.of(task) {
		first = max(first, a.position[parent]+1)
	}
	for _, child := range a.instance.children.of(task) {
		last = min(last, a.position[child]-1)
	}
	return first, last
}

// shift takes a task to another position. The parents or children that it would pass are pushed along.
func (a *annealer) shift(task int32, to int) {
	from := a.position[task]
	direction := 1
	ties := &a.instance.children
	if to < from {
		direction, ties = -1, &a.instance.parents
	}
	a.touch(from)
	a.touch(to)
	a.held = a.held[:0]
	a.marked[task] = true
	free := from
	for i := from; i != to+direction; i += direction {
		other := a.now.order[i]
		if !a.marked[other] {
			a.trial.order[free] = other
			free += direction
			continue
		}
		a.held = append(a.held, other)
		a.marked[other] = false
		for _, tied := range ties.of(other) {
			a.marked[tied] = (to-a.position[tied])*direction >= 0
		}
	}
	for i, other := range a.held {
		a.trial.order[free+i*direction] = other
	}
}

// moveTask gives a task another device, and sometimes another position.
func (a *annealer) moveTask() {
	task := a.drawTask()
	a.assign(task, a.drawDevice(task))
	if a.changed() && a.coinToss() {
		first, last := a.leeway(task)
		a.shift(task, first+a.rng.IntN(last-first+1))
	}
}

// swapTasks lets two tasks trade devices, and positions too if their parents and children allow it.
func (a *annealer) swapTasks() {
	task := a.drawTask()
	partner, found := a.drawPartner(task)
	if !found {
		return
	}
	a.assign(task, a.now.device[partner])
	a.assign(partner, a.now.device[task])
	i := min(a.position[task], a.position[partner])
	j := max(a.position[task], a.position[partner])
	_, last := a.leeway(a.now.order[i])
	if first, _ := a.leeway(a.now.order[j]); first <= i && j <= last {
		a.trial.order[i], a.trial.order[j] = a.now.order[j], a.now.order[i]
		a.touch(i)
		a.touch(j)
	}
}

// reorder takes a task past one or a few of its neighbours on its device.
func (a *annealer) reorder() {
	task := a.drawTask()
	direction := 2*a.rng.IntN(2) - 1
	to := -1
	left := 1 + int(2*a.rng.ExpFloat64())
	for i := a.position[task] + direction; left > 0 && 0 <= i && i < len(a.now.order); i += direction {
		if a.now.device[a.now.order[i]] == a.now.device[task] {
			to = i
			left--
		}
	}
	if to >= 0 {
		a.shift(task, to)
	}
}

// assignGroup gives a device to a task and to a few that are tied to it, through parents and children on its own.
func (a *annealer) assignGroup(task, device int32, size int) {
	own := a.now.device[task]
	a.assign(task, device)
	a.held = append(a.held[:0], task)
	for i := 0; i < len(a.held); i++ {
		for _, tied := range [...][]int32{a.instance.children.of(a.held[i]), a.instance.parents.of(a.held[i])} {
			// A fork or a join belongs to no one branch.
			if len(tied) > 2 {
				continue
			}
			for _, other := range tied {
				if len(a.held) < size && a.now.device[other] == own && !slices.Contains(a.held, other) {
					a.assign(other, device)
					a.held = append(a.held, other)
				}
			}
		}
	}
}

func (a *annealer) drawGroupSize() int { return 2 + int(2*a.rng.ExpFloat64()) }

func (a *annealer) moveGroup() {
	task := a.drawTask()
	a.assignGroup(task, a.drawDevice(task), a.drawGroupSize())
}

func (a *annealer) swapGroups() {
	task := a.drawTask()
	if partner, found := a.drawPartner(task); found {
		size := a.drawGroupSize()
		a.assignGroup(task, a.now.device[partner], size)
		a.assignGroup(partner, a.now.device[task], size)
	}
}

// trade lets two devices trade those of some tasks that they have.
func (a *annealer) trade(tasks []int32, one, other int32) {
	for _, task := range tasks {
		switch a.now.device[task] {
		case one:
			a.assign(task, other)
		case other:
			a.assign(task, one)
		}
	}
}

// swapStretches lets two devices trade their tasks before a moment, after it, or for a while.
func (a *annealer) swapStretches() {
	task := a.drawTask()
	stretch := a.now.order[a.position[task]:]
	switch a.rng.IntN(3) {
	case 0:
		stretch = a.now.order[:a.position[task]+1]
	case 1:
		stretch = stretch[:1+a.rng.IntN(min(len(stretch), 4*len(a.used)))]
	}
	a.trade(stretch, a.now.device[task], a.drawDevice(task))
}

// swapDevices lets two devices trade all their tasks. If one is unused, it replaces the other.
func (a *annealer) swapDevices() { a.trade(a.now.order, a.oneOf(a.used), a.oneOf(a.instance.byRate)) }

// emptyDevice ends a lease. Each of its tasks goes to the least loaded of the other devices in use and a random one.
func (a *annealer) emptyDevice() {
	emptied, extra := a.oneOf(a.used), a.oneOf(a.instance.byRate)
	for _, task := range a.now.order {
		if a.now.device[task] != emptied {
			continue
		}
		loadWith := func(device int32) float64 { return a.trial.load[device] + a.instance.load(task, device) }
		best := extra
		for _, d := range a.used {
			if d != emptied && (best == emptied || loadWith(d) < loadWith(best)) {
				best = d
			}
		}
		a.assign(task, best)
	}
}
