package replay

import "math"

// queue holds the ready tasks that ask for the same cores and may use the same pools, in the order in which they
// became ready. A tree over them holds the least memory in each range, so that a search skips those that cannot fit.
type queue struct {
	pools []*pool
	cores float64
	tasks []int32   // that have been ready so far
	head  int       // the position of the first that still waits
	least []float64 // node i has the children 2i and 2i+1; the second half holds the leaves, infinite where empty

	// A blocked queue found no room when it last looked. Since then, only the machine freed, if any, has gained some.
	blocked bool
	freed   *machine
}

func (q *queue) reset() {
	for !q.empty() {
		q.remove(q.head)
	}
	q.tasks = q.tasks[:0]
	q.head = 0
	q.unblock()
}

func (q *queue) empty() bool { return q.head == len(q.tasks) }

func (q *queue) unblock() {
	q.blocked = false
	q.freed = nil
}

// offer tells the queue that a machine has gained room.
func (q *queue) offer(m *machine) {
	if q.blocked && (q.freed == nil || q.freed == m) {
		q.freed = m
	} else {
		q.unblock()
	}
}

func (q *queue) push(task int32, memory float64) {
	if len(q.tasks) == len(q.least)/2 {
		q.grow()
	}
	if memory < q.least[1] {
		q.unblock()
	}
	q.set(len(q.tasks), memory)
	q.tasks = append(q.tasks, task)
}

// grow doubles the number of leaves.
func (q *queue) grow() {
	leaves := q.least[len(q.least)/2:]
	q.least = make([]float64, max(2*len(q.least), 4))
	for i := range q.least {
		q.least[i] = math.Inf(1)
	}
	for position, memory := range leaves {
		q.set(position, memory)
	}
}

func (q *queue) remove(position int) {
	q.set(position, math.Inf(1))
	leaves := q.least[len(q.least)/2:]
	for !q.empty() && leaves[q.head] > math.MaxFloat64 {
		q.head++
	}
}

func (q *queue) set(position int, memory float64) {
	for node := len(q.least)/2 + position; node > 0 && q.least[node] != memory; node /= 2 {
		q.least[node] = memory
		if sibling := q.least[node^1]; sibling < memory {
			memory = sibling
		}
	}
}

// first returns the position of the earliest task that asks for at most some finite memory. There must be one.
func (q *queue) first(memory float64) int {
	leaves := len(q.least) / 2
	if q.least[leaves+q.head] <= memory {
		return q.head
	}
	node := 1
	for node < leaves {
		node *= 2
		if q.least[node] > memory {
			node++
		}
	}
	return node - leaves
}
