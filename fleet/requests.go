package fleet

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

const (
	gibibyte, mebibyte, megabyte = (1 << 30) / 1e9, (1 << 20) / 1e9, 1e-3 // in GB
	// A request from use is the highest peak times memoryMargin, rounded up to a multiple of memoryStep.
	memoryMargin, memoryStep, leastMemory = 1.25, gibibyte / 4, gibibyte / 2
	// loadSlack is how far a load may pass a whole number of cores, as it does by a helper thread, and not need another.
	loadSlack = 0.1
)

// Request is what each task of a process asks for.
type Request struct {
	// Cores and Memory, in GB, are zero where the plan leaves them to the pipeline: they differ among its tasks, or are
	// unknown.
	Cores  float64 `json:"cores,omitempty"`
	Memory float64 `json:"memory_gb,omitempty"`
	// Retry, if Memory comes from what was used, is what a task may need once it has run out of that.
	Retry float64 `json:"retry_memory_gb,omitempty"`
}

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

// byProcess returns the tasks of each group, in the order of the groups' first tasks.
func byProcess(tasks []gen.Task) (processes [][]int) {
	indices := map[string]int{}
	for t, task := range tasks {
		i, seen := indices[task.GroupName()]
		if !seen {
			i = len(processes)
			indices[task.GroupName()] = i
			processes = append(processes, nil)
		}
		processes[i] = append(processes[i], t)
	}
	return processes
}

func useOf(tasks []gen.Task, members []int) Use {
	const hour = 3600
	u := Use{Process: tasks[members[0]].GroupName(), Tasks: len(members)}
	for _, t := range members {
		declared, used, hours := tasks[t].Declared, tasks[t].Used, tasks[t].Work/hour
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

// request returns what a process asks for under the rules, on some kinds of machine.
func (r Rules) request(tasks []gen.Task, members []int, kinds []kind) Request {
	first := tasks[members[0]]
	request := Request{Cores: first.CoresHeld(), Memory: first.Memory}
	for _, t := range members {
		if tasks[t].CoresHeld() != first.CoresHeld() {
			request.Cores = 0
		}
		if tasks[t].Memory != first.Memory {
			request.Memory = 0
		}
	}
	use := useOf(tasks, members)
	observed := use.Observed()
	if r.Requests == Observed && observed.Cores > 0 && use.Declared.Cores > 0 {
		request.Cores = observed.Cores
	}
	if observed.Memory == 0 || r.Requests == Declared && use.Declared.Memory > 0 {
		return request
	}
	// A margin is no reason to refuse a task that fits a machine without it.
	room := use.Used.Memory
	for _, k := range kinds {
		if k.Fits(gen.Task{Cores: request.Cores}) && r.allows(&k) {
			room = max(room, cmp.Or(k.Memory, math.Inf(1)))
		}
	}
	request.Memory = min(observed.Memory, room)
	request.Retry = min(observed.Retry, room)
	return request
}

// Shrink lowers tasks' requests to what they used. It lets a reader accept a run whose declared requests fit no
// machine, for a problem that will have [Observed] ones.
func Shrink(tasks []gen.Task) {
	for _, members := range byProcess(tasks) {
		use := useOf(tasks, members)
		for _, t := range members {
			if use.Used.Cores > 0 && use.Declared.Cores > 0 {
				tasks[t].Cores = use.Observed().Cores
			}
			if use.Used.Memory > 0 {
				tasks[t].Memory = use.Used.Memory
			}
		}
	}
}

// apply gives a task the request.
func (r Request) apply(task *gen.Task) {
	if r.Memory > 0 {
		task.Memory = r.Memory
	}
	if r.Cores > 0 {
		task.Cores = r.Cores
		task.Work *= slowdown(task.Declared.Cores, task.Used.Cores, r.Cores)
	}
}

// slowdown is how much longer a task takes on fewer cores than it declared. Its mean load is taken to be that of a
// phase on one core and a phase on all of them, of which only the second is slowed.
func slowdown(declared, load, cores float64) float64 {
	if cores >= declared || declared <= 1 || load <= 1 {
		return 1
	}
	parallel := min((load-1)/(declared-1), 1)
	return 1 - parallel + parallel*declared/cores
}

// CanBeCut reports whether some process declared more than [Observed] requests would ask for.
func CanBeCut(uses []Use) bool {
	return slices.ContainsFunc(uses, func(u Use) bool {
		observed := u.Observed()
		return observed.Cores > 0 && observed.Cores < u.Declared.Cores ||
			observed.Memory > 0 && observed.Memory < u.Declared.Memory
	})
}
