// Package table reads CSV files as people and spreadsheets save them: in UTF-8 or UTF-16, with or without a byte
// order mark, with any line ending, with commas, semicolons, tabs or bars, and with titles, comments and blank
// rows around a header whose columns come in any order and letter case.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 50

// Row is one line of data. Its getters remember the first cell that they could not read, for Each to report.
type Row struct {
	// Line is the row's line number, counted from 1.
	Line int

	columns map[string]int
	cells   []string
	err     error
}

// Each calls visit for each row under the header that has the required columns. Errors name the file and line.
func Each(name string, text []byte, required []string, visit func(*Row) error) error {
	reader, header, skipped, err := findHeader(text, required)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	row := Row{columns: map[string]int{}}
	for i, cell := range header {
		if _, twice := row.columns[key(cell)]; twice && key(cell) != "" {
			return fmt.Errorf("%s: line %d: there are two columns named %q", name, skipped+1, cell)
		}
		row.columns[key(cell)] = i
	}
	for {
		row.cells, err = reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if cause := new(csv.ParseError); errors.As(err, &cause) {
			return fmt.Errorf("%s: line %d: %w", name, skipped+cause.StartLine, cause.Err)
		}
		if blank(row.cells) || strings.HasPrefix(row.cells[0], "#") || slices.Equal(row.cells, header) {
			continue
		}
		row.Line, _ = reader.FieldPos(0)
		row.Line += skipped
		if len(row.cells) > len(header) && !blank(row.cells[len(header):]) {
			err = fmt.Errorf("found %d cells under a header of %d; quote any cell that holds %q", len(row.cells), len(header), reader.Comma)
		} else if err = visit(&row); row.err != nil {
			err = row.err
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", name, row.Line, err)
		}
	}
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// key is a column's name without letter case, spaces and punctuation.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// findHeader returns a reader that has just read the header, and the number of lines before it.
func findHeader(text []byte, required []string) (reader *csv.Reader, header []string, skipped int, err error) {
	fewest := required
	for ; skipped < maxTitleLines && len(text) > 0; skipped++ {
		for _, separator := range ",;\t|" {
			reader = csv.NewReader(bytes.NewReader(text))
			reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
			header, _ = reader.Read()
			missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool {
				return slices.ContainsFunc(header, func(cell string) bool { return key(cell) == key(name) })
			})
			if len(missing) == 0 {
				return reader, header, skipped, nil
			}
			if len(missing) < len(fewest) {
				fewest = missing
			}
		}
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return nil, nil, 0, fmt.Errorf("found no header with the columns %s; it lacks %s", strings.Join(required, ", "), strings.Join(fewest, ", "))
}

// Text returns a cell without the spaces around it, or "" if there is no such column.
func (r *Row) Text(column string) string {
	i, found := r.columns[column]
	if !found {
		i, found = r.columns[key(column)]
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

// Float returns a cell's finite number. A decimal comma is understood unless it could be a thousands separator.
func (r *Row) Float(column string) float64 {
	text := strings.ReplaceAll(r.Text(column), "−", "-")
	if strings.Contains(text, ",") {
		if thousandsOrDecimal.MatchString(text) {
			r.fail(column, "is ambiguous: write it with a decimal point and no thousands separator")
			return 0
		}
		if decimalComma.MatchString(text) {
			text = strings.Replace(text, ",", ".", 1)
		}
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		r.fail(column, "is not a plain number such as 1234.5")
		return 0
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
