package fleet

import (
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/replay"
)

// Spec is a plan for an engine: all that the engine and its executor are told.
type Spec struct {
	Renting   replay.Renting `json:"renting"`
	Pools     []Pool         `json:"pools"`
	Processes []Process      `json:"processes"`
}

// Pool is a kind of machine, and the most of it that may be rented at once.
type Pool struct {
	Kind string `json:"kind"`
	Cap  int    `json:"cap"`
	// Cores and Memory, in GB, are what tasks can have of one machine, and Price is for an hour. They tell of the
	// platform that the plan was made for; a replay takes them from its own.
	Cores  float64 `json:"cores,omitempty"`
	Memory float64 `json:"memory_gb,omitempty"`
	Price  float64 `json:"price_per_hour"`
}

// Process is what a group's tasks ask for, and the kinds that they may go to, in order of preference.
type Process struct {
	Name string `json:"name"`
	Request
	Kinds []string `json:"kinds"`
	// Tasks is how many it had in the run that the plan was made for.
	Tasks int `json:"tasks"`
}

// Machines returns the sum of the caps.
func (p *Spec) Machines() (total int) {
	for _, pool := range p.Pools {
		total += pool.Cap
	}
	return total
}

func (p *Problem) specOf(l layout) *Spec {
	plan := &Spec{Renting: l.renting}
	for _, kind := range l.rented() {
		k := &p.kinds[kind]
		plan.Pools = append(plan.Pools, Pool{k.Name, l.caps[kind], k.Cores, k.Memory, k.Price})
	}
	for i, process := range p.processes {
		var names []string
		for _, kind := range l.routes[i] {
			names = append(names, p.kinds[kind].Name)
		}
		plan.Processes = append(plan.Processes, Process{process.name, process.Request, names, len(process.tasks)})
	}
	return plan
}

func (p *Problem) layoutOf(plan *Spec) (layout, error) {
	l := layout{caps: make([]int, len(p.kinds))}
	if err := l.renting.Set(string(plan.Renting)); err != nil {
		return l, fmt.Errorf("its renting is %.40q; %w", plan.Renting, err)
	}
	indices := map[string]int{}
	for _, pool := range plan.Pools {
		i := slices.IndexFunc(p.kinds, func(k kind) bool { return k.Name == pool.Kind })
		if i < 0 {
			return l, fmt.Errorf("it rents the kind %.80q, which the platform lacks", pool.Kind)
		}
		if pool.Cap < 1 || pool.Cap > p.kinds[i].most {
			return l, fmt.Errorf("its cap on %.80q is %d; the platform allows 1 to %d", pool.Kind, pool.Cap, p.kinds[i].most)
		}
		indices[pool.Kind] = i
		l.caps[i] = pool.Cap
	}
	routes := map[string][]int{}
	for _, process := range plan.Processes {
		for _, name := range process.Kinds {
			if _, rented := indices[name]; !rented {
				return l, fmt.Errorf("it sends %.80q to the kind %.80q, which it does not rent", process.Name, name)
			}
			routes[process.Name] = append(routes[process.Name], indices[name])
		}
	}
	for _, process := range p.processes {
		if routes[process.name] == nil {
			return l, fmt.Errorf("it has no route for the workflow's group %.80q", process.name)
		}
		l.routes = append(l.routes, routes[process.name])
	}
	return l, nil
}

// pool returns the one of a kind that the plan rents.
func (p *Spec) pool(kind string) Pool {
	return p.Pools[slices.IndexFunc(p.Pools, func(pool Pool) bool { return pool.Kind == kind })]
}
