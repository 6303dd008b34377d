package grid

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/table"
)

// Report is what a folder holds of a grid.
type Report struct {
	Version int      `json:"format_version"`
	Axes    []Axis   `json:"axes"`
	Workers string   `json:"workers,omitempty"` // the axis of the speed-ups
	Metrics []Metric `json:"metrics"`
	Repeats int      `json:"repeats"`
	Rows    []Row    `json:"cells"`
	// Warnings name the finished repeats whose output lacks a metric that was added later.
	Warnings []string `json:"warnings,omitempty"`
}

// Row is one cell's results.
type Row struct {
	Cell     Cell               `json:"-"`
	Values   map[string]string  `json:"axes"`
	Folder   string             `json:"folder"`
	Done     int                `json:"done"`
	Failed   int                `json:"failed"`
	Missing  int                `json:"missing"`
	Metrics  map[string]Summary `json:"metrics"`
	Failures []Failure          `json:"failures,omitempty"`
}

// Summary is a metric over the repeats that are done. A figure that they do not define is nil.
type Summary struct {
	Count      int       `json:"count"`
	Mean       *float64  `json:"mean"`
	SD         *float64  `json:"sd"` // of the sample
	Speedup    *float64  `json:"speedup,omitempty"`
	Efficiency *float64  `json:"efficiency,omitempty"`
	Values     []float64 `json:"values"`
}

// Failure is the last try at a repeat that is not done.
type Failure struct {
	Repeat int    `json:"repeat"`
	Reason string `json:"reason"`
	Log    string `json:"log"` // from the grid's folder
}

// Report reads the records in a folder.
func (s *Spec) Report(dir string) (*Report, error) {
	r := &Report{Version: formatVersion, Axes: s.Axes, Metrics: s.Metrics, Repeats: s.Repeats}
	for _, cell := range s.Cells {
		row, err := r.readRow(dir, cell)
		if err != nil {
			return nil, err
		}
		r.Rows = append(r.Rows, row)
	}
	if s.Workers >= 0 {
		r.Workers = s.Axes[s.Workers].Name
		r.addSpeedups(s.Workers)
	}
	return r, nil
}

func (r *Report) readRow(dir string, cell Cell) (Row, error) {
	row := Row{Cell: cell, Values: map[string]string{}, Folder: "cells/" + cell.Folder, Metrics: map[string]Summary{}}
	for i, name := range cell.Names {
		row.Values[name] = cell.Values[i]
	}
	var done []*Record
	for repeat := 1; repeat <= r.Repeats; repeat++ {
		record, err := lookUp(dir, cell, repeat)
		switch {
		case err != nil:
			return row, err
		case record == nil:
			row.Missing++
		case record.Failure != "":
			log := row.Folder + "/" + filepath.Base(record.dir) + "/" + logFile
			row.Failures = append(row.Failures, Failure{repeat, record.Failure, log})
		default:
			done = append(done, record)
		}
	}
	row.Done = len(done)
	row.Failed = len(row.Failures)
	for _, m := range r.Metrics {
		row.Metrics[m.Name] = r.summarise(m, done)
	}
	return row, nil
}

func (r *Report) summarise(m Metric, done []*Record) Summary {
	s := Summary{Values: []float64{}}
	for _, record := range done {
		v, recorded := record.Metrics[m.source()]
		if !recorded {
			var err error
			v, err = m.measure(record.dir)
			if err != nil {
				r.Warnings = append(r.Warnings, fmt.Sprintf("%s: %v", record.dir, err))
				continue
			}
		}
		s.Values = append(s.Values, v)
	}
	s.Count = len(s.Values)
	if s.Count > 0 {
		s.Mean = new(stat.Mean(s.Values, nil))
	}
	if s.Count > 1 {
		s.SD = new(stat.StdDev(s.Values, nil))
	}
	return s
}

// lines groups the rows that differ only on one axis. Numbers rise along each line, and words keep their order.
func (r *Report) lines(axis int) (lines [][]Row) {
	index := map[string]int{}
	for _, row := range r.Rows {
		label := row.Cell.labelWithout(axis)
		if _, found := index[label]; !found {
			index[label] = len(lines)
			lines = append(lines, nil)
		}
		lines[index[label]] = append(lines[index[label]], row)
	}
	numbers := r.Axes[axis].numbers()
	number := func(row Row) float64 { return numbers[row.Cell.Values[axis]] }
	for _, line := range lines {
		slices.SortStableFunc(line, func(a, b Row) int { return cmp.Compare(number(a), number(b)) })
	}
	return lines
}

// addSpeedups compares each cell with the one that has the fewest workers and is otherwise the same.
func (r *Report) addSpeedups(axis int) {
	workers := r.Axes[axis].numbers()
	for _, line := range r.lines(axis) {
		for _, row := range line {
			for _, m := range r.Metrics {
				base, own := line[0].Metrics[m.Name], row.Metrics[m.Name]
				if m.Kind == kindOther || base.Count == 0 || own.Count == 0 || min(*base.Mean, *own.Mean) < 1/maxMagnitude {
					continue
				}
				speedup := *base.Mean / *own.Mean
				if m.Kind == kindRate {
					speedup = *own.Mean / *base.Mean
				}
				own.Speedup = &speedup
				own.Efficiency = new(speedup * workers[line[0].Cell.Values[axis]] / workers[row.Cell.Values[axis]])
				row.Metrics[m.Name] = own
			}
		}
	}
}

// Scales reports whether a metric has speed-ups.
func (r *Report) Scales(m Metric) bool { return r.Workers != "" && m.Kind != kindOther }

// Write stores report.json and report.csv in a folder.
func (r *Report) Write(dir string) error {
	if err := atomicfile.WriteJSON(filepath.Join(dir, "report.json"), r); err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(dir, "report.csv"), table.Encode(r.table()))
}

func (r *Report) table() [][]string {
	number := func(v *float64) string {
		if v == nil {
			return ""
		}
		return strconv.FormatFloat(*v, 'g', 10, 64)
	}
	rows := [][]string{slices.Concat(r.Rows[0].Cell.Names, ownColumns)}
	for _, row := range r.Rows {
		var cells []string
		for _, v := range row.Cell.Values {
			cells = append(cells, table.AsText(v))
		}
		rows = append(rows, append(cells, strconv.Itoa(row.Done), strconv.Itoa(row.Failed), strconv.Itoa(row.Missing), row.Folder))
	}
	for _, m := range r.Metrics {
		titles := []string{m.Name + "_mean", m.Name + "_sd", m.Name + "_count", m.Name + "_speedup", m.Name + "_efficiency"}
		if !r.Scales(m) {
			titles = titles[:3]
		}
		rows[0] = append(rows[0], titles...)
		for i, row := range r.Rows {
			s := row.Metrics[m.Name]
			cells := []string{number(s.Mean), number(s.SD), strconv.Itoa(s.Count), number(s.Speedup), number(s.Efficiency)}
			rows[i+1] = append(rows[i+1], cells[:len(titles)]...)
		}
	}
	return rows
}
