package workflow

// positions is a binary heap of places in the order of rank, with the least first. container/heap would allocate
// for every push.
type positions []int32

func (p *positions) push(position int32) {
	heap := append(*p, position)
	for i := len(heap) - 1; i > 0 && heap[i] < heap[(i-1)/2]; i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
	*p = heap
}

func (p *positions) pop() int32 {
	heap, last := *p, len(*p)-1
	first := heap[0]
	heap[0], *p = heap[last], heap[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && heap[child+1] < heap[child] {
			child++
		}
		if heap[i] <= heap[child] {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
	return first
}
