// Package grid runs a command over the product of named axes, several times a cell, and keeps every finished repeat.
package grid

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
)

const (
	formatVersion = 1 // of the grid file, the records and the report

	maxSpecBytes   = 1 << 20
	maxRecipeBytes = 64 << 10 // a cell's arguments and variables
	maxPlanBytes   = 64 << 20 // those of all cells
	maxAxes        = 32
	maxMetrics     = 64
	maxExclusions  = 1000
	maxCells       = 20_000 // before exclusions
	maxRuns        = 100_000
	maxRetries     = 100
)

// Spec is a grid file.
type Spec struct {
	// Warnings name what is doubtful in the file.
	Warnings []string `json:"-"`
	// Dir is the file's folder, as an absolute path.
	Dir     string
	Axes    []Axis
	Cells   []Cell
	Recipe  Recipe
	Metrics []Metric
	Policy
	// Against is the axis to plot against, and Workers the one that counts workers, or -1.
	Against, Workers int
}

// Policy says how often and how long a cell runs. It is no part of a cell's key.
type Policy struct {
	Repeats int           `json:"repeats"` // successes wanted of each cell
	Retries int           `json:"retries"` // further tries after a failure
	Limit   time.Duration `json:"limit"`   // for each step
}

// Axis is a name and its values, as they were written.
type Axis struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

var specSchema = document.Schema{Keys: [][]string{
	{"command"}, {"axes"}, {"exclude", "exclusions"}, {"env", "environment"}, {"setup"}, {"cleanup", "teardown"},
	{"metrics"}, {"repeats", "repeat"}, {"retries"}, {"time_limit", "timeout"}, {"against", "plot"}, {"workers"},
	{"name"}, {"format_version"},
}}

// Read reads and checks a grid file.
func Read(path string) (*Spec, error) {
	s := &Spec{Policy: Policy{Repeats: 5, Limit: 24 * time.Hour}}
	warnings, err := specSchema.ReadFile(path, maxSpecBytes, "axes and command", s.parse)
	if err != nil {
		return nil, fault.Input(err)
	}
	s.Warnings = warnings
	return s, nil
}

func (s *Spec) parse(record document.Record, dir string) error {
	s.Dir = dir
	for _, name := range []string{"format_version", "repeats", "retries", "time_limit", "against", "workers"} {
		if node := record.Value(name); node.Kind == document.List || node.Kind == document.Map {
			return fmt.Errorf("line %d: %s takes one value", node.Line, name)
		}
	}
	version := record.Value("format_version")
	if version.Kind != document.Null && quantity.Label(version.Text) != strconv.Itoa(formatVersion) {
		return fmt.Errorf("line %d: format_version is %.20q, and this program reads %d; upgrade ppotrain",
			version.Line, version.Text, formatVersion)
	}
	if err := s.parseAxes(record.Value("axes")); err != nil {
		return err
	}
	template, err := s.parseRecipe(record)
	if err != nil {
		return err
	}
	return cmp.Or(s.parseCells(template, record.Value("exclude")), s.parseMetrics(record.Value("metrics")),
		s.parseRoles(record), s.parsePolicy(record))
}

func (s *Spec) parsePolicy(record document.Record) error {
	for _, name := range []string{"repeats", "retries", "time_limit"} {
		if node := record.Value(name); node.Kind != document.Null {
			if err := s.Set(name, node.Text); err != nil {
				return fmt.Errorf("line %d: %s %.40q: %w", node.Line, name, node.Text, err)
			}
		}
	}
	return nil
}

// Set changes repeats, retries or time_limit.
func (s *Spec) Set(name, text string) (err error) {
	if name == "time_limit" {
		s.Limit, err = setting.ParseLimit(text)
		return err
	}
	into := &s.Retries
	low := 0
	high := maxRetries
	if name == "repeats" {
		into = &s.Repeats
		low = 1
		high = maxRuns / max(len(s.Cells), 1)
	}
	n, err := quantity.Whole[int](text)
	if err != nil || n < low || n > high {
		return fmt.Errorf("expected a whole number from %d to %d", low, high)
	}
	*into = n
	return nil
}

var validName = regexp.MustCompile(`^` + namePattern + `$`)

// checkName keeps names fit to be placeholders, column titles and parts of file names.
func checkName(field document.Field, what string, taken []string) error {
	switch {
	case !validName.MatchString(field.Key):
		return fmt.Errorf("line %d: %.80q cannot name %s; use a letter and then up to 39 letters, digits, _ and -",
			field.Line, field.Key, what)
	case slices.ContainsFunc(taken, func(name string) bool { return strings.EqualFold(name, field.Key) }):
		return fmt.Errorf("line %d: the name %q is already in use; give %s another", field.Line, field.Key, what)
	}
	return nil
}

// value returns a plain value exactly as it was written.
func value(node *document.Node, key string) (string, error) {
	switch {
	case node.Kind == document.Map && len(node.Fields) == 1 && node.Fields[0].Value.Kind == document.Null &&
		validName.MatchString(node.Fields[0].Key):
		return "", fmt.Errorf(`line %d: YAML reads this value of %s as a map; put it in quotes, as in "{%s}"`,
			node.Line, key, node.Fields[0].Key)
	case node.Kind == document.Map || node.Kind == document.List:
		return "", fmt.Errorf(`line %d: %s takes plain values; quote any that holds {, [ or ": "`, node.Line, key)
	case node.Exact == "" && !node.Quoted:
		return "", fmt.Errorf(`line %d: a value of %s is missing; write "" for an empty one`, node.Line, key)
	case strings.ContainsRune(node.Exact, 0):
		return "", fmt.Errorf("line %d: a value of %s holds a NUL, which no command can take", node.Line, key)
	}
	return node.Exact, nil
}

// fields returns a map's fields, and none for an absent one.
func fields(node *document.Node, key, example string) ([]document.Field, error) {
	if node.Kind != document.Map && node.Kind != document.Null {
		return nil, fmt.Errorf("line %d: %s takes names with values, as in %s", node.Line, key, example)
	}
	return node.Fields, nil
}
