package document

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/ppotrain/ppotrain/internal/quantity"
)

// checkThousands looks for a 1.200 that may mean 1200. That is an error in a table where it is likely, and else a
// warning. separator is the table's, or 0.
func checkThousands(records []*Node, separator rune) (warnings []string, err error) {
	var marks quantity.Marks
	for _, record := range records {
		for _, field := range record.Fields {
			marks.Note(field.Value.Line, field.Key, field.Value.Text)
			for _, inner := range field.Value.Fields {
				marks.Note(inner.Value.Line, field.Key, inner.Value.Text)
			}
		}
	}
	mark, found := marks.Doubtful(separator)
	switch {
	case mark.Likely && separator != 0:
		return nil, fmt.Errorf("line %d: column %.40q: %.40q is ambiguous: drop the point if it separates thousands, "+
			"or else add a fourth decimal", mark.Line, mark.Column, mark.Text)
	case found:
		return []string{mark.String()}, nil
	}
	return nil, nil
}

var listOfNumbers = regexp.MustCompile(`^[^#"']*?\[([-\d.,; ]+)\]`)

// checkLists warns of a list such as [1,5, 2,5], in which YAML sees four numbers.
func checkLists(text []byte) (warnings []string) {
	line := 0
	for content := range bytes.Lines(text) {
		line++
		if match := listOfNumbers.FindSubmatch(content); match != nil && quantity.SplitsNumbers(string(match[1])) {
			warnings = append(warnings, fmt.Sprintf("line %d: [%.80s] is ambiguous, and every comma was taken to "+
				"begin the next value; write decimals with a point, and no thousands separator", line, match[1]))
		}
	}
	return warnings
}
