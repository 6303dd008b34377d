package workflow

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

// job is a task as a pool of devices sees it: the earliest that it can start, the seconds of the whole pool that it
// takes, and the least time from its finish to the end.
type job struct{ head, load, tail float64 }

// leastTime is the largest of the longest path, and of the time that a pool needs for its load. The pools are the
// cores of all devices, their memory, and each kind of device with the tasks that can run nowhere else.
func (r *relaxation) leastTime() float64 {
	jobs, bound := r.windows()
	for _, resource := range [...]int{byCores, byMemory} {
		// For any weights, the busiest device has at least the weighted mean of the loads.
		weights := make([]float64, len(r.kinds))
		total := 0.0
		for i, k := range r.kinds {
			weights[i] = k.speed
			if k.shared && resource == byCores {
				weights[i] *= k.room.cores
			} else if k.shared && !math.IsInf(k.room.memory, 1) {
				weights[i] *= k.room.memory
			}
			total += weights[i] * k.count
		}
		confined := make([][]job, len(r.kinds))
		for t, modes := range r.modes {
			jobs[t].load = math.Inf(1)
			for _, m := range modes {
				jobs[t].load = min(jobs[t].load, m.use[resource]*weights[m.kind]/total)
			}
			if m := modes[0]; len(modes) == 1 {
				own := job{jobs[t].head, m.use[resource] / r.kinds[m.kind].count, jobs[t].tail}
				confined[m.kind] = append(confined[m.kind], own)
			}
		}
		for _, pool := range append(confined, slices.Clone(jobs)) {
			bound = max(bound, preemptive(pool))
		}
	}
	return bound
}

// windows returns each task's head and tail, and the longest path. A task finishes on a kind of device no sooner than
// if each parent had run on that kind, or where it finishes first and had sent its output by the best route.
func (r *relaxation) windows() (jobs []job, longest float64) {
	jobs = make([]job, r.Tasks())
	finish := make([][]float64, r.Tasks()) // by task and mode
	first := make([]float64, r.Tasks())    // the least of those
	order := r.parentsFirst()
	start := make([]float64, len(r.kinds))
	for _, t := range order {
		for i, k := range r.kinds {
			start[i] = k.boot
		}
		for i, parent := range r.parents.of(t) {
			bytes, local := r.parents.bytesOf(t)[i], 0
			for kind := range r.kinds {
				arrival := first[parent] + r.kinds[kind].best.time(bytes)
				if modes := r.modes[parent]; local < len(modes) && modes[local].kind == kind {
					arrival = min(arrival, finish[parent][local])
					local++
				}
				start[kind] = max(start[kind], arrival)
			}
		}
		jobs[t].head = math.Inf(1)
		for _, m := range r.modes[t] {
			jobs[t].head = min(jobs[t].head, start[m.kind])
			finish[t] = append(finish[t], start[m.kind]+m.seconds)
		}
		first[t] = slices.Min(finish[t])
		longest = max(longest, first[t])
	}
	for _, t := range slices.Backward(order) {
		for _, child := range r.children.of(t) {
			jobs[t].tail = max(jobs[t].tail, r.tasks[child].shortest+jobs[child].tail)
		}
	}
	return jobs, longest
}

// preemptive returns the largest, over all sets of jobs, of the least head, the sum of the loads and the least tail.
// That is the length of Jackson's schedule, which always runs the job with the longest tail and may interrupt it.
func preemptive(jobs []job) (length float64) {
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(a.head, b.head) })
	var ready byTail
	for now := 0.0; len(jobs)+len(ready) > 0; {
		if len(jobs) > 0 && (len(ready) == 0 || now+ready[0].load > jobs[0].head) {
			if len(ready) > 0 {
				ready[0].load -= jobs[0].head - now
			}
			now = jobs[0].head
			heap.Push(&ready, jobs[0])
			jobs = jobs[1:]
			continue
		}
		done := heap.Pop(&ready).(job)
		now += done.load
		length = max(length, now+done.tail)
	}
	return length
}

// byTail is a heap with the longest tail first.
type byTail []job

func (h byTail) Len() int           { return len(h) }
func (h byTail) Less(i, j int) bool { return h[i].tail > h[j].tail }
func (h byTail) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byTail) Push(j any)        { *h = append(*h, j.(job)) }

func (h *byTail) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
