package workflow

import (
	"github.com/ppotrain/ppotrain/envs/internal/ragged"
	"github.com/ppotrain/ppotrain/gen"
)

// links lists each task's neighbours in one direction, and the bytes that pass between them.
type links struct {
	tasks ragged.Lists[int32]
	bytes ragged.Lists[float64]
}

func newLinks(w *gen.Workflow, ends func(gen.Dependency) (own, other int32)) links {
	return links{
		tasks: ragged.Group(len(w.Tasks), func(add func(int32, int32)) {
			for _, d := range w.Dependencies {
				add(ends(d))
			}
		}),
		bytes: ragged.Group(len(w.Tasks), func(add func(int32, float64)) {
			for _, d := range w.Dependencies {
				own, _ := ends(d)
				add(own, d.Bytes)
			}
		}),
	}
}

func (l *links) of(task int32) []int32        { return l.tasks.Of(task) }
func (l *links) bytesOf(task int32) []float64 { return l.bytes.Of(task) }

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
	waiting := in.parentCounts()
	order := make([]int32, 0, in.Tasks())
	for t, count := range waiting {
		if count == 0 {
			order = append(order, int32(t))
		}
	}
	for i := 0; i < len(order); i++ {
		for _, child := range in.children.of(order[i]) {
			waiting[child]--
			if waiting[child] == 0 {
				order = append(order, child)
			}
		}
	}
	return order
}
