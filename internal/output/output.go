// Package output holds the one rule for the files that a command writes: it never replaces a file that it reads, nor one
// that holds anything but an earlier output of the same kind, and it never writes two things to one file.
//
// A command lists its outputs, each with its [Kind], and calls [Check] before it does any work. A file that it finds by
// itself, in a folder or beside an input, need not be listed as an input unless it could be of an output's kind.
package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// Kind is a sort of file that a command writes.
type Kind struct {
	// Name completes "it is not", as in "a plan".
	Name string
	// Holds reports whether a file that is not empty is of this kind, whichever version wrote it.
	Holds func(Sample) bool
}

// Sample is the two ends of a file. Each is all of a file of up to a MiB.
type Sample struct {
	Path       string
	Head, Tail []byte
}

// File is an output. One with no path is not wanted.
type File struct {
	Path string
	Kind Kind
}

// At returns an output of this kind.
func (k Kind) At(path string) File { return File{path, k} }

// Check returns an input error unless all the outputs may be written. Inputs may be empty, and need not exist.
func Check(outputs []File, inputs ...string) error {
	var places []string
	for _, f := range outputs {
		if f.Path == "" {
			continue
		}
		place := resolved(f.Path)
		if slices.ContainsFunc(places, func(other string) bool { return collide(place, other) }) {
			return fault.Inputf("two outputs would both write %s; give each a file of its own", f.Path)
		}
		places = append(places, place)
		if err := f.check(inputs); err != nil {
			return err
		}
	}
	return nil
}

func (f File) check(inputs []string) error {
	info, err := os.Stat(f.Path)
	if (err == nil && info.IsDir()) || f.Path == "-" || strings.HasSuffix(filepath.ToSlash(f.Path), "/") {
		return fault.Inputf("cannot write to %q; give the name of a file", f.Path)
	}
	for _, input := range inputs {
		if atomicfile.Same(input, f.Path) {
			return fault.Inputf("writing %s would overwrite the input %s", f.Path, input)
		}
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || atomicfile.Standard(f.Path) != nil {
		return nil //nolint:nilerr // there is nothing to lose
	}
	sample, err := sampleOf(f.Path, info.Size())
	if err != nil {
		return fault.Inputf("cannot tell what writing %s would overwrite: %w", f.Path, err)
	}
	if !f.Kind.Holds(sample) {
		return fault.Inputf("this would overwrite %s, which is not %s as ppotrain wrote it; choose another name, "+
			"or move that file away", f.Path, f.Kind.Name)
	}
	return nil
}

// Remove deletes an earlier output under the same rule. It reports whether there was one.
func (f File) Remove(inputs ...string) (removed bool, _ error) {
	if info, err := os.Stat(f.Path); err != nil || !info.Mode().IsRegular() {
		return false, nil //nolint:nilerr // there is nothing to remove
	}
	if err := f.check(inputs); err != nil {
		return false, err
	}
	err := os.Remove(f.Path)
	return err == nil, err
}

func sampleOf(path string, size int64) (Sample, error) {
	const most = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return Sample{}, err
	}
	defer file.Close()
	length := min(size, most)
	head, headErr := io.ReadAll(io.NewSectionReader(file, 0, length))
	tail, tailErr := io.ReadAll(io.NewSectionReader(file, size-length, length))
	return Sample{Path: path, Head: head, Tail: tail}, errors.Join(headErr, tailErr)
}

// resolved returns the absolute path, free of links, that writing would reach. The file need not exist yet.
func resolved(path string) string {
	if !filepath.IsAbs(path) {
		// Not Abs, which would cancel a link against a ".." that follows it.
		folder, _ := os.Getwd() // without one, nothing can be written
		path = folder + separator + path
	}
	links := mostLinks
	return follow(path, &links)
}

const separator = string(filepath.Separator)

// mostLinks ends a loop of links.
const mostLinks = 40

// follow resolves an absolute path, through at most some links whose targets are missing.
func follow(path string, links *int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	folder, name := filepath.Split(path)
	if parent := strings.TrimRight(filepath.FromSlash(folder), separator); len(parent) > len(filepath.VolumeName(path)) {
		folder = follow(parent, links)
	}
	path = filepath.Join(folder, name)
	target, err := os.Readlink(path)
	if err != nil || *links == 0 {
		return path
	}
	*links--
	if !filepath.IsAbs(target) {
		target = folder + separator + target
	}
	return follow(target, links)
}

// collide reports whether two resolved paths are one file, or one lies inside the other.
func collide(a, b string) bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" { // their usual file systems ignore letter case
		a = strings.ToLower(a)
		b = strings.ToLower(b)
	}
	return a == b || strings.HasPrefix(a, b+separator) || strings.HasPrefix(b, a+separator) || atomicfile.Same(a, b)
}

// Inside reports whether a file lies in a folder, at any depth, however either is spelt.
func Inside(path, folder string) bool {
	return strings.HasPrefix(resolved(path), resolved(folder)+separator)
}
