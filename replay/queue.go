package replay

import (
	"math"
	"math/bits"
)

// queue holds the ready tasks that ask for the same cores and may use the same devices, in the order in which they
// became ready. A tree over them holds the least memory in each range, so that a search skips those that cannot fit.
type queue struct {
	devices []int32
	cores   float64
	size    int       // of all the tasks that will pass through
	tasks   []int32   // that have been ready so far
	least   []float64 // node i has the children 2i and 2i+1; the second half holds the leaves, infinite where empty
}

func (q *queue) reset() {
	if q.tasks = q.tasks[:0]; q.least == nil {
		q.least = make([]float64, 2<<bits.Len(uint(q.size-1)))
	}
	for i := range q.least {
		q.least[i] = math.Inf(1)
	}
}

func (q *queue) empty() bool { return math.IsInf(q.least[1], 1) }

func (q *queue) push(task int32, memory float64) {
	q.set(len(q.tasks), memory)
	q.tasks = append(q.tasks, task)
}

func (q *queue) remove(position int) { q.set(position, math.Inf(1)) }

func (q *queue) set(position int, memory float64) {
	for node := len(q.least)/2 + position; node > 0 && q.least[node] != memory; node /= 2 {
		q.least[node], memory = memory, min(memory, q.least[node^1])
	}
}

// first returns the position of the earliest task that asks for at most some finite memory, or -1.
func (q *queue) first(memory float64) int {
	if q.least[1] > memory {
		return -1
	}
	node, leaves := 1, len(q.least)/2
	for node < leaves {
		if node *= 2; q.least[node] > memory {
			node++
		}
	}
	return node - leaves
}
