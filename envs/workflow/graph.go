package workflow

import "github.com/ppotrain/ppotrain/gen"

// links lists each task's neighbours in one direction, and the bytes that pass between them.
type links struct {
	first []int32 // for each task, and one more
	tasks []int32
	bytes []float64
}

func newLinks(w *gen.Workflow, ends func(gen.Dependency) (own, other int32)) links {
	l := links{make([]int32, len(w.Tasks)+2), make([]int32, len(w.Dependencies)), make([]float64, len(w.Dependencies))}
	for _, d := range w.Dependencies {
		own, _ := ends(d)
		l.first[own+2]++
	}
	for t := 2; t < len(l.first); t++ {
		l.first[t] += l.first[t-1]
	}
	for _, d := range w.Dependencies {
		own, other := ends(d)
		l.tasks[l.first[own+1]], l.bytes[l.first[own+1]] = other, d.Bytes
		l.first[own+1]++
	}
	return l
}

func (l *links) of(task int32) []int32        { return l.tasks[l.first[task]:l.first[task+1]] }
func (l *links) bytesOf(task int32) []float64 { return l.bytes[l.first[task]:l.first[task+1]] }

// parentCounts returns how many parents each task has.
func (in *Instance) parentCounts() []int32 {
	counts := make([]int32, in.Tasks())
	for t := range counts {
		counts[t] = int32(len(in.parents.of(int32(t))))
	}
	return counts
}

// parentsFirst returns the tasks in a topological order.
func (in *Instance) parentsFirst() []int32 {
	waiting, order := in.parentCounts(), make([]int32, 0, in.Tasks())
	for t, count := range waiting {
		if count == 0 {
			order = append(order, int32(t))
		}
	}
	for i := 0; i < len(order); i++ {
		for _, child := range in.children.of(order[i]) {
			if waiting[child]--; waiting[child] == 0 {
				order = append(order, child)
			}
		}
	}
	return order
}
