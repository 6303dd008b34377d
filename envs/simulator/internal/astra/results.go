package astra

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/textfile"
)

// RunName is what every run is to be called, with --run-name.
const RunName = "sample_all_reduce"

const maxResultBytes = 256 << 20

// Outputs are a run's results by name. Times are in microseconds.
type Outputs map[string]float64

// sheet is a result file without its rows of commas alone.
type sheet struct {
	header []string
	rows   [][]string
}

// ReadOutputs reads the five result files in a folder:
//
//   - backend_end_to_end.csv gives its columns, such as CommsTime and Cost, without the dimensions that are not there;
//   - backend_dim_info.csv gives AverageChunkLatency_Dim0 and so on;
//   - EndToEnd.csv gives each column's sum over the layers, such as fwd_compute;
//   - detailed.csv gives each column's mean over the layers, such as queuing_delay_phase_0;
//   - the utilisation file gives each dimension's mean, such as dim1_util.
//
// The last three are absent under "seprate-log: 0".
func ReadOutputs(dir string) (Outputs, error) {
	outputs := Outputs{}
	for _, file := range []struct {
		name     string
		optional bool
		add      func(sheet) error
	}{
		{"backend_end_to_end.csv", false, outputs.addTotals},
		{"backend_dim_info.csv", false, outputs.addDimensions},
		{"EndToEnd.csv", true, func(s sheet) error { return outputs.addColumns(s, 2, false) }},
		{"detailed.csv", true, func(s sheet) error { return outputs.addColumns(s, 2, true) }},
		{RunName + "_dimension_utilization.csv", true, func(s sheet) error { return outputs.addColumns(s, 1, true) }},
	} {
		s, err := readSheet(filepath.Join(dir, file.name))
		if errors.Is(err, fs.ErrNotExist) {
			if file.optional {
				continue
			}
			err = errors.New("it was not written")
		} else if err == nil {
			err = file.add(s)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.name, err)
		}
	}
	return outputs, nil
}

func readSheet(path string) (s sheet, err error) {
	text, err := textfile.Read(path, maxResultBytes)
	if err != nil {
		return s, err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	rows, err := reader.ReadAll()
	for i, row := range rows {
		if i == 0 {
			s.header = row
		} else if strings.TrimSpace(strings.Join(row, "")) != "" {
			s.rows = append(s.rows, row)
		}
	}
	return s, err
}

// single checks that the rows are one run's. Two runs in one folder would fuse their cells.
func (s sheet) single() error {
	if len(s.rows) == 0 {
		return errors.New("it has no values, so the workload never finished")
	}
	for _, row := range s.rows {
		if row[0] != RunName {
			return fmt.Errorf("it has a row of the run %.60q, and not of %s alone", row[0], RunName)
		}
	}
	return nil
}

func (o Outputs) addTotals(s sheet) error {
	if err := s.single(); err != nil {
		return err
	}
	if len(s.rows) > 1 {
		return fmt.Errorf("it has %d rows of values, where one run writes one", len(s.rows))
	}
	err := o.addColumns(s, 1, false)
	for name, v := range o {
		if v == -1 {
			delete(o, name)
		}
	}
	return err
}

func (o Outputs) addDimensions(s sheet) error {
	for _, row := range s.rows {
		if len(row) < 3 {
			return fmt.Errorf("the row %.60q is too short", strings.Join(row, ","))
		}
		if err := o.addColumns(sheet{[]string{"AverageChunkLatency_Dim" + row[1]}, [][]string{row[2:3]}}, 0, false); err != nil {
			return err
		}
	}
	return s.single()
}

// addColumns adds the sum or the mean of each named column from the first on. It skips empty cells, and those in
// which the simulator has divided by zero.
func (o Outputs) addColumns(s sheet, first int, mean bool) error {
	for column := first; column < len(s.header); column++ {
		name := strings.Join(strings.Fields(s.header[column]), "_")
		var sum, count float64
		for _, row := range s.rows {
			if name == "" || column >= len(row) || row[column] == "" || strings.HasSuffix(row[column], "nan") {
				continue
			}
			v, err := strconv.ParseFloat(strings.TrimSpace(row[column]), 64)
			if err != nil {
				return fmt.Errorf("%s is %.40q, which is no number", name, row[column])
			}
			sum += v
			count++
		}
		if count > 0 && !math.IsInf(sum, 0) && !math.IsNaN(sum) {
			o[name] = sum
			if mean || name == "workload_finished_at" { // every layer repeats that one
				o[name] /= count
			}
		}
	}
	return nil
}
