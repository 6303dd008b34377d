package fleet

import (
	"cmp"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/ppotrain/ppotrain/gen"
)

// Samples says which work of a run belongs to a sample.
type Samples struct {
	// Names are the samples' tags. There are none if the tasks have no tags.
	Names []string
	// Repeated and Shared name the processes that belong to the samples, and those that serve them all.
	Repeated, Shared []string
}

// FindSamples takes for a sample the tag that the most processes mention, and for the others the tags that stand beside
// it. A process belongs to the samples if one of its tags mentions one, or is a part of them all, as s1 is of the lanes
// s1-L1 and s1-L2. A process with no tags does if it has several tasks, and as many for each sample.
func FindSamples(w *gen.Workflow) (s Samples) {
	tasks := w.Tasks
	processes := byProcess(w.Tasks)
	hasParent := make([]bool, len(tasks))
	for _, d := range w.Dependencies {
		hasParent[d.Child] = true
	}
	tagsOf := make([][]string, len(processes))
	var entering []string
	for i, members := range processes {
		for _, t := range members {
			if tag := tasks[t].Tag; tag != "" {
				tagsOf[i] = append(tagsOf[i], tag)
			}
		}
		tagsOf[i] = distinct(tagsOf[i])
		if len(tagsOf[i]) > 1 && !slices.ContainsFunc(members, func(t int) bool { return hasParent[t] }) {
			entering = append(entering, tagsOf[i]...)
		}
	}
	s.Names = sampleNames(tagsOf, entering)
	inNames := mentions(s.Names)
	isName := func(part string) bool {
		_, found := slices.BinarySearch(s.Names, part)
		return found
	}
	ofASample := func(tag string) bool { return inNames[tag] == len(s.Names) || slices.ContainsFunc(parts(tag), isName) }
	for i, members := range processes {
		repeated := len(members) > 1 && len(members)%max(len(s.Names), 1) == 0
		if len(tagsOf[i]) > 0 {
			repeated = slices.ContainsFunc(tagsOf[i], ofASample)
		}
		if name := tasks[members[0]].GroupName(); repeated {
			s.Repeated = append(s.Repeated, name)
		} else {
			s.Shared = append(s.Shared, name)
		}
	}
	return s
}

// sampleNames takes each process's distinct tags, and those that tell apart the tasks with which the run begins.
func sampleNames(tagsOf [][]string, entering []string) (names []string) {
	// A reference's name is in every tag of its processes, so a tag counts for more where it tells tasks apart. It does not
	// count for far more, since a run may have one sample and many intervals.
	const inAll, inSome = 1, 4
	besideOthers := map[string]bool{}
	for _, tags := range tagsOf {
		for _, tag := range tags {
			besideOthers[tag] = besideOthers[tag] || len(tags) > 1
		}
	}
	weights := map[string]int{}
	for _, tags := range tagsOf {
		for part, count := range mentions(tags) {
			switch beside, isTag := besideOthers[part]; {
			case beside && count < len(tags):
				weights[part] += inSome
			case isTag:
				weights[part] += inAll
			}
		}
	}
	if len(weights) == 0 {
		return nil
	}
	// Samples are a pipeline's input. What it fans out over later, such as the contrasts of a study, is not.
	for part := range mentions(entering) {
		if besideOthers[part] {
			weights[part] *= 2
		}
	}
	top := slices.MinFunc(slices.Collect(maps.Keys(weights)), func(a, b string) int {
		return cmp.Or(weights[b]-weights[a], len(a)-len(b), cmp.Compare(a, b))
	})
	for _, tags := range tagsOf {
		if _, beside := slices.BinarySearch(tags, top); beside {
			names = append(names, tags...)
		}
	}
	return distinct(names)
}

// mentions counts the tags that have each part.
func mentions(tags []string) map[string]int {
	counts := map[string]int{}
	for _, tag := range tags {
		for _, part := range parts(tag) {
			counts[part]++
		}
	}
	return counts
}

// parts returns a tag and the runs of its words, such as s1 in s1-L2 and in s2_vs_s1.
func parts(tag string) (runs []string) {
	const mostWords = 16
	starts := []int{0}
	endAt := func(end int) {
		for _, start := range starts {
			runs = append(runs, tag[min(start, end):end])
		}
	}
	for i, r := range tag {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && len(starts) < mostWords {
			endAt(i)
			starts = append(starts, i+utf8.RuneLen(r))
		}
	}
	endAt(len(tag))
	return distinct(runs)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
