package baseline

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Where the order of the tasks matters, it is the second part of a genome. These operators keep parents first.

// crossOrder keeps the beginning of an order, and takes the other tasks as they come in another.
func (s *space) crossOrder(order, other []int32) {
	at := s.rng.IntN(len(order))
	kept := make([]bool, len(order))
	for _, task := range order[:at] {
		kept[task] = true
	}
	for _, task := range other {
		if !kept[task] {
			order[at] = task
			at++
		}
	}
}

// shift moves one task to a random place between its last parent and its first child.
func (s *space) shift(graph *envs.Genome, order []int32) {
	from := s.rng.IntN(len(order))
	task := order[from]
	low := from
	high := from
	for low > 0 && !slices.Contains(graph.Parents(task), order[low-1]) {
		low--
	}
	for high+1 < len(order) && !slices.Contains(graph.Children(task), order[high+1]) {
		high++
	}
	to := low + s.rng.IntN(high-low+1)
	if to < from {
		copy(order[to+1:], order[to:from])
	} else {
		copy(order[from:], order[from+1:to+1])
	}
	order[to] = task
}
