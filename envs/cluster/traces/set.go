package traces

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/foreign"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

// Limits on traces.
const (
	maxApplications = 1000
	maxFileBytes    = 64 << 20
	maxRows         = 100_000 // in one file
	maxBatches      = 100     // validation files of one application
	maxCount        = 1 << 24 // GPUs, a batch size or epochs
)

const (
	inferenceFolder = "infer"
	inferencePrefix = "infer-"
)

// Set is the applications of a trace folder.
type Set struct {
	source    string
	training  []*Application // by name
	inference map[string]*Application
	digest    string
	warnings  []string
}

// Read loads a folder that has a subfolder for each application. A file applications.csv or applications.yaml
// in it overrides their limits, and the file that overrides names, if any, overrides that.
func Read(dir, overrides string) (*Set, error) {
	r := &reader{hash: sha256.New()}
	root, err := list(dir)
	if err != nil {
		return nil, err
	}
	var all []*recording
	if root.has("placements.csv") { // the folder of one application
		absolute, _ := filepath.Abs(dir)
		root.folders = []string{"."}
		all = append(all, &recording{name: filepath.Base(absolute)})
	} else {
		for _, name := range root.folders {
			all = append(all, &recording{name: name})
		}
	}
	if len(all) == 0 || len(all) > maxApplications {
		return nil, fmt.Errorf("%s has %d subfolders; expected one for each application, and at most %d", dir, len(all), maxApplications)
	}
	for i, rec := range all {
		if err := r.read(rec, filepath.Join(dir, root.folders[i])); err != nil {
			return nil, err
		}
	}
	var files []string
	for _, name := range []string{"applications.csv", "applications.yaml"} {
		if root.has(name) {
			files = append(files, root.path(name))
		}
	}
	return r.assemble(dir, all, append(files, overrides))
}

// Warnings name what is doubtful in the files that the set was read from.
func (s *Set) Warnings() []string { return s.warnings }

// reader hashes all that it reads.
type reader struct {
	hash     hash.Hash
	warnings []string
}

func (r *reader) text(path, role string) ([]byte, error) {
	text, err := textfile.Read(path, maxFileBytes)
	fmt.Fprintf(r.hash, "%q %d %s", role, len(text), text)
	return text, err
}

func (r *reader) assemble(source string, all []*recording, overrides []string) (*Set, error) {
	s := &Set{source: source, inference: map[string]*Application{}}
	limits := limitTable{}
	if _, err := limits.override(publishedLimits, func(string) error { return nil }); err != nil {
		return nil, err
	}
	var names []string
	for _, rec := range all {
		if slices.Contains(names, strings.ToLower(rec.name)) {
			return nil, fmt.Errorf("%s: two folders are named %q, but for letter case; keep one", source, rec.name)
		}
		names = append(names, strings.ToLower(rec.name))
	}
	for _, path := range slices.DeleteFunc(overrides, func(path string) bool { return path == "" }) {
		text, err := r.text(path, "limits")
		if err != nil {
			return nil, err
		}
		warnings, err := limits.override(text, func(name string) error {
			if _, published := limits[name]; published || slices.Contains(names, name) {
				return nil
			}
			return fmt.Errorf("unknown application %.80q; %s has %s", name, source, strings.Join(names, ", "))
		})
		if err != nil {
			return nil, foreign.Explain(path, fmt.Errorf("%s: %w", path, err))
		}
		r.warnings = append(r.warnings, fault.InFile(path, warnings)...)
	}
	for i, rec := range all {
		var err error
		if names[i] == inferenceFolder {
			err = s.addInference(rec, limits, names)
		} else {
			err = s.addTraining(rec, limits.of(rec.name))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
	}
	if len(s.training) == 0 {
		return nil, fmt.Errorf("%s has no training application", source)
	}
	s.warnings = r.warnings
	s.digest = fmt.Sprintf("%x", r.hash.Sum(nil))
	return s, nil
}

func (s *Set) addTraining(rec *recording, limits Limits) error {
	a, err := newApplication(rec.name, limits, rec.batches, slices.Clone(rec.validations), rec.throughput)
	if err != nil {
		return err
	}
	// Every scheduler that resizes jobs counts on being able to run each on one GPU.
	runs := func(batch int) bool {
		_, err := a.Pace(Placement{1}, batch)
		return err == nil
	}
	if _, profiled := a.fastest(1, 1, a.maxBatch()); !profiled || !slices.ContainsFunc(a.Batches, runs) {
		return fmt.Errorf("application %q: none of its batches %v was measured on one GPU; add rows for the placement 1", a.Name, a.Batches)
	}
	s.training = append(s.training, a)
	return nil
}

func (s *Set) addInference(rec *recording, limits limitTable, names []string) error {
	for name := range limits {
		names = append(names, name)
	}
	for _, name := range names {
		delay := limits.of(name).InferenceDelay
		own := Limits{Epochs: 1, MaxGPUs: 1, FirstDelay: delay, RestartDelay: delay, InferenceDelay: delay}
		a, err := newApplication(inferencePrefix+name, own, rec.batches, slices.Clone(rec.validations), rec.throughput)
		if err == nil {
			a.Inference = true
			_, err = a.Pace(Placement{1}, 1)
		}
		if err != nil {
			return fmt.Errorf("the folder %s: %w", rec.name, err)
		}
		s.inference[a.Name] = a
	}
	return nil
}

// Applications returns the training applications, by name. The caller must not change the slice.
func (s *Set) Applications() []*Application { return s.training }

// Digest returns a SHA-256 of all that the set was read from.
func (s *Set) Digest() string { return s.digest }

// Application finds an application in any letter case. infer-<name> is an inference job, which needs the folder infer.
func (s *Set) Application(name string) (*Application, error) {
	var names []string
	for _, a := range s.training {
		names = append(names, a.Name)
		if strings.EqualFold(a.Name, name) {
			return a, nil
		}
	}
	if a, found := s.inference[strings.ToLower(name)]; found {
		return a, nil
	}
	if strings.HasPrefix(strings.ToLower(name), inferencePrefix) && len(s.inference) == 0 {
		return nil, fmt.Errorf("the inference job %.80q needs the folder %s, which %s lacks", name, inferenceFolder, s.source)
	}
	return nil, fmt.Errorf("unknown application %.80q; %s has %s", name, s.source, strings.Join(names, ", "))
}

// listing is a folder's entries, without the hidden ones.
type listing struct {
	dir            string
	files, folders []string
}

func list(dir string) (l listing, err error) {
	entries, err := os.ReadDir(dir)
	if cause := new(os.PathError); errors.As(err, &cause) {
		return l, fmt.Errorf("%s: %w", dir, cause.Err)
	}
	l.dir = dir
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		switch {
		case strings.IndexAny(entry.Name(), "._~") == 0:
		case err == nil && info.IsDir():
			l.folders = append(l.folders, entry.Name())
		default:
			l.files = append(l.files, entry.Name())
		}
	}
	return l, err
}

func (l listing) has(name string) bool {
	return slices.ContainsFunc(l.files, func(file string) bool { return strings.EqualFold(file, name) })
}

// path finds a file in any letter case.
func (l listing) path(name string) string {
	if i := slices.IndexFunc(l.files, func(file string) bool { return strings.EqualFold(file, name) }); i >= 0 {
		name = l.files[i]
	}
	return filepath.Join(l.dir, name)
}
