package episode

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// Guide returns the function that gives, at each step, the indices of the candidate and the option that follow a
// schedule. The episode then ends no worse than that in any objective that has a price.
func (e *Episode) Guide(target floor.Schedule) func() (candidate, option int) {
	slots := make([]floor.Slot, len(e.shop.Operations))
	e.shop.NewTimetable().Run(target, slots)
	queues := make([][]int32, len(e.shop.Machines))
	for _, operation := range target.Order {
		machine := target.Machines[operation]
		queues[machine] = append(queues[machine], operation)
	}
	return func() (int, int) {
		leader := e.contest.entries[0]
		machine := leader.offer.machine
		for len(queues[machine]) > 0 && e.schedule.Machines[queues[machine][0]] >= 0 {
			queues[machine] = queues[machine][1:]
		}
		next := int32(-1)
		if len(queues[machine]) > 0 {
			next = queues[machine][0]
		}
		candidate := slices.IndexFunc(e.contest.entries, func(c entry) bool { return c.ready.index == next })
		if candidate >= 0 {
			return candidate, 0
		}
		wanted := target.Machines[leader.ready.index]
		if wanted == machine && (e.shop.HasSetups || slots[next].Start < leader.offer.Finish) {
			wanted = e.id(option{action: wait})
		}
		e.listOptions(0)
		return 0, max(slices.IndexFunc(e.options, func(o option) bool { return e.id(o) == wanted }), 0)
	}
}
