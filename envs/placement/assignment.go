package placement

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Assignment is a device for every task, with its time and cost. It holds the problem's rules, and an episode
// adds only the order of the moves and what the policy sees.
type Assignment struct {
	instance *Instance
	devices  []int32
	totals   envs.Objectives
}

// OnCloud returns the assignment that every episode starts from.
func (in *Instance) OnCloud() *Assignment {
	totals, _ := in.OnDevice(in.Cloud())
	return &Assignment{instance: in, devices: slices.Repeat([]int32{int32(in.Cloud())}, in.Tasks()), totals: totals}
}

// Objectives returns the time and cost.
func (a *Assignment) Objectives() envs.Objectives { return a.totals }

// Move puts a task on a device, in time proportional to the task's degree.
func (a *Assignment) Move(task, device int32) {
	before := a.share(task)
	a.devices[task] = device
	after := a.share(task)
	a.totals.Time += after.Time - before.Time
	a.totals.Cost += after.Cost - before.Cost
}

// share returns the part of the totals that depends on where a task is.
func (a *Assignment) share(task int32) envs.Objectives {
	in, here := a.instance, a.devices[task]
	share := in.own(task).on(in.data.Devices[here])
	for _, p := range in.predecessors.Of(task) {
		if a.devices[p] != here {
			share.Time += in.data.Devices[here].Latency
		}
	}
	for _, s := range in.successors.Of(task) {
		if there := a.devices[s]; there != here {
			share.Time += in.data.Devices[there].Latency
		}
	}
	return share
}
