package table

import (
	"fmt"
	"strings"

	"github.com/ppotrain/ppotrain/internal/quantity"
)

// Row is one line of data. Its getters remember the first cell that they could not read, for Each to report.
type Row struct {
	// Line is the row's line number, counted from 1.
	Line int

	columns map[string]int
	cells   []string
	marks   *quantity.Marks // nil for a file that a program wrote
	err     error
}

// Cells returns the row as it was written. It may be shorter than the header.
func (r *Row) Cells() []string { return r.cells }

// Text returns a cell without the spaces around it, or "" if there is no such column.
func (r *Row) Text(column string) string {
	i, found := r.columns[column]
	if !found {
		i, found = r.columns[Key(column)]
	}
	if !found || i >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[i])
}

// Has reports whether a cell holds a value.
func (r *Row) Has(column string) bool { return r.Text(column) != "" && !IsGap(r.Text(column)) }

// Float returns a cell's number, as [quantity.Float] reads it.
func (r *Row) Float(column string) float64 { return Cell(r, column, quantity.Float) }

// Seconds returns a cell's length of time, as [quantity.Seconds] reads it.
func (r *Row) Seconds(column string) float64 { return Cell(r, column, quantity.Seconds) }

// Int returns a cell's whole number.
func (r *Row) Int(column string) int {
	v := r.Float(column)
	if !quantity.IsWhole(v) {
		_, err := quantity.Whole[int](r.Text(column))
		r.fail(column, err)
		return 0
	}
	return int(v)
}

// Cell returns a cell as one of package quantity's functions reads it.
func Cell[T float64 | quantity.Moment](r *Row, column string, read func(string) (T, error)) T {
	text := r.Text(column)
	if r.marks != nil {
		r.marks.Note(r.Line, column, text)
	}
	v, err := read(text)
	r.fail(column, err)
	return v
}

func (r *Row) fail(column string, why error) {
	if r.err == nil && why != nil {
		r.err = fmt.Errorf("column %s: %.40q %w", column, r.Text(column), why)
	}
}
