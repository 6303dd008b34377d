package online

import "github.com/ppotrain/ppotrain/envs/shop/internal/floor"

// Guide returns the function that chooses each step towards a schedule that was made in hindsight. It starts any
// operation that is next on its machine there, and otherwise waits. The target may have set a machine up for a job that
// had not arrived, so the episode can fall behind it.
func (e *Episode) Guide(target floor.Schedule) func() (candidate, option int) {
	queues := make([][]int32, len(e.floor.Machines))
	for _, index := range target.Order {
		queues[target.Machines[index]] = append(queues[target.Machines[index]], index)
	}
	isNext := func(o *offer) bool {
		queue := &queues[o.Mode.Machine]
		for len(*queue) > 0 && e.floor.Record.Machines[(*queue)[0]] >= 0 {
			*queue = (*queue)[1:]
		}
		return len(*queue) > 0 && (*queue)[0] == o.Job.Next
	}
	return func() (candidate, _ int) {
		for i := range e.offers {
			o := &e.offers[i]
			if isNext(o) {
				return i, 0
			}
			if target.Machines[o.Job.Next] == o.Mode.Machine {
				candidate = i // in case something must start
			}
		}
		if e.floor.MayWait() {
			return len(e.offers), 0
		}
		return candidate, 0
	}
}
