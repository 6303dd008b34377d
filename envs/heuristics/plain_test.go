package heuristics

import (
	"cmp"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// DispatchPlainly tries every ready task at every step.
func DispatchPlainly(s Schedulable, rule string) (solution envs.Solution) {
	table, allowed := s.NewTimetable(), Hosts(s)
	operations := remaining(s, allowed)
	for range operations {
		var ready []bid
		for task, o := range operations {
			if o.waiting == 0 && !o.placed {
				device, slot := soonest(table, int32(task), allowed[task])
				priority := map[string]float64{"spt": slot.Start - slot.Finish, "mwkr": o.work, "mopnr": o.count}[rule]
				ready = append(ready, bid{slot.Start, priority, int32(task), device})
			}
		}
		next := slices.MinFunc(ready, func(a, b bid) int {
			return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.priority, a.priority))
		})
		table.Place(next.task, next.device)
		solution.Choose(next.task, next.device)
		operations[next.task].placed = true
		for _, child := range s.Children(next.task) {
			operations[child].waiting--
		}
	}
	return solution
}
