package fleet

import (
	"cmp"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
)

// Run is one of the engine's runs under a plan.
type Run struct {
	envs.Objectives
	// Workflow has the run's tasks, with the plan's requests.
	Workflow *gen.Workflow
	// Tasks holds each one's last attempt, in the workflow's order.
	Tasks []envs.Assignment
	// Leases are in the order of the plan's pools, and then of their machines and of time.
	Leases []Lease
	// CriticalPath is tasks from the beginning to the end, of which each waits for the output or the room of the one
	// before it.
	CriticalPath []int32
}

// Lease is a line of the bill.
type Lease struct {
	// Machine has the name of a place in its pool, which later leases may have too.
	Machine gen.Device
	Kind    string
	// Start is when it begins to boot, and End is when its billed time is over.
	Start, End float64
	// Price is in money, and Energy in watt-hours.
	Price, Energy float64
	Tasks         int
}

// run describes the player's last run, which had some totals.
func (p *player) run(totals envs.Objectives) *Run {
	run := &Run{Objectives: totals, Workflow: p.Workflow, CriticalPath: p.criticalPath()}
	leases := p.outcome.Leases
	name := func(i int) string { return p.kinds[p.kindOf[leases[i].Pool]].machineName(p.Workflow, leases[i].Place) }
	for t, slot := range p.outcome.Tasks {
		task := envs.Assignment{ID: p.Workflow.Tasks[t].ID, Device: name(slot.Device), Start: slot.Start, Finish: slot.Finish}
		run.Tasks = append(run.Tasks, task)
	}
	order := make([]int, len(leases))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(leases[a].Pool-leases[b].Pool, leases[a].Place-leases[b].Place)
	})
	for _, i := range order {
		machine := p.fleet.Pools[leases[i].Pool].Machine
		lease := Lease{Machine: machine, Kind: machine.Name, Start: leases[i].Start, End: leases[i].End, Tasks: leases[i].Tasks}
		lease.Machine.Name = name(i)
		var billed float64
		billed, lease.Price, lease.Energy = p.charge(leases[i])
		if p.billing.Billing == workflow.Lease {
			lease.End = max(lease.Start+billed, lease.End)
		}
		run.Leases = append(run.Leases, lease)
	}
	return run
}

// criticalPath walks back from the last task. A task waited for its last parent, unless it began later, just as
// another task left its machine.
func (p *player) criticalPath() (path []int32) {
	type ending struct {
		lease int
		time  float64
	}
	slots := p.outcome.Tasks
	ended := map[ending]int32{}
	last := int32(0)
	for t, slot := range slots {
		if slot.Finish > slot.Start {
			ended[ending{slot.Device, slot.Finish}] = int32(t)
		}
		if slot.Finish >= slots[last].Finish {
			last = int32(t)
		}
	}
	lastParent := slices.Repeat([]int32{-1}, len(slots))
	for _, d := range p.Workflow.Dependencies {
		if other := lastParent[d.Child]; other < 0 || slots[d.Parent].Finish > slots[other].Finish {
			lastParent[d.Child] = d.Parent
		}
	}
	for task := last; task >= 0; {
		path = append(path, task)
		previous := lastParent[task]
		holder, found := ended[ending{slots[task].Device, slots[task].Start}]
		if found && (previous < 0 || slots[holder].Finish > slots[previous].Finish) {
			previous = holder
		}
		task = previous
	}
	slices.Reverse(path)
	return path
}
