package workflow

import "container/heap"

// positions is a heap of places in the order of rank, with the least first.
type positions []int32

func (p positions) Len() int           { return len(p) }
func (p positions) Less(i, j int) bool { return p[i] < p[j] }
func (p positions) Swap(i, j int)      { p[i], p[j] = p[j], p[i] }
func (*positions) Push(any)            { panic("use push, which does not allocate") }
func (*positions) Pop() any            { panic("use pop, which does not allocate") }

func (p *positions) push(position int32) {
	*p = append(*p, position)
	heap.Fix(p, len(*p)-1)
}

func (p *positions) pop() int32 {
	first := (*p)[0]
	last := len(*p) - 1
	(*p)[0], *p = (*p)[last], (*p)[:last]
	if last > 0 {
		heap.Fix(p, 0)
	}
	return first
}
