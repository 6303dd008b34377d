package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/setting"
)

const (
	maxSpecBytes = 4 << 20
	defaultLimit = 10 * time.Minute
)

// spec is a spec file, or a preset, before any other file is read. Its paths are usable as they stand.
type spec struct {
	warnings  []string
	path, dir string
	command   []string
	limit     time.Duration
	inputs    []string
	files     []fileSpec
	knobs     []knobSpec
	outputs   []output
	// totals names the output of each objective, or is empty for one that is always 0. objectives is nil for time and cost.
	totals     []string
	objectives envs.ObjectiveList
	observed   []string
	astra      astraSettings
}

// fileSpec is a file that every run gets, made from one of its sources, or from nothing.
type fileSpec struct {
	name    string
	sources []string
}

// knobSpec is a knob and where it goes. With a file and no keys, it chooses that file's source.
type knobSpec struct {
	Knob
	line int
	file string
	keys []string
}

var specSchema = document.Schema{Keys: [][]string{
	{"command"}, {"knobs"}, {"files"}, {"inputs"}, {"time_limit", "timeout"}, {"time"}, {"cost"}, {"objectives"}, {"outputs"},
	{"observe", "archgym"}, {"astra_sim"}, {"system"}, {"network"}, {"workload"}, {"network_knobs"}, {"name"},
}}

func readSpec(path string) (*spec, error) {
	s := &spec{path: path}
	warnings, err := specSchema.ReadFile(path, maxSpecBytes, "command, knobs and time", s.parse)
	s.warnings = warnings
	return s, err
}

func (s *spec) parse(record document.Record, dir string) (err error) {
	s.dir = dir
	if command := record.Value("command"); command.Kind == document.Scalar {
		return fmt.Errorf("line %d: command must be a list of arguments, as in [./sim, --config, sim.txt]; no shell splits it", command.Line)
	}
	var errs []error
	list := func(key string) []string {
		values, err := texts(record.Value(key), key)
		errs = append(errs, err)
		return values
	}
	s.command = list("command")
	s.inputs = list("inputs")
	s.observed = list("observe")
	s.astra.networks = list("network")
	s.astra.workloads = list("workload")
	binary := list("astra_sim")
	system := list("system")
	networkKnobs := list("network_knobs")
	for _, paths := range [][]string{s.inputs, system, s.astra.networks, s.astra.workloads} {
		for i := range paths {
			paths[i] = s.beside(paths[i])
		}
	}
	s.astra.binary = s.program(strings.Join(binary, ","))
	s.astra.system = strings.Join(system, ",")
	s.astra.networkKnobs, err = setting.ParseTruth(cmp.Or(strings.Join(networkKnobs, ","), "false"))
	if err != nil {
		errs = append(errs, fmt.Errorf("line %d: network_knobs must be true or false", record.Value("network_knobs").Line))
	}
	return cmp.Or(errors.Join(errs...), s.parseLimit(record.Value("time_limit")), s.parseFiles(record.Value("files")),
		s.parseKnobs(record.Value("knobs")), s.parseOutputs(record))
}

// beside takes a relative path to be from the spec's folder.
func (s *spec) beside(path string) string {
	path = strings.Replace(path, specPlaceholder, s.dir, 1)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}

// program leaves a bare name to be found on the PATH.
func (s *spec) program(name string) string {
	if strings.ContainsAny(name, `/\`) {
		return s.beside(name)
	}
	return name
}

// texts returns a value, or each value of a list.
func texts(node *document.Node, key string) (all []string, err error) {
	if node.Kind == document.Null {
		return nil, nil
	}
	for _, item := range node.AsList() {
		if item.Kind == document.Map || item.Kind == document.List {
			return nil, fmt.Errorf(`line %d: %s takes a list of plain values; quote any that holds { or ": "`, item.Line, key)
		}
		all = append(all, item.Text)
	}
	return all, nil
}

func (s *spec) parseLimit(node *document.Node) (err error) {
	if node.Kind == document.Null {
		return nil
	}
	s.limit, err = setting.ParseLimit(node.Text)
	if err != nil {
		return fmt.Errorf("line %d: time_limit %.40q: %w", node.Line, node.Text, err)
	}
	return nil
}

func (s *spec) parseFiles(node *document.Node) error {
	fields := node.Fields
	if node.Kind != document.Map { // a list of files that keep their names
		paths, err := texts(node, "files")
		if err != nil {
			return err
		}
		for _, path := range paths {
			fields = append(fields, document.TextField(filepath.Base(path), path, node.Line))
		}
	}
	for _, field := range fields {
		sources, err := texts(field.Value, field.Key)
		err = cmp.Or(err, checkLocal(field.Key, field.Line))
		if err != nil {
			return err
		}
		if s.file(field.Key) != nil {
			return fmt.Errorf("line %d: the file %.80q is there twice", field.Line, field.Key)
		}
		for i := range sources {
			sources[i] = s.beside(sources[i])
		}
		s.files = append(s.files, fileSpec{filepath.Clean(field.Key), sources})
	}
	return nil
}

func checkLocal(name string, line int) error {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return fmt.Errorf("line %d: %s must name a file inside the run's own folder", line, strconv.Quote(name))
	}
	return nil
}

func (s *spec) file(name string) *fileSpec {
	for i, f := range s.files {
		if strings.EqualFold(f.name, filepath.Clean(name)) {
			return &s.files[i]
		}
	}
	return nil
}
