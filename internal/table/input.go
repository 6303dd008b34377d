package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/foreign"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

// Input gives the columns of a table that users bring, where [Each] is for one that a program wrote.
type Input struct{ Required, Optional []string }

// Each is as the function [Each], and also warns of columns that are not read and of doubtful numbers.
func (in Input) Each(path string, text []byte, visit func(*Row) error) (warnings []string, err error) {
	t, err := FindColumns(text, in.Required)
	if err != nil {
		return nil, foreign.Explain(path, fmt.Errorf("%s: %w", path, err))
	}
	var marks quantity.Marks
	filled := make([]bool, len(t.Header))
	err = t.Each(func(row *Row) error {
		for i, cell := range row.cells[:min(len(row.cells), len(filled))] {
			filled[i] = filled[i] || strings.TrimSpace(cell) != ""
		}
		row.marks = &marks
		return visit(row)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	known := slices.Concat(in.Required, in.Optional)
	for i, name := range t.Header {
		isRead := slices.ContainsFunc(known, func(column string) bool { return Key(column) == Key(name) })
		if filled[i] && !isRead && !IsRemark(name) && !IsIndex(name) && (i > 0 || Key(name) != "") {
			warnings = append(warnings, fmt.Sprintf("%s: line %d: column %d, %.40q, is not read; the columns are %s",
				path, t.Line, i+1, name, strings.Join(known, ", ")))
		}
	}
	if mark, found := marks.Doubtful(t.Separator); found {
		warnings = append(warnings, fmt.Sprintf("%s: %s", path, mark))
	}
	return warnings, nil
}

// IsRemark reports whether a column or key is one that may hold anything, and is not read.
func IsRemark(name string) bool {
	remarks := []string{"note", "notes", "comment", "comments", "remark", "remarks", "description", "title"}
	return slices.Contains(remarks, Key(name))
}

var indexName = regexp.MustCompile(`^(index|level_\d|Unnamed: \d+(\.\d+)?)$`)

// IsIndex reports whether a column has a name that pandas gives to row numbers.
func IsIndex(name string) bool { return indexName.MatchString(strings.TrimSpace(name)) }

// IsGap reports whether a cell is one of the words that pandas, Python and R write for a missing value.
func IsGap(cell string) bool {
	return slices.Contains([]string{"nan", "NaN", ".nan", "<NA>", "NaT", "None", "NA", "null", "NULL"}, cell)
}
