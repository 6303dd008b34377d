package fleet

import (
	"cmp"
	"errors"
	"math"
	"strings"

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

// Requests says what a process asks for. It is a [flag.Value].
type Requests string

// The kinds of request.
const (
	// Declared is what the pipeline asked for in the recorded run. Where that is unknown, it is [Observed].
	Declared Requests = "declared"
	// Observed is what the process's tasks used, with a margin.
	Observed Requests = "observed"
)

func (r Requests) String() string { return string(r) }

// Set takes "declared" or "observed".
func (r *Requests) Set(text string) error {
	requests := Requests(strings.ToLower(strings.TrimSpace(text)))
	if requests != Declared && requests != Observed {
		return errors.New("expected declared or observed")
	}
	*r = requests
	return nil
}
