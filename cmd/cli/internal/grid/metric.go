package grid

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const (
	wallMetric   = "wall_seconds" // every grid has it
	maxJSONBytes = 32 << 20
	maxLineBytes = 1 << 20
	maxMagnitude = 1e100 // so that sums of squares stay finite
)

// Kind says how a metric gives a speed-up.
type Kind string

// A time falls with more workers, and a rate rises.
const (
	kindTime  Kind = "time"
	kindRate  Kind = "rate"
	kindOther Kind = "other"
)

// Metric is a number that each repeat yields. With neither JSON nor Pattern, it is the command's wall time.
type Metric struct {
	Name    string `json:"name"`
	JSON    string `json:"json,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	Kind    Kind   `json:"kind"`
}

var (
	metricSchema = document.Schema{Keys: [][]string{{"json"}, {"pattern", "regex"}, {"kind"}}}
	rateName     = regexp.MustCompile(`(?i)per[_-]sec|throughput`)
	timeName     = regexp.MustCompile(`(?i)seconds|time|latency`)
)

func (s *Spec) parseMetrics(node *document.Node) error {
	named, err := fields(node, "metrics", "{seconds: {json: seconds_per_update}}")
	if len(named) > maxMetrics {
		return fmt.Errorf("line %d: metrics passes the limit of %d", node.Line, maxMetrics)
	}
	taken := []string{wallMetric}
	for _, field := range named {
		if err := checkName(field, "a metric", taken); err != nil {
			return err
		}
		m, err := parseMetric(field)
		if err != nil {
			return err
		}
		s.Metrics = append(s.Metrics, m)
		taken = append(taken, m.Name)
	}
	s.Metrics = append(s.Metrics, Metric{Name: wallMetric, Kind: kindTime})
	return err
}

func parseMetric(field document.Field) (Metric, error) {
	m := Metric{Name: field.Key, Kind: kindOther}
	if field.Value.Kind == document.Map {
		record, err := metricSchema.Record(field.Value)
		if err != nil {
			return m, err
		}
		m.JSON = record.Value("json").Text
		m.Pattern = record.Value("pattern").Exact
		kind := Kind(strings.ToLower(record.Value("kind").Text))
		switch {
		case kind != "":
			m.Kind = kind
		case rateName.MatchString(m.Name):
			m.Kind = kindRate
		case timeName.MatchString(m.Name):
			m.Kind = kindTime
		}
	}
	var err error
	switch {
	case (m.JSON == "") == (m.Pattern == ""):
		err = errors.New(`give either json or pattern, as in {json: seconds_per_update} or {pattern: 'took (\S+) s'}`)
	case !slices.Contains([]Kind{kindTime, kindRate, kindOther}, m.Kind):
		err = errors.New("its kind must be time, rate or other")
	case m.Pattern != "":
		_, err = table.NumberPattern(m.Pattern)
	}
	if err != nil {
		return m, fmt.Errorf("line %d: the metric %s: %w", field.Line, m.Name, err)
	}
	return m, nil
}

// source identifies the metric in a record, so that a renamed one keeps its values and a redefined one does not.
func (m Metric) source() string {
	switch {
	case m.JSON != "":
		return "json " + m.JSON
	case m.Pattern != "":
		return "pattern " + m.Pattern
	}
	return wallMetric
}

// measure finds the metric in the output that a repeat's folder holds.
func (m Metric) measure(dir string) (float64, error) {
	find := m.fromPattern
	if m.JSON != "" {
		find = m.fromJSON
	}
	text, err := find(dir)
	if err != nil {
		return 0, fmt.Errorf("the metric %s: %w", m.Name, err)
	}
	v, err := quantity.Float(text)
	if err != nil || math.Abs(v) > maxMagnitude {
		return 0, fmt.Errorf("the metric %s is %.40q, and not a finite number such as 1.5 or 2e-3", m.Name, text)
	}
	return v, nil
}

// fromJSON reads the whole output as JSON, or else the last of its lines that is an object.
func (m Metric) fromJSON(dir string) (string, error) {
	output, err := textfile.Read(filepath.Join(dir, stdoutFile), maxJSONBytes)
	if err != nil {
		return "", err
	}
	if !json.Valid(output) {
		var last []byte
		for line := range bytes.Lines(output) {
			if bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) && json.Valid(line) {
				last = line
			}
		}
		output = last
		if last == nil {
			return "", errors.New("the command printed no JSON; ppotrain's commands need --json")
		}
	}
	return document.Lookup(output, m.JSON)
}

// fromPattern returns the last match on stdout, or else on stderr.
func (m Metric) fromPattern(dir string) (string, error) {
	pattern, err := table.NumberPattern(m.Pattern)
	if err != nil {
		return "", err
	}
	for _, name := range []string{stdoutFile, stderrFile} {
		if text, found, err := lastMatch(filepath.Join(dir, name), pattern); found || err != nil {
			return text, err
		}
	}
	return "", fmt.Errorf("no line of the output matches %s", m.Pattern)
}

// lastMatch passes over lines that are too long, so that half a number is never taken for a whole one.
func lastMatch(path string, pattern *regexp.Regexp) (text string, found bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", false, err
	}
	defer file.Close()
	for lines, cut := bufio.NewReaderSize(file, maxLineBytes), false; ; {
		line, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return text, found, nil
		} else if err != nil {
			return "", false, err
		}
		if matches := pattern.FindAllSubmatch(line, -1); matches != nil && !cut && !more {
			text = string(matches[len(matches)-1][1])
			found = true
		}
		cut = more
	}
}
