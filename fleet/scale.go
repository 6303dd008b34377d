package fleet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/gen"
)

// scaled returns a workflow that has the samples' tasks some times over. A copy of a task waits for the same copy of
// its parents, and a shared task for all the copies.
func scaled(w *gen.Workflow, times int) (*gen.Workflow, error) {
	next := *w
	next.Tasks = slices.Clone(w.Tasks)
	if times == 1 {
		return &next, nil
	}
	repeats := map[string]bool{}
	for _, name := range FindSamples(w).Repeated {
		repeats[name] = true
	}
	var repeated []int
	position := slices.Repeat([]int{-1}, len(w.Tasks)) // among the repeated ones
	for t, task := range w.Tasks {
		if repeats[task.GroupName()] {
			position[t] = len(repeated)
			repeated = append(repeated, t)
		}
	}
	if repeated == nil {
		return nil, errors.New("--scale found no work that belongs to a sample: no process has tags or several tasks")
	}
	isShared := func(d gen.Dependency) bool { return position[d.Parent] < 0 && position[d.Child] < 0 }
	edges := slices.DeleteFunc(slices.Clone(w.Dependencies), isShared)
	err := gen.CheckLimits(len(w.Tasks)+(times-1)*len(repeated), len(w.Dependencies)+(times-1)*len(edges), 1)
	if err != nil {
		return nil, fmt.Errorf("with --scale %d, %w", times, err)
	}
	next.Dependencies = slices.Clone(w.Dependencies)
	next.Durations = slices.Clone(w.Durations)
	for turn := 2; turn <= times; turn++ {
		first := len(next.Tasks)
		for _, t := range repeated {
			task := w.Tasks[t]
			task.Group = task.GroupName()
			task.ID += "~" + strconv.Itoa(turn)
			next.Tasks = append(next.Tasks, task)
			if devices := len(w.Devices); w.Durations != nil {
				next.Durations = append(next.Durations, w.Durations[t*devices:][:devices]...)
			}
		}
		copyOf := func(task int32) int32 {
			if position[task] < 0 {
				return task
			}
			return int32(first + position[task])
		}
		for _, d := range edges {
			d.Parent = copyOf(d.Parent)
			d.Child = copyOf(d.Child)
			next.Dependencies = append(next.Dependencies, d)
		}
	}
	return &next, nil
}
