package baseline

import (
	"cmp"
	"context"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// operation is a task whose parents are placed, on the device where it would finish first.
type operation struct {
	task, device int32
	envs.Slot
	// The work and the tasks on the longest chains that it begins. In a job shop, those are the rest of its job.
	work, count float64
}

// The dispatching rules: shortest processing time, most work remaining, and most operations remaining.
var (
	spt   = dispatch(func(o operation) float64 { return o.Start - o.Finish })
	mwkr  = dispatch(func(o operation) float64 { return o.work })
	mopnr = dispatch(func(o operation) float64 { return o.count })
)

// dispatch returns a non-delay rule: of the operations that can start first, it takes the one of highest priority,
// and of those the first in the instance.
func dispatch(priority func(operation) float64) frontFunc {
	return timetabled(func(ctx context.Context, s envs.Schedulable) ([]envs.Solution, error) {
		table, allowed := s.NewTimetable(), hosts(s)
		operations, waiting := remaining(s, allowed), make([]int, s.Tasks())
		var ready []*operation
		release := func(o *operation) {
			o.device, o.Slot = soonest(table, o.task, allowed[o.task])
			ready = append(ready, o)
		}
		for task := range operations {
			if waiting[task] = len(s.Parents(int32(task))); waiting[task] == 0 {
				release(&operations[task])
			}
		}
		var solution envs.Solution
		for len(ready) > 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			next := slices.MinFunc(ready, func(a, b *operation) int {
				return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(priority(*b), priority(*a)), int(a.task-b.task))
			})
			table.Place(next.task, next.device)
			solution.Choose(next.task, next.device)
			ready = slices.DeleteFunc(ready, func(o *operation) bool { return o == next })
			for _, o := range ready {
				if o.device == next.device {
					o.device, o.Slot = soonest(table, o.task, allowed[o.task])
				}
			}
			for _, child := range s.Children(next.task) {
				if waiting[child]--; waiting[child] == 0 {
					release(&operations[child])
				}
			}
		}
		solution.Objectives = table.Objectives()
		return []envs.Solution{solution}, nil
	})
}

// remaining counts a task's work as its mean duration.
func remaining(s envs.Schedulable, allowed [][]int32) []operation {
	operations := make([]operation, s.Tasks())
	for _, task := range slices.Backward(s.Ranked()) {
		o, sum := operation{task: task}, 0.0
		for _, child := range s.Children(task) {
			o.work, o.count = max(o.work, operations[child].work), max(o.count, operations[child].count)
		}
		for _, device := range allowed[task] {
			sum += s.Duration(task, device)
		}
		o.work, o.count = o.work+sum/float64(len(allowed[task])), o.count+1
		operations[task] = o
	}
	return operations
}
