package replay

import "math"

// running is a binary heap of tasks, with the first to finish at the top. Of two at one time, that is the earlier in
// the workflow.
type running struct {
	tasks []int32
	slots []Slot
}

// next returns the time of the first finish, which is infinite if nothing runs.
func (r *running) next() float64 {
	if len(r.tasks) == 0 {
		return math.Inf(1)
	}
	return r.slots[r.tasks[0]].Finish
}

func (r *running) before(i, j int) bool {
	a, b := r.slots[r.tasks[i]].Finish, r.slots[r.tasks[j]].Finish
	return a < b || a == b && r.tasks[i] < r.tasks[j]
}

func (r *running) push(task int32) {
	r.tasks = append(r.tasks, task)
	for i := len(r.tasks) - 1; i > 0 && r.before(i, (i-1)/2); i = (i - 1) / 2 {
		r.tasks[i], r.tasks[(i-1)/2] = r.tasks[(i-1)/2], r.tasks[i]
	}
}

func (r *running) pop() int32 {
	top, last := r.tasks[0], len(r.tasks)-1
	r.tasks[0], r.tasks = r.tasks[last], r.tasks[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && r.before(child+1, child) {
			child++
		}
		if !r.before(child, i) {
			break
		}
		r.tasks[i], r.tasks[child] = r.tasks[child], r.tasks[i]
	}
	return top
}
