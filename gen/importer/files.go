package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen/internal/dag"
)

// maxFileMatches bounds the time spent on files that have very many writers and very many readers.
const maxFileMatches = 100_000_000

// fileFlow finds each dependency's bytes: the files that the parent writes and the child reads, at the size that
// the parent gives.
type fileFlow struct {
	parents [][]int32              // by task, with repeats
	reads   [][]string             // by task, with repeats
	writers map[string][]fileWrite // by file, in order of task
}

type fileWrite struct {
	task  int32
	bytes float64 // NaN if the size is not given
}

// write must be called in order of task. A task's last size for a file counts.
func (f *fileFlow) write(task int32, file string, bytes float64) {
	if f.writers == nil {
		f.writers = map[string][]fileWrite{}
	}
	writers := f.writers[file]
	if n := len(writers); n > 0 && writers[n-1].task == task {
		writers = writers[:n-1]
	}
	f.writers[file] = append(writers, fileWrite{task, bytes})
}

// connect adds one dependency for each distinct parent of each task.
func (d *draft) connect(f *fileFlow) error {
	edgeOf := slices.Repeat([]int{-1}, len(d.Tasks)) // each parent's latest dependency
	unsized, matches := map[string]bool{}, 0
	for child, parents := range f.parents {
		first := len(d.Dependencies)
		for _, parent := range parents {
			if edgeOf[parent] < first {
				edgeOf[parent] = len(d.Dependencies)
				if err := d.addDependency(parent, int32(child), 0); err != nil {
					return err
				}
			}
		}
		slices.Sort(f.reads[child])
		for _, file := range slices.Compact(f.reads[child]) {
			writers := f.writers[file]
			if matches += min(len(writers), len(d.Dependencies)-first); matches > maxFileMatches {
				return fmt.Errorf("line %d: the tasks pass the limit of %d matches between files and parents", d.lines[child], maxFileMatches)
			}
			for _, write := range fewerWriters(writers, d.Dependencies[first:]) {
				if edge := edgeOf[write.task]; edge >= first && math.IsNaN(write.bytes) {
					unsized[file] = true
				} else if edge >= first {
					d.Dependencies[edge].Bytes += write.bytes
				}
			}
		}
	}
	if len(unsized) > 0 {
		d.warnf("files that pass between tasks have no size, and count as 0 bytes: %s", dag.QuotedNames(slices.Sorted(maps.Keys(unsized)), ", "))
	}
	return nil
}

// fewerWriters drops the writers that are not parents, if there are fewer parents than writers to walk through.
// Thousands of tasks may write a file of the same name.
func fewerWriters(writers []fileWrite, edges []dag.Dependency) []fileWrite {
	if len(writers) <= len(edges) {
		return writers
	}
	var kept []fileWrite
	byTask := func(w fileWrite, task int32) int { return cmp.Compare(w.task, task) }
	for _, edge := range edges {
		if i, found := slices.BinarySearchFunc(writers, edge.Parent, byTask); found {
			kept = append(kept, writers[i])
		}
	}
	return kept
}
