package gen

import (
	"fmt"
	"math"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// A dataset of workflows or shops has an array for each part, with the instances' rows one after another, and the
// array sizes, which counts each instance's rows in each part.
const sizesKey = "sizes"

// part converts one part of an instance to and from rows of numbers.
type part[T Workflow | Shop] struct {
	key     string
	columns int
	values  func(instance *T) []float64
	addRow  func(instance *T, row []float64) error
}

func decodeParts[T Workflow | Shop](archive *npz.Archive, parts []part[T], check func(*T) error) ([]*T, error) {
	sizes, err := readRows(archive, sizesKey, len(parts))
	if err != nil {
		return nil, err
	}
	all := make([]*T, len(sizes)/len(parts))
	if len(all) > MaxInstances {
		return nil, fmt.Errorf("array %q: %d instances are beyond the limit of %d", sizesKey, len(all), MaxInstances)
	}
	for i := range all {
		all[i] = new(T)
	}
	for p, part := range parts {
		size := func(instance int) float64 { return sizes[instance*len(parts)+p] }
		if err := part.decode(archive, all, size); err != nil {
			return nil, err
		}
	}
	for i, instance := range all {
		if err := check(instance); err != nil {
			return nil, fmt.Errorf("instance %d: %w", i, err)
		}
	}
	return all, nil
}

func (p part[T]) decode(archive *npz.Archive, all []*T, size func(instance int) float64) error {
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
	for i, instance := range all {
		for range int(size(i)) {
			if err := p.addRow(instance, values[:p.columns]); err != nil {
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

// rowCounts has the rows in each part: of every instance, and of all together.
type rowCounts struct {
	instances [][]int32
	totals    []int
}

func countRows[T Workflow | Shop](parts []part[T], count int, instance func(index int) (*T, error)) (rowCounts, error) {
	counts := rowCounts{totals: make([]int, len(parts))}
	for i := range count {
		one, err := instance(i)
		if err != nil {
			return counts, err
		}
		own := make([]int32, len(parts))
		for p, part := range parts {
			rows := len(part.values(one)) / part.columns
			own[p] = int32(rows)
			counts.totals[p] += rows
			if counts.totals[p]*part.columns > maxValues {
				return counts, fault.Inputf("array %q: %d such instances pass the limit of %d values; the first %d fit",
					part.key, count, maxValues, i)
			}
		}
		counts.instances = append(counts.instances, own)
	}
	return counts, nil
}

// writeParts writes the first of the parts that were counted, or all of them, and closes the archive.
func writeParts[T Workflow | Shop](archive *npz.Writer, parts []part[T], counts rowCounts,
	instance func(index int) (*T, error)) error {
	var sizes []int32
	for _, own := range counts.instances {
		sizes = append(sizes, own[:len(parts)]...)
	}
	count := len(counts.instances)
	npz.Write(archive, sizesKey, []int{count, len(parts)}, sizes)
	for p, part := range parts {
		putPart := func(one *T, put func([]float64) error) error { return put(part.values(one)) }
		writeEach(archive, part.key, []int{counts.totals[p], part.columns}, count, instance, putPart)
	}
	return archive.Close()
}

// indexed returns the item that a row begins with, or a new one beside an error.
func indexed[T Task | Device | ShopJob](items []T, index float64) (*T, error) {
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
