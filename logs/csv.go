package logs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxLogBytes = 1 << 30

func readFile(path string) ([]byte, error) { return textfile.Read(path, maxLogBytes) }

// cell ties a column to a field of a row. Exactly one of the pointers is set.
type cell struct {
	name   string
	whole  *int
	number *float64
	text   *string
	// optional says that older files lack the column.
	optional bool
	// totals is set besides in the cell of the first objective, which is then named by a prefix and "time".
	totals *envs.Objectives
}

// firstTotal and secondTotal return the usual cells of some totals, whatever the objectives are called.
func firstTotal(prefix string, o *envs.Objectives) cell {
	return cell{name: prefix + "time", number: &o.Time, totals: o}
}

func secondTotal(prefix string, o *envs.Objectives) cell { return number(prefix+"cost", &o.Cost) }

// named returns a row's cells, and then those that hold its totals under the objectives' own names.
func named(cells []cell, objectives envs.ObjectiveList) []cell {
	for _, c := range cells {
		if c.totals == nil {
			continue
		}
		for _, column := range objectives.Columns(namesOf(cells), strings.TrimSuffix(c.name, "time")) {
			cells = append(cells, number(column.Name, c.totals.Field(column.Index)))
		}
	}
	return cells
}

func namesOf(cells []cell) (names []string) {
	for _, c := range cells {
		names = append(names, c.name)
	}
	return names
}

func optional(c cell) cell {
	c.optional = true
	return c
}

func whole(name string, field *int) cell      { return cell{name: name, whole: field} }
func number(name string, field *float64) cell { return cell{name: name, number: field} }
func text(name string, field *string) cell    { return cell{name: name, text: field} }

func (c cell) format() string {
	switch {
	case c.whole != nil:
		return strconv.Itoa(*c.whole)
	case c.number != nil:
		return strconv.FormatFloat(*c.number+0, 'g', 10, 64)
	}
	return *c.text
}

func (c cell) parse(from *table.Row) {
	switch {
	case c.optional && !from.Has(c.name):
	case c.whole != nil:
		*c.whole = from.Int(c.name)
	case c.number != nil:
		*c.number = from.Float(c.name)
	default:
		*c.text = from.Text(c.name)
	}
}

type record interface {
	Update | Validation | Baseline | Placement | Edge | Weighted | Compared | Reached | Datum
}

type row[T record] interface {
	*T
	cells() []cell
}

func header[T record, P row[T]](objectives envs.ObjectiveList) []string {
	return namesOf(named(P(new(T)).cells(), objectives))
}

// encodeRows returns rows as CSV, after any lines that are given.
func encodeRows[T record, P row[T]](objectives envs.ObjectiveList, rows []T, lines ...[]string) []byte {
	for i := range rows {
		var line []string
		for _, c := range named(P(&rows[i]).cells(), objectives) {
			line = append(line, c.format())
		}
		lines = append(lines, line)
	}
	return table.Encode(lines)
}

func writeRows[T record, P row[T]](objectives envs.ObjectiveList, path string, rows []T) error {
	return atomicfile.WriteBytes(path, encodeRows[T, P](objectives, rows, header[T, P](objectives)))
}

// readRows returns no rows for a missing file. A last line with no end is torn, or is being written right now:
// it is left out, and reported through warn.
func readRows[T record, P row[T]](objectives envs.ObjectiveList, path string, warn func(string)) ([]T, error) {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if end := bytes.LastIndexByte(data, '\n') + 1; end < len(data) {
		warn(path + ": the last line is incomplete, and is left out")
		data = data[:end]
	}
	if len(data) == 0 {
		return nil, nil
	}
	return parseRows[T, P](objectives, path, data)
}

func parseRows[T record, P row[T]](objectives envs.ObjectiveList, path string, data []byte) (rows []T, err error) {
	var required []string
	for _, c := range named(P(new(T)).cells(), objectives) {
		if !c.optional {
			required = append(required, c.name)
		}
	}
	err = table.Each(path, data, required, func(from *table.Row) error {
		var row T
		for _, c := range named(P(&row).cells(), objectives) {
			c.parse(from)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, fault.Input(err)
}

// appendRows returns the text that it wrote.
func appendRows[T record, P row[T]](objectives envs.ObjectiveList, file *os.File, rows ...T) (string, error) {
	data := encodeRows[T, P](objectives, rows)
	if err := appendBytes(file, data); err != nil {
		return "", err
	}
	return string(data), nil
}

func appendBytes(file *os.File, data []byte) error {
	if _, err := file.Write(data); err != nil {
		return fmt.Errorf("cannot log: %w", err)
	}
	return nil
}
