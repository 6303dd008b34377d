package sim

import "math/bits"

// nodes knows how many GPUs are free on each node. It is a binary tree in an array: the root is at 1, the children of
// i are at 2i and 2i+1, and the second half holds the nodes. An entry has bit g set if a node under it has g free.
type nodes []uint16

func newNodes(count, gpus int) nodes {
	n := make(nodes, 2<<bits.Len(uint(count-1)))
	for node := range count {
		n[len(n)/2+node] = 1 << gpus
	}
	for i := len(n)/2 - 1; i > 0; i-- {
		n[i] = n[2*i] | n[2*i+1]
	}
	return n
}

// add changes a node's free GPUs.
func (n nodes) add(node, gpus int) {
	i := len(n)/2 + node
	n[i] = 1 << (bits.TrailingZeros16(n[i]) + gpus)
	for i /= 2; i > 0; i /= 2 {
		n[i] = n[2*i] | n[2*i+1]
	}
}

// choose returns the node that a job takes GPUs from next, and how many are free there. Ties go to the first.
func (n nodes) choose(needed int, packing Packing) (node, free int) {
	free = bits.Len16(n[1]) - 1
	if packing == Tightest && needed < free {
		free = needed + bits.TrailingZeros16(n[1]>>needed)
	}
	i := 1
	for i < len(n)/2 {
		i *= 2
		if n[i]&(1<<free) == 0 {
			i++
		}
	}
	return i - len(n)/2, free
}
