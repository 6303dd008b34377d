package workflow

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// relaxation is the problem in which a task may be split among kinds of device, and nothing waits but along paths.
// Its time is the longest path or the largest load, and a kind's leases last as long as its cores, its memory or its
// part of the longest path need. No schedule does better.
type relaxation struct {
	*Instance
	kinds    []kind
	modes    [][]mode // of each task, in the order of the kinds
	order    []int32  // parents first
	bootCost float64  // the least that a schedule pays for booting
	size     int      // the work of a round of minimize
}

// kind is some devices that nothing can tell apart.
type kind struct {
	*device
	count float64
	best  route // no route to it has less latency or more bandwidth
}

// The ways to measure what a task uses of a device.
const (
	byCores = iota
	byMemory
	byPath
)

// mode is a kind of device that can run a task.
type mode struct {
	kind    int
	seconds float64
	use     [2]float64 // the seconds of all of a device's cores, and of all its memory, that it is worth
	// part is how much of the task runs in this mode, and slope is what all of it would add to the objective.
	part, slope float64
}

func (in *Instance) relax() *relaxation {
	r := &relaxation{Instance: in, modes: make([][]mode, in.Tasks()), order: in.parentsFirst()}
	var examples []int32
	for d := range int32(len(in.devices)) {
		if in.devices[d].duplicate {
			continue
		}
		k := kind{device: &in.devices[d], best: route{latency: math.MaxFloat64, bandwidth: 1e-300}}
		for same := d; same >= 0; same = in.devices[same].nextIdentical {
			k.count++
		}
		for from, route := range k.inbound {
			if from != int(d) {
				k.best.latency = min(k.best.latency, route.latency)
				k.best.bandwidth = max(k.best.bandwidth, route.bandwidth)
			}
		}
		r.kinds = append(r.kinds, k)
		examples = append(examples, d)
	}
	for t := range int32(in.Tasks()) {
		bootCost := math.Inf(1)
		for i, d := range examples {
			if seconds, k := in.Duration(t, d), r.kinds[i]; !math.IsInf(seconds, 1) {
				m := mode{kind: i, seconds: seconds, use: [2]float64{seconds * in.coreShare(t, d), seconds}}
				if k.shared {
					m.use[byMemory] *= in.requests[t].memory / k.room.memory
				}
				r.modes[t] = append(r.modes[t], m)
				bootCost = min(bootCost, k.perLease*k.boot)
			}
		}
		r.bootCost = max(r.bootCost, bootCost)
		r.size = r.size + len(r.modes[t]) + len(in.parents.of(t))
	}
	return r
}

// minimize bounds perTime * time + perCost * cost, given that no schedule takes less than leastTime.
//
// The objective is a maximum of linear functions, so it is nowhere below a mean of its tangents, whose own minimum is
// found task by task. Each round adds the tangent at the mean of those minima, as in fictitious play. The bound holds
// after any round, and approaches the relaxation's optimum.
func (r *relaxation) minimize(perTime, perCost, leastTime float64, rounds int) cut {
	for _, modes := range r.modes {
		for i := range modes {
			modes[i].part = 1 / float64(len(modes))
		}
	}
	t := r.newTangent()
	constant := 0.0
	bound := 0.0
	for round := range rounds {
		step := 2 / float64(round+2)
		t.update(r, leastTime)
		constant += step * (perTime*t.boot + perCost*r.bootCost - constant)
		sum := constant
		for task, modes := range r.modes {
			best := 0
			for i := range modes {
				m := &modes[i]
				time, cost := t.slopes(r, task, m)
				m.slope = (1-step)*m.slope + step*(perTime*time+perCost*cost)
				if m.slope < modes[best].slope {
					best = i
				}
				m.part *= 1 - step
			}
			modes[best].part += step
			sum += modes[best].slope
		}
		bound = max(bound, sum)
	}
	return cut{perTime, bound, t.totals}
}

// tangent says which terms of the relaxation's objective are the largest at its present parts.
type tangent struct {
	onPath []bool // of each task
	lease  []int  // of each kind: what its leases last for, be it cores, memory or path
	// The time is boot plus the path's length, if slowest is -1, or else plus that kind's load of a resource.
	slowest, resource int
	boot              float64
	totals            envs.Objectives // at those parts, without the cost of booting

	finish []float64    // scratch, by task
	loads  [][3]float64 // scratch, by kind
}

func (r *relaxation) newTangent() *tangent {
	return &tangent{
		onPath: make([]bool, r.Tasks()), lease: make([]int, len(r.kinds)),
		finish: make([]float64, r.Tasks()), loads: make([][3]float64, len(r.kinds)),
	}
}

func (t *tangent) update(r *relaxation, leastTime float64) {
	clear(t.loads)
	clear(t.onPath)
	last := r.order[0]
	for _, task := range r.order {
		finish := 0.0
		if parent := t.latest(r.parents.of(task)); parent >= 0 {
			finish = t.finish[parent]
		}
		for i := range r.modes[task] {
			m := &r.modes[task][i]
			finish += m.part * m.seconds
			t.loads[m.kind][byCores] += m.part * m.use[byCores]
			t.loads[m.kind][byMemory] += m.part * m.use[byMemory]
		}
		t.finish[task] = finish
		if finish > t.finish[last] {
			last = task
		}
	}
	for task := last; task >= 0; task = t.latest(r.parents.of(task)) {
		t.onPath[task] = true
		for _, m := range r.modes[task] {
			t.loads[m.kind][byPath] += m.part * m.seconds
		}
	}
	t.slowest, t.boot = -1, math.Inf(1)
	for _, k := range r.kinds {
		t.boot = min(t.boot, k.boot)
	}
	time := t.boot + t.finish[last]
	cost := 0.0
	for i, k := range r.kinds {
		t.lease[i] = slices.Index(t.loads[i][:], slices.Max(t.loads[i][:]))
		cost += k.perLease*t.loads[i][t.lease[i]] + k.perBusy*t.loads[i][byCores]
		for _, resource := range [...]int{byCores, byMemory} {
			// A kind that is not used need not have booted by the end.
			if boot := min(k.boot, leastTime); boot+t.loads[i][resource]/k.count > time {
				time = boot + t.loads[i][resource]/k.count
				t.slowest = i
				t.resource = resource
				t.boot = boot
			}
		}
	}
	t.totals = envs.Objectives{Time: time, Cost: cost}
}

// latest returns the last of some tasks to finish, or -1.
func (t *tangent) latest(tasks []int32) int32 {
	last := int32(-1)
	for _, task := range tasks {
		if last < 0 || t.finish[task] > t.finish[last] {
			last = task
		}
	}
	return last
}

// slopes returns what the whole of a task adds to the time and to the cost in a mode.
func (t *tangent) slopes(r *relaxation, task int, m *mode) (time, cost float64) {
	k := &r.kinds[m.kind]
	use := [3]float64{m.use[byCores], m.use[byMemory], 0}
	if t.onPath[task] {
		use[byPath] = m.seconds
	}
	switch t.slowest {
	case -1:
		time = use[byPath]
	case m.kind:
		time = use[t.resource] / k.count
	}
	return time, k.perLease*use[t.lease[m.kind]] + k.perBusy*use[byCores]
}
