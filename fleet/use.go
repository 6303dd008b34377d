package fleet

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

// Use is what a process's tasks asked for in a recorded run, and what they used. Figures that are unknown are zero.
type Use struct {
	Process string `json:"process"`
	Tasks   int    `json:"tasks"`
	// Declared and Used are the most of any one task.
	Declared gen.Resources `json:"declared"`
	Used     gen.Resources `json:"used"`
	// DeclaredHours and UsedHours are core-hours and GB-hours, of the tasks of which both are known.
	DeclaredHours gen.Resources `json:"declared_hours"`
	UsedHours     gen.Resources `json:"used_hours"`
}

// Uses returns one for each process, in the order of their first tasks.
func Uses(tasks []gen.Task) (uses []Use) {
	for _, members := range byProcess(tasks) {
		uses = append(uses, useOf(tasks, members))
	}
	return uses
}

func useOf(tasks []gen.Task, members []int) Use {
	u := Use{Process: tasks[members[0]].GroupName(), Tasks: len(members)}
	for _, t := range members {
		declared := tasks[t].Declared
		used := tasks[t].Used
		hours := tasks[t].Work / hour
		u.Declared = larger(u.Declared, declared)
		u.Used = larger(u.Used, used)
		if declared.Cores > 0 && used.Cores > 0 {
			u.DeclaredHours.Cores += hours * declared.Cores
			u.UsedHours.Cores += hours * used.Cores
		}
		if declared.Memory > 0 && used.Memory > 0 {
			u.DeclaredHours.Memory += hours * declared.Memory
			u.UsedHours.Memory += hours * used.Memory
		}
	}
	return u
}

func larger(a, b gen.Resources) gen.Resources {
	return gen.Resources{Cores: max(a.Cores, b.Cores), Memory: max(a.Memory, b.Memory)}
}

// Observed returns the request that suits what the process used. A figure is zero if its use is unknown.
func (u Use) Observed() (r Request) {
	if u.Used.Cores > 0 {
		r.Cores = max(math.Ceil(u.Used.Cores-loadSlack), 1)
		if u.Declared.Cores > 0 {
			r.Cores = min(r.Cores, u.Declared.Cores)
		}
	}
	if u.Used.Memory > 0 {
		r.Memory = max(memoryStep*math.Ceil(memoryMargin*u.Used.Memory/memoryStep-1e-9), leastMemory)
		r.Retry = 2 * r.Memory
		if u.Declared.Memory >= u.Used.Memory { // that was enough
			r.Memory = min(r.Memory, u.Declared.Memory)
			r.Retry = min(r.Retry, u.Declared.Memory)
		}
	}
	return r
}

// CanBeCut reports whether some process declared more than [Observed] requests would ask for.
func CanBeCut(uses []Use) bool {
	return slices.ContainsFunc(uses, func(u Use) bool {
		observed := u.Observed()
		return observed.Cores > 0 && observed.Cores < u.Declared.Cores ||
			observed.Memory > 0 && observed.Memory < u.Declared.Memory
	})
}
