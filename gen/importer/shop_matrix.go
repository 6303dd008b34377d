package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/table"
)

// setupRows makes rows of a matrix such as {red: {blue: 3}}, and returns anything else as it is.
func setupRows(matrix *document.Node) *document.Node {
	if matrix.Kind != document.Map || matrix.Get("from") != nil {
		return matrix
	}
	rows := &document.Node{Kind: document.List, Line: matrix.Line}
	for _, from := range matrix.Fields {
		if from.Value.Kind != document.Map {
			return matrix
		}
		for _, to := range from.Value.Fields {
			rows.Items = append(rows.Items, mapOf(to.Line, document.TextField("from", from.Key, to.Line),
				document.TextField("to", to.Key, to.Line), document.Field{Key: "duration", Line: to.Line, Value: to.Value}))
		}
	}
	return rows
}

// findMatrix finds a table of set-ups with a row for each family before, and a column for each family after. Its header
// names the first row's family among the columns.
func findMatrix(text []byte) *table.Table {
	const mostTitles = 5
	var rejected [][]string
	for len(rejected) <= mostTitles {
		matrix := table.Find(text, func(header []string) bool {
			isSame := func(other []string) bool { return slices.Equal(other, header) }
			return len(header) > 2 && strings.TrimSpace(header[2]) != "" && !slices.ContainsFunc(rejected, isSame)
		})
		if matrix == nil || isMatrix(matrix) {
			return matrix
		}
		rejected = append(rejected, matrix.Header)
	}
	return nil
}

func isMatrix(t *table.Table) bool {
	var first string
	_ = t.Each(func(row *table.Row) error { // readMatrix reports any fault
		first = foldName(strings.TrimSpace(row.Cells()[0]))
		return errors.New("only the first row counts")
	})
	isFirst := func(cell string) bool { return foldName(strings.TrimSpace(cell)) == first }
	return first != "" && slices.ContainsFunc(t.Header[1:], isFirst)
}

func readMatrix(matrix *table.Table, visit func(document.Record) error) (warnings []string, err error) {
	const maxCells = 1_000_000
	rows := &document.Node{Kind: document.List, Line: matrix.Line}
	err = matrix.Each(func(row *table.Row) error {
		cells := row.Cells()
		for column := 1; column < min(len(cells), len(matrix.Header)); column++ {
			duration := strings.TrimSpace(cells[column])
			if slices.Contains([]string{"", "-", "–"}, duration) || table.IsGap(duration) {
				continue
			}
			if len(rows.Items) == maxCells {
				return fmt.Errorf("the matrix passes the limit of %d cells", maxCells)
			}
			rows.Items = append(rows.Items, mapOf(row.Line, document.TextField("from", strings.TrimSpace(cells[0]), row.Line),
				document.TextField("to", strings.TrimSpace(matrix.Header[column]), row.Line), document.TextField("duration", duration, row.Line)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return setupSchema.EachIn(rows, false, visit)
}
