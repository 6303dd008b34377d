package simulator

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

// In a command, these stand for the spec's folder and the run's, and a knob's name in braces for its value.
const specPlaceholder, runPlaceholder = "{spec}", "{run}"

const (
	maxSourceBytes = 64 << 20
	maxInputFiles  = 100_000
)

// mentions reports whether a knob goes into the command.
func (s *spec) mentions(knob string) bool {
	return slices.ContainsFunc(s.command, func(argument string) bool { return strings.Contains(argument, "{"+knob+"}") })
}

// prepare reads and checks all that the spec names.
func (s *Simulator) prepare() error {
	if len(s.spec.command) == 0 || s.spec.totals[0] == "" {
		return errors.New("a spec needs command, knobs and time, or objectives in place of time")
	}
	if err := s.assignFiles(); err != nil {
		return err
	}
	if err := s.readSources(); err != nil {
		return err
	}
	if s.spec.astra.wanted() {
		if err := s.checkAstraSources(); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.checkKnobs(), s.checkOutputs()); err != nil {
		return err
	}
	s.warnOfPlaceholders()
	return cmp.Or(s.checkConfigurations(), s.identify())
}

// assignFiles gives a knob that goes nowhere the only file, and makes a knob of each choice of sources.
func (s *Simulator) assignFiles() error {
	spec, listed := s.spec, len(s.spec.files)
	for i := range spec.knobs {
		k := &spec.knobs[i]
		if k.file == "" && !spec.mentions(k.Name) {
			if listed != 1 {
				return fmt.Errorf("line %d: the knob %.80q goes nowhere; give it a file, or put {%.80s} in the command", k.line, k.Name, k.Name)
			}
			k.file = spec.files[0].name
		}
		if k.file == "" {
			continue
		}
		if spec.file(k.file) == nil {
			return fmt.Errorf("line %d: the knob %.80q goes into %.80q, which is not under files", k.line, k.Name, k.file)
		}
		k.file = spec.file(k.file).name
	}
	var choices []knobSpec
	for _, f := range spec.files {
		k := knobSpec{Knob: Knob{Name: strings.TrimSuffix(f.name, filepath.Ext(f.name))}, file: f.name}
		for i, path := range f.sources {
			k.Values = append(k.Values, filepath.Base(path))
			if slices.Contains(k.Values[:i], k.Values[i]) {
				k.Values[i] += fmt.Sprintf(" (%d)", i+1)
			}
		}
		if len(k.Values) > 1 {
			choices = append(choices, k)
		}
	}
	spec.knobs = append(choices, spec.knobs...) // a source is chosen before its keys are set
	return nil
}

// readSources cleans the text of those that are edited or checked, and takes the others byte for byte.
func (s *Simulator) readSources() (err error) {
	for _, f := range s.spec.files {
		edited := s.spec.astra.wanted() ||
			slices.ContainsFunc(s.spec.knobs, func(k knobSpec) bool { return k.file == f.name && k.keys != nil })
		for _, path := range f.sources {
			if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSourceBytes) {
				return fmt.Errorf("%s is not a file of at most %d MiB; name it under inputs, and pass it as {spec}/%s", path, maxSourceBytes>>20, info.Name())
			}
			if edited {
				s.sources[path], err = textfile.Read(path, maxSourceBytes)
			} else {
				s.sources[path], err = os.ReadFile(path)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Simulator) checkKnobs() error {
	if count := len(s.spec.knobs); count == 0 || count > maxKnobs {
		return fmt.Errorf("there are %d knobs; there must be from 1 to %d", count, maxKnobs)
	}
	taken := []string{"", "time", "cost", "status", "reason", "method", "reward", "spec", "run"}
	places := map[[2]string]string{}
	for _, k := range s.spec.knobs {
		if slices.Contains(taken, strings.ToLower(k.Name)) || s.spec.objectives.Index(k.Name) >= 0 {
			return fmt.Errorf("line %d: a knob cannot be named %.80q, which is empty, reserved or already taken; use key for its name in the file", k.line, k.Name)
		}
		for _, key := range k.keys {
			if other, twice := places[[2]string{k.file, key}]; twice && k.file != "" {
				return fmt.Errorf("line %d: the knobs %.80q and %.80q both set %.80q in %s", k.line, other, k.Name, key, k.file)
			}
			places[[2]string{k.file, key}] = k.Name
		}
		taken = append(taken, strings.ToLower(k.Name))
		s.space = append(s.space, k.Knob)
	}
	return nil
}

// placeholder also matches a shell's ${name}, which is not one.
var placeholder = regexp.MustCompile(`\$?\{\w+\}`)

func (s *Simulator) warnOfPlaceholders() {
	for _, text := range placeholder.FindAllString(strings.Join(s.spec.command, " "), -1) {
		isKnob := slices.ContainsFunc(s.space, func(k Knob) bool { return "{"+k.Name+"}" == text })
		if !isKnob && text[0] != '$' && text != specPlaceholder && text != runPlaceholder {
			s.warnings = append(s.warnings, fmt.Sprintf("%s: the command has %.80s, which names no knob and is passed as it stands", s.spec.path, text))
		}
	}
}

// checkOutputs leaves ASTRA-sim's own outputs to be checked in a run, since they depend on the network.
func (s *Simulator) checkOutputs() error {
	for _, o := range s.spec.outputs {
		if s.spec.file(o.file) != nil {
			return fmt.Errorf("%s is both an input and where %s is read, so a failed run could pass for a result", o.file, o.name)
		}
	}
	for _, name := range slices.Concat(s.spec.totals, s.spec.observed) {
		known := slices.ContainsFunc(s.spec.outputs, func(o output) bool { return table.Key(o.name) == table.Key(name) })
		if !known && !s.spec.astra.wanted() && name != "" {
			return fmt.Errorf("there is no output %.80q; add it under outputs, as in {file: out.csv, column: %.40s}", name, name)
		}
	}
	return nil
}

// checkConfigurations writes the files for each knob's values in turn. It fails if ASTRA-sim can take none.
func (s *Simulator) checkConfigurations() error {
	const tried = 16 // values of each knob, from its first and from its last
	var refusal error
	accepted := !s.spec.astra.wanted()
	for i, k := range s.space {
		for value := range int32(len(k.Values)) {
			if value >= tried && int(value) < len(k.Values)-tried {
				continue
			}
			point := make(Point, len(s.space))
			point[i] = value
			files, err := s.render(point)
			if err != nil {
				return err
			}
			if !accepted {
				err := checkAstraFiles(files)
				accepted = err == nil
				refusal = cmp.Or(refusal, err)
			}
		}
	}
	if !accepted {
		return refusal
	}
	return nil
}

// identify hashes the program and its inputs: those that are named as such, and any file that an argument names.
func (s *Simulator) identify() (err error) {
	s.program, err = exec.LookPath(s.spec.program(s.spec.command[0]))
	if err == nil {
		s.program, err = filepath.Abs(s.program)
	}
	if err != nil {
		return fmt.Errorf("the simulator cannot be run: %w", err)
	}
	paths := append([]string{s.program}, s.spec.inputs...)
	for _, argument := range s.spec.command[1:] {
		path := strings.ReplaceAll(argument[strings.Index(argument, "=")+1:], specPlaceholder, s.spec.dir)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	hash := sha256.New()
	for _, root := range paths {
		root, err = filepath.EvalSymlinks(root)
		if err != nil {
			return err
		}
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && atomicfile.Same(path, s.cache) {
				return filepath.SkipDir
			}
			if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.Mode().IsRegular() {
				return err
			}
			s.hashed = append(s.hashed, path)
			if len(s.hashed) > maxInputFiles {
				return fmt.Errorf("%s: the inputs pass the limit of %d files", root, maxInputFiles)
			}
			digest, err := atomicfile.Hash(path)
			fmt.Fprintf(hash, "%q %s\n", strings.TrimPrefix(path, root), digest)
			return err
		})
		if err != nil {
			return err
		}
	}
	s.identity = hash.Sum(nil)
	return nil
}
