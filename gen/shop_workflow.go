package gen

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ErrNoShop is in the error for a workflow that a [Shop] cannot hold. It can still be scheduled as a workflow.
var ErrNoShop = errors.New("the workflow is no job shop")

// ShopOf returns the shop that a checked workflow is: one with IsShop whose tasks form chains, each of which is a job.
// Jobs are in the order of their first tasks, operations keep their tasks' IDs, and machines their devices' order.
func ShopOf(w *Workflow) (*Shop, error) {
	if !w.IsShop() {
		return nil, fmt.Errorf("%w, which has a table of durations, no transfers, no prices and plain machines", ErrNoShop)
	}
	chains, err := chainsOf(w)
	if err != nil {
		return nil, err
	}
	s := new(Shop)
	for _, device := range w.Devices {
		s.Machines = append(s.Machines, Machine{Name: device.Name})
	}
	for j, name := range jobNames(w, chains) {
		job := ShopJob{Name: name, Weight: 1}
		for o, task := range chains[j] {
			operation := Operation{Modes: modesOf(w, task)}
			var prefixed bool
			operation.Name, prefixed = strings.CutPrefix(w.Tasks[task].ID, name+".")
			if !prefixed || operation.Name == "" {
				operation.Name = strconv.Itoa(o)
				operation.ID = w.Tasks[task].ID
			}
			job.Operations = append(job.Operations, operation)
		}
		s.Jobs = append(s.Jobs, job)
	}
	return s, nil
}

func chainsOf(w *Workflow) (chains [][]int, err error) {
	next := slices.Repeat([]int{-1}, len(w.Tasks))
	follows := make([]bool, len(w.Tasks))
	for _, d := range w.Dependencies {
		if next[d.Parent] >= 0 {
			return nil, fmt.Errorf("%w: its jobs fork after %.80q", ErrNoShop, w.Tasks[d.Parent].ID)
		}
		if follows[d.Child] {
			return nil, fmt.Errorf("%w: its jobs join at %.80q", ErrNoShop, w.Tasks[d.Child].ID)
		}
		next[d.Parent] = int(d.Child)
		follows[d.Child] = true
	}
	for first := range w.Tasks {
		if follows[first] {
			continue
		}
		var chain []int
		for task := first; task >= 0; task = next[task] {
			chain = append(chain, task)
		}
		chains = append(chains, chain)
	}
	return chains, nil
}

// jobNames takes each name from what stands before the last dot in its first task's ID. Unless that gives each job a
// name of its own, the jobs are numbered.
func jobNames(w *Workflow, chains [][]int) []string {
	names := make([]string, len(chains))
	distinct := map[string]bool{}
	for j, chain := range chains {
		id := w.Tasks[chain[0]].ID
		names[j] = id[:max(strings.LastIndexByte(id, '.'), 0)]
		if strings.TrimSpace(names[j]) != "" {
			distinct[names[j]] = true
		}
	}
	if len(distinct) < len(names) {
		for j := range names {
			names[j] = strconv.Itoa(j)
		}
	}
	return names
}

func modesOf(w *Workflow, task int) (modes []Mode) {
	for m := range w.Devices {
		if duration := w.Duration(task, m); !math.IsInf(duration, 1) {
			modes = append(modes, Mode{Machine: m, Duration: duration})
		}
	}
	return modes
}

// Workflow returns the shop's routes and durations as a workflow, in which a task's work is its least duration. All
// else that the shop has is left out; see [Shop.IsClassic].
func (s *Shop) Workflow() *Workflow {
	w := new(Workflow)
	for _, machine := range s.Machines {
		w.Devices = append(w.Devices, ShopDevice(machine.Name))
	}
	for j := range s.Jobs {
		job := &s.Jobs[j]
		for o, operation := range job.Operations {
			row := slices.Repeat([]float64{Forbidden}, len(s.Machines))
			shortest := math.Inf(1)
			for _, mode := range operation.Modes {
				row[mode.Machine] = mode.Duration
				shortest = min(shortest, mode.Duration)
			}
			if task := int32(len(w.Tasks)); o > 0 {
				w.Dependencies = append(w.Dependencies, Dependency{Parent: task - 1, Child: task})
			}
			w.Tasks = append(w.Tasks, Task{ID: job.OperationID(o), Work: shortest})
			w.Durations = append(w.Durations, row...)
		}
	}
	return w
}

// IsClassic reports whether the shop has nothing but routes and durations.
func (s *Shop) IsClassic() bool {
	for _, m := range s.Machines {
		if m.Power != 0 || m.IdlePower != 0 || m.Available != 0 {
			return false
		}
	}
	hasCost := func(o Operation) bool {
		return slices.ContainsFunc(o.Modes, func(m Mode) bool { return m.Cost != 0 })
	}
	for _, job := range s.Jobs {
		if job.Release != 0 || job.Due != nil || slices.ContainsFunc(job.Operations, hasCost) {
			return false
		}
	}
	return len(s.Setups) == 0
}
