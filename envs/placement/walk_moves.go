package placement

import (
	"math"
	"slices"
)

// growth is the way in which a part spreads from its first task, over the tasks that share its device.
type growth int

const (
	downJob growth = iota
	upJob
	bySuccessors
	byPredecessors
	byNeighbours
)

const (
	// A part has at most shortPart tasks, times a power of two below partDoublings.
	shortPart, partDoublings = 12, 4
	// The shares of the parts that begin at the end of a stretch of their job, and that go to a neighbour's device.
	fromStretchEnd, toNeighbour = 0.7, 0.9
)

// propose moves a random part, or now and then the tasks of a whole device, which takes as long as many parts.
func (w *walker) propose() {
	tasks := len(w.devices)
	task := int32(w.rng.IntN(tasks))
	if w.rng.IntN(max(2, 1+tasks/4)) == 0 {
		w.origin = &w.sites[w.devices[task]]
		w.relabel(w.devices[task], w.anyTarget(), w.rng.IntN(2) == 0)
		return
	}
	way := w.growth()
	if w.rng.Float64() < fromStretchEnd {
		task = w.stretchEnd(task, way)
	}
	w.origin = &w.sites[w.devices[task]]
	most := 1 + w.rng.IntN(shortPart<<w.rng.IntN(partDoublings))
	w.grow(task, w.target(task), way, most)
}

func (w *walker) growth() growth {
	ways := [...]growth{downJob, downJob, upJob, upJob, bySuccessors, byPredecessors, byNeighbours, byNeighbours}
	return ways[w.rng.IntN(len(ways))]
}

// stretchEnd follows a task's job for as long as it stays on the device, against the way of growth.
func (w *walker) stretchEnd(task int32, way growth) int32 {
	step := int32(-1)
	if way == upJob || way == byPredecessors || (way == byNeighbours && w.rng.IntN(2) == 0) {
		step = 1
	}
	for w.continues(task, step) && w.devices[task+step] == w.devices[task] {
		task += step
	}
	return task
}

// continues reports whether a task's job has a task before it, for a step of -1, or after it, for 1.
func (w *walker) continues(task, step int32) bool {
	if step < 0 {
		return !w.tasks[task].first
	}
	return !w.tasks[task].last
}

// target returns a device for a task: most often one that holds a neighbour.
func (w *walker) target(task int32) int32 {
	if neighbours := w.neighbours.Of(task); len(neighbours) > 0 && w.rng.Float64() < toNeighbour {
		first := w.rng.IntN(len(neighbours))
		for i := range neighbours {
			if device := w.devices[neighbours[(first+i)%len(neighbours)]]; device != w.devices[task] {
				return device
			}
		}
	}
	for range 3 {
		if device := w.anyTarget(); device != w.devices[task] {
			return device
		}
	}
	return w.devices[task]
}

// anyTarget returns a device that is in use, or one that is worth using.
func (w *walker) anyTarget() int32 {
	if w.rng.IntN(2) == 0 {
		return w.devices[w.rng.IntN(len(w.devices))]
	}
	return w.useful[w.rng.IntN(len(w.useful))]
}

// grow moves at most some tasks to a device, one by one, and keeps as many of them as scored best.
func (w *walker) grow(task, to int32, way growth, most int) {
	from, begin := w.devices[task], len(w.trail)
	if from == to {
		return
	}
	best, kept, then := math.Inf(1), begin, w.state
	w.queue = w.queue[:0]
	w.forks = append(w.forks[:0], task)
	for len(w.queue)+len(w.forks) > 0 && len(w.trail)-begin < most {
		forced := len(w.queue) == 0
		task = w.nextOfPart()
		if w.devices[task] != from {
			continue
		}
		cut, joined := w.edgesTo(task, from, to)
		if !forced && cut > joined && way != downJob && way != upJob {
			w.forks = append(w.forks, task)
			continue
		}
		w.shift(task, to, cut, joined)
		if score := w.score(); score < best {
			best, kept, then = score, len(w.trail), w.state
		}
		w.spread(task, from, way)
	}
	w.undo(kept, then)
}

// nextOfPart takes the last task of the queue or, if that is empty, a random fork.
func (w *walker) nextOfPart() (task int32) {
	if last := len(w.queue) - 1; last >= 0 {
		task = w.queue[last]
		w.queue = w.queue[:last]
		return task
	}
	i := w.rng.IntN(len(w.forks))
	last := len(w.forks) - 1
	task = w.forks[i]
	w.forks[i] = w.forks[last]
	w.forks = w.forks[:last]
	return task
}

// spread queues the tasks on a device that a part reaches from one of its own.
func (w *walker) spread(task, device int32, way growth) {
	var reached []int32
	switch {
	case way == downJob && w.continues(task, 1):
		w.queue = append(w.queue, task+1)
	case way == upJob && w.continues(task, -1):
		w.queue = append(w.queue, task-1)
	case way == bySuccessors:
		reached = w.instance.successors.Of(task)
	case way == byPredecessors:
		reached = w.instance.predecessors.Of(task)
	case way == byNeighbours:
		reached = w.neighbours.Of(task)
	}
	for _, other := range reached {
		if w.devices[other] == device {
			w.queue = append(w.queue, other)
		}
	}
}

// relabel moves all of a device's tasks to another, and in a swap also the other's to it.
func (w *walker) relabel(from, to int32, swap bool) {
	if from == to {
		return
	}
	for task, device := range w.devices {
		if device == from {
			cut, joined := w.edgesTo(int32(task), from, to)
			w.shift(int32(task), to, cut, joined)
		} else if swap && device == to {
			cut, joined := w.edgesTo(int32(task), to, from)
			w.shift(int32(task), from, cut, joined)
		}
	}
}

// makeRoom moves parts off the devices that are too full, while the step may yet score no more than a bar. A part
// may go to another full device, so that room passes along a chain of them.
func (w *walker) makeRoom(bar float64) {
	// A part may have spare tasks more than are too many, and may raise the score by slack hops.
	const tries, spare, slack = 10, 4, 0.03
	for try := 0; w.overflow > 0 && try < tries; try++ {
		score := w.score()
		if score-w.penalty() > bar {
			return
		}
		w.weighed += drawMoves
		full := w.overfull()
		way := w.growth()
		task := w.stretchEnd(w.taskOn(full), way)
		to := w.target(task)
		if w.rng.IntN(2) == 0 {
			to = w.trail[0].from
		}
		kept, then := len(w.trail), w.state
		w.grow(task, to, way, int(math.Ceil(w.held[full]-w.sites[full].limit))+w.rng.IntN(spare+1))
		if now := w.score(); now > score+slack*w.hop && (w.overflow > 0 || now > bar) {
			w.undo(kept, then)
		}
	}
}

// overfull returns the device that was last filled beyond its capacity.
func (w *walker) overfull() int32 {
	for i := len(w.trail) - 1; ; i-- {
		if device := w.devices[w.trail[i].task]; w.held[device] > w.sites[device].limit {
			return device
		}
	}
}

// taskOn returns the first of a device's tasks from a random place on.
func (w *walker) taskOn(device int32) int32 {
	from := w.rng.IntN(len(w.devices))
	if i := slices.Index(w.devices[from:], device); i >= 0 {
		return int32(from + i)
	}
	return int32(slices.Index(w.devices, device))
}
