package fleet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode"

	"github.com/ppotrain/ppotrain/gen"
)

// Samples says which work of a run belongs to a sample.
type Samples struct {
	// Names are the samples' tags. There are none if the tasks have no tags.
	Names []string
	// Repeated and Shared name the processes that belong to the samples, and those that serve them all.
	Repeated, Shared []string
}

// FindSamples takes for a sample the tag that the most processes have, and for the others the tags that stand beside
// it. A process belongs to the samples if one of its tags mentions one. A process with no tags does if it has several
// tasks, and as many for each sample.
func FindSamples(tasks []gen.Task) (s Samples) {
	processes := byProcess(tasks)
	s.Names = sampleNames(tasks, processes)
	known := map[string]bool{}
	for _, name := range s.Names {
		known[name] = true
	}
	for _, members := range processes {
		repeated := len(members) > 1 && len(members)%max(len(s.Names), 1) == 0
		if len(s.Names) > 0 && slices.ContainsFunc(members, func(t int) bool { return tasks[t].Tag != "" }) {
			repeated = slices.ContainsFunc(members, func(t int) bool { return mentions(tasks[t].Tag, known) })
		}
		if name := tasks[members[0]].GroupName(); repeated {
			s.Repeated = append(s.Repeated, name)
		} else {
			s.Shared = append(s.Shared, name)
		}
	}
	return s
}

func sampleNames(tasks []gen.Task, processes [][]int) (names []string) {
	tagsOf := make([][]string, len(processes))
	for i, members := range processes {
		for _, t := range members {
			if tag := tasks[t].Tag; tag != "" {
				tagsOf[i] = append(tagsOf[i], tag)
			}
		}
		slices.Sort(tagsOf[i])
		tagsOf[i] = slices.Compact(tagsOf[i])
	}
	// A reference's name is alone in its processes, so a process counts for more if it has several tags.
	const alone, amongOthers = 1, 100
	weights := map[string]int{}
	top := ""
	for _, tags := range tagsOf {
		for _, tag := range tags {
			weights[tag] += alone
			if len(tags) > 1 {
				weights[tag] += amongOthers
			}
			// Of a sample and its parts, as of s1 and s1-L2, the sample has the shorter tag.
			if weights[tag] > weights[top] || weights[tag] == weights[top] && len(tag) < len(top) {
				top = tag
			}
		}
	}
	for _, tags := range tagsOf {
		if _, beside := slices.BinarySearch(tags, top); beside {
			names = append(names, tags...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// mentions reports whether a run of a tag's words is one of some names, as s1 is in s1-L2 and in s2_vs_s1.
func mentions(tag string, names map[string]bool) bool {
	const mostWords = 32
	starts := []int{0}
	for i, r := range tag {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || len(starts) > mostWords {
			continue
		}
		if slices.ContainsFunc(starts, func(start int) bool { return names[tag[start:i]] }) {
			return true
		}
		starts = append(starts, i+len(string(r)))
	}
	return slices.ContainsFunc(starts, func(start int) bool { return start <= len(tag) && names[tag[start:]] })
}

// scaled returns a workflow that has the samples' tasks some times over. A copy of a task waits for the same copy of
// its parents, and a shared task for all the copies.
func scaled(w *gen.Workflow, times int) (*gen.Workflow, error) {
	next := *w
	next.Tasks = slices.Clone(w.Tasks)
	if times == 1 {
		return &next, nil
	}
	repeats := map[string]bool{}
	for _, name := range FindSamples(w.Tasks).Repeated {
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
