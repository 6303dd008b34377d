package table

import (
	"fmt"
	"math"
	"strings"
)

// Row is one line of data. Its getters remember the first cell that they could not read, for Each to report.
type Row struct {
	// Line is the row's line number, counted from 1.
	Line int

	columns map[string]int
	cells   []string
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

// Float returns a cell's number, as [ParseFloat] reads it.
func (r *Row) Float(column string) float64 {
	v, err := ParseFloat(r.Text(column))
	if err != nil {
		r.fail(column, err.Error())
	}
	return v
}

// Int returns a cell's whole number.
func (r *Row) Int(column string) int {
	v := r.Float(column)
	if v != math.Trunc(v) || math.Abs(v) > 1<<53 {
		r.fail(column, "is not a whole number")
		return 0
	}
	return int(v)
}

func (r *Row) fail(column, why string) {
	if r.err == nil {
		r.err = fmt.Errorf("column %s: %.40q %s", column, r.Text(column), why)
	}
}
