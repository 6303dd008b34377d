package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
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

var (
	// thousandsOrDecimal matches a number that reads as 1234 in one country and 1.234 in another.
	thousandsOrDecimal = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	decimalComma       = regexp.MustCompile(`^[-+]?\d*,\d+([eE][-+]?\d+)?$`)
)

// ParseFloat returns a finite number. A decimal comma is understood unless it could be a thousands separator.
// An error's text is a predicate, to follow the quoted value.
func ParseFloat(text string) (float64, error) {
	text = strings.ReplaceAll(text, "−", "-")
	if strings.Contains(text, ",") {
		if thousandsOrDecimal.MatchString(text) {
			return 0, errors.New("is ambiguous: write it with a decimal point and no thousands separator")
		}
		if decimalComma.MatchString(text) {
			text = strings.Replace(text, ",", ".", 1)
		}
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, errors.New("is not a plain number such as 1234.5")
	}
	return v, nil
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
