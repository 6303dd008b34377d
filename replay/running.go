package replay

import "math"

// event is the time at which a task finishes or, if it waits for its machine to boot, begins.
type event struct {
	time float64
	task int32
}

// before puts first, of two at one time, the earlier task in the workflow.
func (e event) before(other event) bool {
	return e.time < other.time || e.time == other.time && e.task < other.task
}

// running is a binary heap with the earliest event at the top.
type running []event

// next returns the time of the first event, which is infinite if there is none.
func (r running) next() float64 {
	if len(r) == 0 {
		return math.Inf(1)
	}
	return r[0].time
}

func (r *running) push(e event) {
	*r = append(*r, e)
	heap := *r
	i := len(heap) - 1
	for ; i > 0 && e.before(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = e
}

func (r *running) pop() event {
	heap := *r
	top := heap[0]
	last := len(heap) - 1
	sinking := heap[last]
	i := 0
	for child := 1; child < last; child = 2*i + 1 {
		if child+1 < last && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(sinking) {
			break
		}
		heap[i] = heap[child]
		i = child
	}
	heap[i] = sinking
	*r = heap[:last]
	return top
}
