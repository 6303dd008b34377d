package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

// maxFileMatches bounds the time spent on files that have very many writers and very many readers.
const maxFileMatches = 100_000_000

// fileFlow finds each dependency's bytes: the files that the parent writes and the child reads, at the size that
// the parent gives.
type fileFlow struct {
	parents [][]int32              // by task, with repeats
	reads   [][]string             // by task, with repeats
	writers map[string][]fileWrite // by file, in order of task
	sizes   map[string]float64     // by file, for a writer that gives none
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
		if math.IsNaN(bytes) {
			return
		}
		writers = writers[:n-1]
	}
	f.writers[file] = append(writers, fileWrite{task, bytes})
}

// noteSize keeps the first size that is given for a file by other than its writer.
func (f *fileFlow) noteSize(file string, bytes float64) {
	if f.sizes == nil {
		f.sizes = map[string]float64{}
	}
	if _, known := f.sizes[file]; !known && !math.IsNaN(bytes) {
		f.sizes[file] = bytes
	}
}

// connect adds one dependency for each distinct parent of each task, be it named or implied by a file.
func (d *draft) connect(f *fileFlow) error {
	for task, reads := range f.reads {
		slices.Sort(reads)
		f.reads[task] = slices.Compact(reads)
	}
	d.addImpliedParents(f)
	edgeOf := slices.Repeat([]int{-1}, len(d.Tasks)) // each parent's latest dependency
	unsized := map[string]bool{}
	unordered := map[string]bool{}
	matches := 0
	passed := false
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
		for _, file := range f.reads[child] {
			writers := f.writers[file]
			matches += min(len(writers), len(d.Dependencies)-first)
			if matches > maxFileMatches {
				return fmt.Errorf("line %d: the tasks pass the limit of %d matches between files and parents", d.lines[child], maxFileMatches)
			}
			_, writesToo := slices.BinarySearchFunc(writers, int32(child), compareWriter)
			received := false
			for _, write := range fewerWriters(writers, d.Dependencies[first:]) {
				if edge := edgeOf[write.task]; edge >= first {
					bytes, sized := f.size(file, write)
					d.Dependencies[edge].Bytes += bytes
					if !sized {
						unsized[file] = true
					}
					received, passed = true, true
				}
			}
			if size := f.sizes[file]; !received && !writesToo {
				d.Tasks[child].External = min(d.Tasks[child].External+size, gen.MaxBytes)
			}
			if !received && len(writers) > 1 && !writesToo {
				unordered[file] = true
			}
		}
	}
	d.warnOfFiles("files that pass between tasks have no size, and count as 0 bytes", unsized)
	d.warnOfFiles("several tasks write these files, and none is a parent of a task that reads one, "+
		"so it gets no data", unordered)
	if !passed && len(d.Dependencies) > 0 {
		d.warnOfNoData(f)
	}
	return nil
}

func (f *fileFlow) size(file string, write fileWrite) (bytes float64, given bool) {
	if math.IsNaN(write.bytes) {
		bytes, given = f.sizes[file]
		return bytes, given
	}
	return write.bytes, true
}

func (d *draft) warnOfFiles(what string, files map[string]bool) {
	if len(files) > 0 {
		d.warnf("%s: %s", what, gen.QuotedNames(slices.Sorted(maps.Keys(files)), ", "))
	}
}

// warnOfNoData says nothing of a workflow that mentions no files.
func (d *draft) warnOfNoData(f *fileFlow) {
	read := slices.ContainsFunc(f.reads, func(files []string) bool { return len(files) > 0 })
	switch {
	case read && len(f.writers) == 0:
		d.warnf("files are read but none is written, so no dependency carries data")
	case read:
		d.warnf("no task reads a file that its parent writes, so no dependency carries data")
	case len(f.writers) > 0:
		d.warnf("files are written but none is read, so no dependency carries data")
	}
}

func compareWriter(w fileWrite, task int32) int { return cmp.Compare(w.task, task) }

// fewerWriters drops the writers that are not parents, if there are fewer parents than writers to walk through.
// Thousands of tasks may write a file of the same name.
func fewerWriters(writers []fileWrite, edges []gen.Dependency) []fileWrite {
	if len(writers) <= len(edges) {
		return writers
	}
	var kept []fileWrite
	for _, edge := range edges {
		if i, found := slices.BinarySearchFunc(writers, edge.Parent, compareWriter); found {
			kept = append(kept, writers[i])
		}
	}
	return kept
}
