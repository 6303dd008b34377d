package traces

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

// recording is the content of one application's folder.
type recording struct {
	name        string
	batches     []int
	validations [][]Epoch
	throughput  *throughput
}

// Times and progress stay within these, so that no rate or total can overflow.
const minSeconds, maxQuantity = 1e-9, 1e12

var placementColumns = []string{"placement", "local_bsz", "step_time", "sync_time"}
var scalabilityColumns = []string{"num_nodes", "num_replicas", "local_bsz", "step_time", "sync_time"}
var validationColumns = []string{"progress", "iteration", "metric", "grad_sqr", "grad_var"}

var validationName = regexp.MustCompile(`(?i)^validation[-_ ]?(.*)\.csv$`)

func (r *reader) read(rec *recording, dir string) error {
	folder, err := list(dir)
	if err != nil {
		return err
	}
	placements, err := readRows(r, rec, folder.path("placements.csv"), placementColumns, readPlacement)
	if err != nil {
		return err
	}
	var scalability []measurement
	if folder.has("scalability.csv") || !strings.EqualFold(rec.name, inferenceFolder) {
		scalability, err = readRows(r, rec, folder.path("scalability.csv"), scalabilityColumns, readScalability)
		if err != nil && !errors.Is(err, errNoRows) {
			return err
		}
	}
	rec.throughput = newThroughput(placements, scalability)

	for _, name := range folder.files {
		if match := validationName.FindStringSubmatch(name); match != nil {
			if err := r.readValidation(rec, folder.path(name), match[1]); err != nil {
				return err
			}
		}
	}
	if len(rec.batches) == 0 {
		return fmt.Errorf("%s has no file validation-<batch>.csv", dir)
	}
	return nil
}

func (r *reader) readValidation(rec *recording, path, size string) error {
	batch, err := quantity.Whole[int](size)
	at, twice := slices.BinarySearch(rec.batches, batch)
	switch {
	case err != nil || batch < 1 || batch > maxCount:
		return fmt.Errorf("%s: the name must be validation-<batch>.csv, with a batch from 1 to %d", path, maxCount)
	case twice:
		return fmt.Errorf("%s: another file is also for the batch %d; keep one", path, batch)
	case len(rec.batches) == maxBatches:
		return fmt.Errorf("%s: an application may have at most %d validation files", path, maxBatches)
	}
	var before Epoch
	rows, err := readRows(r, rec, path, validationColumns, func(row *table.Row) (Epoch, error) {
		e := Epoch{row.Float("progress"), row.Float("iteration"), row.Float("metric"),
			row.Float("grad_sqr"), row.Float("grad_var")}
		switch {
		case e.Progress <= before.Progress || e.Iteration <= 0 || e.Iteration < before.Iteration ||
			max(e.Progress, e.Iteration) > maxQuantity:
			return e, fmt.Errorf("progress %v and iteration %v must each rise from one epoch to the next, from 0 to at most %g", e.Progress, e.Iteration, maxQuantity)
		case min(e.GradSqr, e.GradVar) < 0 || e.GradSqr+e.GradVar < 1e-100 || e.GradSqr+e.GradVar > 1e100:
			return e, fmt.Errorf("grad_sqr %v and grad_var %v must not be negative, and their sum must be from 1e-100 to 1e100", e.GradSqr, e.GradVar)
		}
		before = e
		return e, nil
	})
	rec.batches = slices.Insert(rec.batches, at, batch)
	rec.validations = slices.Insert(rec.validations, at, rows)
	return err
}

var errNoRows = errors.New("there is no row under the header")

func readRows[T measurement | Epoch](r *reader, rec *recording, path string, columns []string,
	parse func(*table.Row) (T, error)) (rows []T, err error) {
	text, err := r.text(path, rec.name+"/"+strings.ToLower(filepath.Base(path)))
	if err != nil {
		return nil, err
	}
	warnings, err := table.Input{Required: columns}.Each(path, text, func(row *table.Row) error {
		if len(rows) == maxRows {
			return fmt.Errorf("the file passes the limit of %d rows", maxRows)
		}
		parsed, err := parse(row)
		rows = append(rows, parsed)
		return err
	})
	r.warnings = append(r.warnings, warnings...)
	if err == nil && len(rows) == 0 {
		err = fmt.Errorf("%s: %w", path, errNoRows)
	}
	return rows, err
}

var placementDigits = regexp.MustCompile(`^0*[1-9]\d{0,63}(\.0*)?$`)

func readPlacement(row *table.Row) (measurement, error) {
	text := quantity.Label(strings.ReplaceAll(row.Text("placement"), " ", ""))
	if !placementDigits.MatchString(text) {
		return measurement{}, fmt.Errorf("column placement: %.40q is not one digit for each node, as in 44 for two nodes of four GPUs", text)
	}
	var p Placement
	for _, digit := range strings.Split(text, ".")[0] {
		p = append(p, int(digit-'0'))
	}
	return readMeasurement(row, p.rotation(), len(p.rotation()), p.GPUs())
}

func readScalability(row *table.Row) (measurement, error) {
	return readMeasurement(row, "", row.Int("num_nodes"), row.Int("num_replicas"))
}

func readMeasurement(row *table.Row, placement string, nodes, gpus int) (measurement, error) {
	size := shape{min(nodes, maxNodes), gpus, row.Int("local_bsz")}
	m := measurement{placement, size, Step{row.Seconds("step_time"), row.Seconds("sync_time")}}
	switch {
	case nodes < 1 || gpus < nodes || gpus > maxCount:
		return m, fmt.Errorf("%d GPUs on %d nodes: each node needs a GPU, and there may be at most %d", gpus, nodes, maxCount)
	case m.local < 1 || m.local > maxCount:
		return m, fmt.Errorf("local_bsz is %d; it must be from 1 to %d", m.local, maxCount)
	case m.Time < minSeconds || m.Time > maxQuantity:
		return m, fmt.Errorf("step_time is %v; it must be from %g to %g seconds", m.Time, minSeconds, maxQuantity)
	case m.Sync < 0 || m.Sync > m.Time:
		return m, fmt.Errorf("sync_time is %v; it is a part of step_time, so it must be from 0 to %v", m.Sync, m.Time)
	}
	return m, nil
}
