// Package table reads CSV as people and spreadsheets save it: with commas, semicolons, tabs or bars, and with titles,
// comments and blank rows around a header whose columns come in any order and letter case. It also writes plain CSV.
package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxTitleLines is how far down the header may be.
	maxTitleLines  = 50
	maxHeaderBytes = 256 << 10
)

// Table is a header and the text under it.
type Table struct {
	Header []string
	// Line is the header's line number, counted from 1.
	Line      int
	Separator rune
	// Spill, unless it is nil, matches the items of a list that the last column may hold without quotes.
	Spill *regexp.Regexp

	text []byte // from the header on
}

// Find returns the table under the first line that accept takes for a header, or nil. A line that begins with #
// is tried last, since it is more often a comment that mentions the columns.
func Find(text []byte, accept func(header []string) bool) *Table {
	for _, commented := range []bool{false, true} {
		for line, rest := 1, text; line <= maxTitleLines && len(rest) > 0; line++ {
			if rest[0] != '\n' && (rest[0] == '#') == commented {
				if t := tableAt(rest, line, accept); t != nil {
					return t
				}
			}
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
	}
	return nil
}

// tableAt tries each separator on the first line of some text, which has a number in its file.
func tableAt(text []byte, line int, accept func(header []string) bool) *Table {
	for _, separator := range ",;\t|" {
		header, _ := newReader(text[:min(len(text), maxHeaderBytes)], separator).Read()
		if accept(header) {
			return &Table{Header: header, Line: line, Separator: separator, text: text}
		}
	}
	return nil
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// Each calls visit for each row under the header that has the required columns. Errors name the file and line.
func Each(name string, text []byte, required []string, visit func(*Row) error) error {
	t, err := FindColumns(text, required)
	if err == nil {
		err = t.Each(visit)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// FindColumns returns the table whose header has the required columns, or an error that names those that are missing.
func FindColumns(text []byte, required []string) (*Table, error) {
	fewest := required
	t := Find(text, func(header []string) bool {
		missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool {
			return slices.ContainsFunc(header, func(cell string) bool { return Key(cell) == Key(name) })
		})
		if len(missing) < len(fewest) {
			fewest = missing
		}
		return len(missing) == 0
	})
	if t == nil {
		return nil, fmt.Errorf("found no header with the columns %s; it lacks %s",
			strings.Join(required, ", "), strings.Join(fewest, ", "))
	}
	return t, nil
}

// Each calls visit for each row of data. Errors name the line.
func (t *Table) Each(visit func(*Row) error) error {
	row := Row{columns: map[string]int{}}
	for i, cell := range t.Header {
		if _, twice := row.columns[Key(cell)]; twice && Key(cell) != "" {
			return fmt.Errorf("line %d: there are two columns named %q", t.Line, cell)
		}
		row.columns[Key(cell)] = i
	}
	reader := newReader(t.text, t.Separator)
	for {
		var err error
		row.cells, err = reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if cause := new(csv.ParseError); errors.As(err, &cause) {
			return fmt.Errorf("line %d: %w", t.Line-1+cause.StartLine, cause.Err)
		}
		doubtful := len(row.cells) > 1 && hashedValue.MatchString(row.cells[0])
		if blank(row.cells) || (strings.HasPrefix(row.cells[0], "#") && !doubtful) || slices.Equal(row.cells, t.Header) {
			continue
		}
		row.Line, _ = reader.FieldPos(0)
		row.Line += t.Line - 1
		switch {
		case doubtful:
			err = fmt.Errorf("%.40q could begin a comment or be a value; put a space after the #, or remove it", row.cells[0])
		case len(row.cells) > len(t.Header) && !blank(row.cells[len(t.Header):]) && !t.spills(row.cells):
			err = fmt.Errorf("found %d cells under a header of %d; quote any cell that holds %q", len(row.cells), len(t.Header), t.Separator)
		default:
			err = visit(&row)
			err = cmp.Or(row.err, err)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
}

// spills reports whether a row is longer than the header only by a list in its last column.
func (t *Table) spills(cells []string) bool {
	return t.Spill != nil && !slices.ContainsFunc(cells[len(t.Header)-1:], func(cell string) bool { return !t.Spill.MatchString(cell) })
}

// hashedValue matches cells that only look like comments: a number such as #1, and a spreadsheet's error.
var hashedValue = regexp.MustCompile(`^#(\d|\p{Lu}[\p{Lu}/\d_]*[!?]$|N/[AD]$|NV$|#+$)`)

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// Key is a column's name without letter case, spaces and punctuation.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// AsText keeps a spreadsheet from running a cell that is to be written as a formula.
func AsText(cell string) string {
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}

// Encode returns rows as plain CSV.
func Encode(rows [][]string) []byte {
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(rows) // a buffer takes everything
	return out.Bytes()
}
