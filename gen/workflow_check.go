package gen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxNamed is how many names a message lists.
const maxNamed = 8

// TaskError lets a reader add the place in its file where the task at fault is defined.
type TaskError struct {
	error
	Task int
}

func taskErrorf(task int, format string, args ...any) error {
	return TaskError{fmt.Errorf(format, args...), task}
}

// Check reports the first fault that would keep the workflow from being scheduled. It takes time in proportion to
// the number of tasks, dependencies and durations.
func (w *Workflow) Check() error {
	if err := CheckLimits(len(w.Tasks), len(w.Dependencies), len(w.Devices)); err != nil {
		return err
	}
	if err := CheckPlatform(w.Devices); err != nil {
		return err
	}
	for _, check := range []func() error{
		w.checkLinks, w.checkTasks, w.checkDurations, w.checkRequests, w.checkDependencies, w.checkGraph,
	} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// CheckLimits reports whether a workflow of this size is allowed.
func CheckLimits(tasks, dependencies, devices int) error {
	switch {
	case tasks == 0:
		return errors.New("the workflow has no tasks")
	case tasks > MaxTasks:
		return fmt.Errorf("the workflow passes the limit of %d tasks", MaxTasks)
	case dependencies > maxDependencies:
		return fmt.Errorf("the workflow passes the limit of %d dependencies", maxDependencies)
	case devices > MaxDevices:
		return ErrTooManyDevices
	case tasks*devices > MaxPairs:
		return fmt.Errorf("%d tasks times %d devices pass the limit of %d; use fewer devices", tasks, devices, MaxPairs)
	}
	return nil
}

func (w *Workflow) checkTasks() error {
	seen := make(map[string]int, len(w.Tasks))
	for t, task := range w.Tasks {
		if strings.TrimSpace(task.ID) == "" {
			return taskErrorf(t, "the task at index %d has no id", t)
		}
		if first, twice := seen[task.ID]; twice {
			return taskErrorf(t, "the tasks at indices %d and %d have the same id, %.80q", first, t, task.ID)
		}
		seen[task.ID] = t
		err := cmp.Or(CheckQuantity("work", task.Work, 0),
			CheckQuantity("cores", task.Cores, 0), CheckQuantity("memory", task.Memory, 0))
		if err == nil && !(task.External >= 0 && task.External <= MaxBytes) {
			err = fmt.Errorf("it reads %v bytes; that must be from 0 to %g", task.External, MaxBytes)
		}
		if err != nil {
			return taskErrorf(t, "task %.80q: %w", task.ID, err)
		}
	}
	return nil
}

func (w *Workflow) checkDurations() error {
	if w.Durations == nil {
		return nil
	}
	devices := len(w.Devices)
	if len(w.Durations) != len(w.Tasks)*devices {
		return fmt.Errorf("the table has %d durations; %d tasks on %d devices need %d", len(w.Durations), len(w.Tasks), devices, len(w.Tasks)*devices)
	}
	var misfits []int
	for t, task := range w.Tasks {
		fits := false
		for d, seconds := range w.Durations[t*devices:][:devices] {
			if seconds == Forbidden {
				continue
			}
			if err := CheckQuantity("the duration", seconds, 0); err != nil {
				return taskErrorf(t, "task %.80q on device %.80q: %w", task.ID, w.Devices[d].Name, err)
			}
			fits = true
		}
		if !fits {
			misfits = append(misfits, t)
		}
	}
	if misfits != nil {
		return taskErrorf(misfits[0], "no device can run %s", QuotedNames(w.taskIDs(misfits), ", "))
	}
	return nil
}

func (w *Workflow) checkDependencies() error {
	for i, d := range w.Dependencies {
		if min(d.Parent, d.Child) < 0 || int(max(d.Parent, d.Child)) >= len(w.Tasks) {
			return fmt.Errorf("dependency %d joins tasks %d and %d, but the tasks are 0 to %d", i, d.Parent, d.Child, len(w.Tasks)-1)
		}
		parent, child := w.Tasks[d.Parent].ID, w.Tasks[d.Child].ID
		if d.Parent == d.Child {
			return taskErrorf(int(d.Child), "task %.80q depends on itself, which is a cycle", child)
		}
		if !(d.Bytes >= 0 && d.Bytes <= MaxBytes) {
			return taskErrorf(int(d.Child), "the data from task %.80q to task %.80q is %v bytes; it must be from 0 to %g", parent, child, d.Bytes, MaxBytes)
		}
	}
	return nil
}

// checkGraph looks for repeated dependencies and for cycles, in one depth-first search.
func (w *Workflow) checkGraph() error {
	const unseen, onPath, done = 0, 1, 2
	children := make([][]int32, len(w.Tasks))
	for _, d := range w.Dependencies {
		children[d.Parent] = append(children[d.Parent], d.Child)
	}
	lastParent := slices.Repeat([]int{-1}, len(w.Tasks))
	for parent, list := range children {
		for _, child := range list {
			if lastParent[child] == parent {
				return taskErrorf(int(child), "task %.80q depends on task %.80q twice", w.Tasks[child].ID, w.Tasks[parent].ID)
			}
			lastParent[child] = parent
		}
	}
	state := make([]uint8, len(w.Tasks))
	var path []int
	for root := range w.Tasks {
		path = append(path, root)
		for len(path) > 0 {
			task := path[len(path)-1]
			if len(children[task]) == 0 {
				state[task] = done
				path = path[:len(path)-1]
				continue
			}
			child := int(children[task][0])
			state[task], children[task] = onPath, children[task][1:]
			switch state[child] {
			case unseen:
				path = append(path, child)
			case onPath:
				cycle := w.taskIDs(path[slices.Index(path, child):])
				return taskErrorf(child, "the dependencies form a cycle: %s -> %.80q", QuotedNames(cycle, " -> "), cycle[0])
			}
		}
	}
	return nil
}

func (w *Workflow) taskIDs(tasks []int) []string {
	ids := make([]string, len(tasks))
	for i, t := range tasks {
		ids[i] = w.Tasks[t].ID
	}
	return ids
}

// QuotedNames lists names for a message. Of a long list it keeps the first few and the last.
func QuotedNames(names []string, separator string) string {
	var parts []string
	for i, name := range names {
		if i < maxNamed-1 || i == len(names)-1 {
			parts = append(parts, fmt.Sprintf("%.80q", name))
		} else if i == maxNamed-1 {
			parts = append(parts, fmt.Sprintf("(%d more)", len(names)-maxNamed))
		}
	}
	return strings.Join(parts, separator)
}

// CheckQuantity reports whether a value lies between low and [MaxQuantity].
func CheckQuantity(name string, value, low float64) error {
	if value >= low && value <= MaxQuantity {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be a number from %g to %g", name, value, low, MaxQuantity)
}
