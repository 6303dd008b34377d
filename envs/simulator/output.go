package simulator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxOutputBytes = 256 << 20

// A run's streams are kept in its folder under these names.
const stdoutFile, stderrFile = "stdout", "stderr"

// output says where a number is in a run's results.
type output struct {
	name, file  string
	column, key string
	pattern     *regexp.Regexp
	take        string // which of several values
}

var outputSchema = document.Schema{Keys: [][]string{{"file"}, {"column"}, {"key"}, {"pattern"}, {"take"}, {"unit"}}}

var takes = map[string]func([]float64) float64{
	"first": func(v []float64) float64 { return v[0] }, "last": func(v []float64) float64 { return v[len(v)-1] },
	"min": slices.Min[[]float64], "max": slices.Max[[]float64], "sum": floats.Sum,
	"mean": func(v []float64) float64 { return floats.Sum(v) / float64(len(v)) },
}

const takeNames = "first, last, min, max, sum or mean"

// parseOutputs reads the named outputs, and time and cost, each of which is one's name or an output itself.
func (s *spec) parseOutputs(record document.Record) error {
	named := record.Value("outputs")
	if named.Kind != document.Map && named.Kind != document.Null {
		return fmt.Errorf("line %d: outputs is a map from each name to its place, as in energy: {file: out.csv, column: joules}", named.Line)
	}
	fields := slices.Clone(named.Fields)
	s.totals = make([]string, 2)
	for i, name := range envs.TimeAndCost().Names() {
		into := &s.totals[i]
		node := record.Value(name)
		*into = node.Text
		if node.Kind == document.Map || node.Kind == document.List {
			*into = name
			fields = append(fields, document.Field{Key: name, Line: node.Line, Value: node})
		}
	}
	own, err := s.parseObjectives(record)
	if err != nil {
		return err
	}
	for _, field := range append(fields, own...) {
		o, err := parseOutput(field)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.outputs, func(other output) bool { return other.name == o.name }) {
			return fmt.Errorf("line %d: the output %.80q is there twice", field.Line, o.name)
		}
		s.outputs = append(s.outputs, o)
	}
	return nil
}

// parseObjectives reads a list of outputs' names, or a map from each objective's name to its place or to an output's
// name. It returns the outputs that this adds.
func (s *spec) parseObjectives(record document.Record) (outputs []document.Field, _ error) {
	node := record.Value("objectives")
	if node.Kind == document.Null {
		return nil, nil
	}
	if s.totals[0] != "" || s.totals[1] != "" {
		return nil, fmt.Errorf("line %d: objectives takes the place of time and cost; list those in it", node.Line)
	}
	fields := node.Fields
	if node.Kind != document.Map {
		names, err := texts(node, "objectives")
		if err != nil {
			return nil, err
		}
		for _, name := range setting.Fields(strings.Join(names, ",")) {
			fields = append(fields, document.TextField(name, name, node.Line))
		}
	}
	s.totals = nil
	for _, field := range fields {
		objective := envs.Objective{Name: field.Key}
		total := cmp.Or(field.Value.Text, field.Key)
		if field.Value.Kind == document.Map || field.Value.Kind == document.List {
			place, err := outputSchema.Record(field.Value)
			if err != nil {
				return nil, err
			}
			objective.Unit = place.Value("unit").Text
			outputs = append(outputs, field)
		}
		s.objectives = append(s.objectives, objective)
		s.totals = append(s.totals, total)
	}
	if err := s.objectives.Check(); err != nil {
		return nil, fmt.Errorf("line %d: %w", node.Line, err)
	}
	return outputs, nil
}

func parseOutput(field document.Field) (o output, err error) {
	record, err := outputSchema.Record(field.Value)
	if err != nil {
		return o, err
	}
	text := func(name string) string { return record.Value(name).Text }
	o = output{name: field.Key, file: cmp.Or(text("file"), stdoutFile), take: strings.ToLower(text("take"))}
	o.column, o.key = text("column"), text("key")
	if text("pattern") != "" {
		o.pattern, err = table.NumberPattern(text("pattern"))
	}
	if len(slices.DeleteFunc([]string{o.column, o.key, text("pattern")}, func(s string) bool { return s == "" })) != 1 {
		err = errors.New("give one of column, key and pattern")
	} else if o.take != "" && takes[o.take] == nil {
		err = fmt.Errorf("take is %.40q; choose %s", o.take, takeNames)
	}
	if err != nil {
		return o, fmt.Errorf("line %d: %.80s: %w", field.Line, o.name, err)
	}
	return o, checkLocal(o.file, field.Line)
}

// read returns the output from a run's folder.
func (o *output) read(dir string) (float64, error) {
	text, err := textfile.Read(filepath.Join(dir, o.file), maxOutputBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%s was not written", o.file)
	} else if err != nil {
		return 0, err
	}
	cells, err := o.find(text)
	var values []float64
	for _, cell := range cells {
		v, parseErr := quantity.Float(cell)
		if strings.Contains(strings.TrimSpace(cell), " ") { // from a program, 12 345 is two numbers
			parseErr = errors.New("is not a plain number such as 1234.5")
		}
		values = append(values, v)
		if parseErr != nil {
			if o.key != "" && len(strings.Fields(cell)) > 1 { // a unit that changes from run to run must not go unseen
				return 0, fmt.Errorf(`%s: %s %.40q is more than a number; name its unit in a pattern, as in '%.40s: (\S+) ms'`, o.file, o.name, cell, o.key)
			}
			return 0, fmt.Errorf("%s: %s %.40q %w", o.file, o.name, cell, parseErr)
		}
	}
	switch {
	case err != nil:
		return 0, err
	case len(values) == 0 && o.key != "" && o.key != o.name:
		return 0, fmt.Errorf("%s has no value for %s, whose key is %.80q", o.file, o.name, o.key)
	case len(values) == 0:
		return 0, fmt.Errorf("%s has no value for %s", o.file, o.name)
	case len(values) > 1 && o.take == "":
		return 0, fmt.Errorf("%s has %d values for %s; say which with take: %s", o.file, len(values), o.name, takeNames)
	}
	return takes[cmp.Or(o.take, "first")](values), nil
}

func (o *output) find(text []byte) (cells []string, err error) {
	if o.column != "" {
		err = table.Each(o.file, text, []string{o.column}, func(row *table.Row) error {
			cells = append(cells, row.Text(o.column))
			return nil
		})
		return cells, err
	}
	if o.key != "" && json.Valid(text) {
		value, err := document.Lookup(text, o.key)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.file, err)
		}
		return []string{value}, nil
	}
	pattern := o.pattern
	if pattern == nil {
		pattern = regexp.MustCompile(`(?m)^[ \t]*` + regexp.QuoteMeta(o.key) + `[ \t]*[:=][ \t]*([^#\n]*)`)
	}
	for _, match := range pattern.FindAllSubmatch(text, -1) {
		cells = append(cells, string(match[1]))
	}
	return cells, nil
}
