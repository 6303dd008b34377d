package gen

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// A workflow dataset has an array for each part, with the instances' rows one after another, and the array sizes,
// which counts each instance's rows in each part.
const sizesKey = "sizes"

// plainParts is how many parts version 1 has. The later ones are left out if no instance has a row in them.
const plainParts = 4

// workflowPart converts one part of a workflow to and from rows of numbers.
type workflowPart struct {
	key     string
	columns int
	values  func(w *Workflow) []float64
	addRow  func(w *Workflow, row []float64) error
}

var workflowParts = [...]workflowPart{
	{"work", 1, func(w *Workflow) (values []float64) {
		for _, t := range w.Tasks {
			values = append(values, t.Work)
		}
		return values
	}, func(w *Workflow, row []float64) error {
		w.Tasks = append(w.Tasks, Task{ID: strconv.Itoa(len(w.Tasks)), Work: row[0]})
		return nil
	}},
	{"edges", 3, func(w *Workflow) (values []float64) {
		for _, d := range w.Dependencies {
			values = append(values, float64(d.Parent), float64(d.Child), d.Bytes)
		}
		return values
	}, func(w *Workflow, row []float64) error {
		parent, child := wholeOrNegative(row[0]), wholeOrNegative(row[1])
		w.Dependencies = append(w.Dependencies, Dependency{Parent: parent, Child: child, Bytes: row[2]})
		return nil
	}},
	{"devices", 4, func(w *Workflow) (values []float64) {
		for _, d := range w.Devices {
			values = append(values, d.Speed, d.Price, d.Bandwidth, d.Latency)
		}
		return values
	}, func(w *Workflow, row []float64) error {
		d := Device{Name: strconv.Itoa(len(w.Devices)), Speed: row[0], Price: row[1], Bandwidth: row[2], Latency: row[3]}
		w.Devices = append(w.Devices, d)
		return nil
	}},
	{"durations", 1, func(w *Workflow) []float64 { return w.Durations }, func(w *Workflow, row []float64) error {
		w.Durations = append(w.Durations, row[0])
		return nil
	}},
	{"requests", 3, func(w *Workflow) (values []float64) {
		for i, t := range w.Tasks {
			if t.Cores != 0 || t.Memory != 0 {
				values = append(values, float64(i), t.Cores, t.Memory)
			}
		}
		return values
	}, func(w *Workflow, row []float64) error {
		t, err := indexed(w.Tasks, row[0])
		t.Cores, t.Memory = row[1], row[2]
		return err
	}},
	{"machines", 8, func(w *Workflow) (values []float64) {
		for i, d := range w.Devices {
			if row := [...]float64{d.Cores, d.Memory, d.Boot, d.Minimum, d.Increment, d.Power, d.Idle}; row != [len(row)]float64{} {
				values = append(append(values, float64(i)), row[:]...)
			}
		}
		return values
	}, func(w *Workflow, row []float64) error {
		d, err := indexed(w.Devices, row[0])
		d.Cores, d.Memory, d.Boot, d.Minimum, d.Increment = row[1], row[2], row[3], row[4], row[5]
		d.Power, d.Idle = row[6], row[7]
		return err
	}},
	{"links", 4, func(w *Workflow) (values []float64) {
		for _, l := range w.Links {
			values = append(values, float64(l.From), float64(l.To), l.Bandwidth, l.Latency)
		}
		return values
	}, func(w *Workflow, row []float64) error {
		from, to := wholeOrNegative(row[0]), wholeOrNegative(row[1])
		w.Links = append(w.Links, Link{From: from, To: to, Bandwidth: row[2], Latency: row[3]})
		return nil
	}},
}

// indexed returns the item that a row begins with, or a new one beside an error.
func indexed[T Task | Device](items []T, index float64) (*T, error) {
	if i := int(wholeOrNegative(index)); i >= 0 && i < len(items) {
		return &items[i], nil
	}
	return new(T), fmt.Errorf("a row begins with the index %v; it must be a whole number from 0 to %d", index, len(items)-1)
}

func wholeOrNegative(v float64) int32 {
	if v != math.Trunc(v) || v < 0 || v > math.MaxInt32 {
		return -1
	}
	return int32(v)
}

// ReadWorkflows reads a dataset that [WriteWorkflows] wrote. Tasks and devices are named by their indices.
func ReadWorkflows(path string) ([]*Workflow, error) {
	return readDataset(path, workflowKind, decodeWorkflows)
}

func decodeWorkflows(archive *npz.Archive) ([]*Workflow, error) {
	parts := workflowParts[:plainParts]
	if b, err := openBatch(archive, sizesKey, -1); err == nil && b.columns > plainParts {
		parts = workflowParts[:]
	}
	sizes, err := readRows(archive, sizesKey, len(parts))
	if err != nil {
		return nil, err
	}
	all := make([]*Workflow, len(sizes)/len(parts))
	if len(all) > MaxInstances {
		return nil, fmt.Errorf("array %q: %d instances are beyond the limit of %d", sizesKey, len(all), MaxInstances)
	}
	for i := range all {
		all[i] = new(Workflow)
	}
	for p, part := range parts {
		size := func(instance int) float64 { return sizes[instance*len(parts)+p] }
		if err := part.decode(archive, all, size); err != nil {
			return nil, err
		}
	}
	for i, w := range all {
		if err := w.Check(); err != nil {
			return nil, fmt.Errorf("instance %d: %w", i, err)
		}
	}
	return all, nil
}

func (p workflowPart) decode(archive *npz.Archive, all []*Workflow, size func(instance int) float64) error {
	rows := 0
	for i := range all {
		if wholeOrNegative(size(i)) < 0 {
			return fmt.Errorf("array %q: instance %d has %v rows of %q; it must be a whole number", sizesKey, i, size(i), p.key)
		}
		rows += int(size(i))
	}
	if rows == 0 {
		return nil
	}
	values, err := readRows(archive, p.key, p.columns)
	if err != nil {
		return err
	}
	if len(values) != rows*p.columns {
		return fmt.Errorf("array %q: it has %d rows, but %q adds up to %d", p.key, len(values)/p.columns, sizesKey, rows)
	}
	for i, w := range all {
		for range int(size(i)) {
			if err := p.addRow(w, values[:p.columns]); err != nil {
				return fmt.Errorf("array %q: instance %d: %w", p.key, i, err)
			}
			values = values[p.columns:]
		}
	}
	return nil
}

func readRows(archive *npz.Archive, key string, columns int) ([]float64, error) {
	b, err := openBatch(archive, key, -1)
	switch {
	case err != nil:
		return nil, err
	case b.count != 1 || b.columns != columns:
		return nil, b.errorf("shape %v should be (rows, %d)", b.Shape, columns)
	case b.rows > maxValues/columns:
		return nil, b.errorf("shape %v is beyond the limit of %d values", b.Shape, maxValues)
	}
	values := make([]float64, b.rows*columns)
	return values, b.nonZero(func(_, row, column int, value float64) error {
		values[row*columns+column] = value
		return nil
	})
}

// WriteWorkflows writes count instances as a dataset, without their names and groups. It asks for each one several times.
func WriteWorkflows(w io.Writer, count int, instance func(index int) (*Workflow, error)) error {
	var sizes []int32
	var rows [len(workflowParts)]int
	for i := range count {
		workflow, err := instance(i)
		if err != nil {
			return err
		}
		for p, part := range workflowParts {
			size := len(part.values(workflow)) / part.columns
			if sizes, rows[p] = append(sizes, int32(size)), rows[p]+size; rows[p]*part.columns > maxValues {
				return fault.Inputf("array %q: %d such instances pass the limit of %d values; the first %d fit", part.key, count, maxValues, i)
			}
		}
	}
	version, parts := extendedVersion, workflowParts[:]
	if slices.Max(rows[plainParts:]) == 0 {
		all := sizes
		version, parts, sizes = datasetVersion, parts[:plainParts], nil
		for own := range slices.Chunk(all, len(workflowParts)) {
			sizes = append(sizes, own[:plainParts]...)
		}
	}
	archive := newDatasetOf(version, w)
	npz.Write(archive, sizesKey, []int{count, len(parts)}, sizes)
	for p, part := range parts {
		putPart := func(workflow *Workflow, put func([]float64) error) error { return put(part.values(workflow)) }
		writeEach(archive, part.key, []int{rows[p], part.columns}, count, instance, putPart)
	}
	return archive.Close()
}
