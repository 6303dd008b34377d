package document

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

// fromTable returns a list with a map for each row. Every column is a key of every map, so that a misspelt
// column is seen even when it is empty. A first column with no name holds row numbers, and is left out.
func fromTable(t *table.Table, size int, limits Limits) (*Node, error) {
	if err := limits.checkBytes(size); err != nil {
		return nil, err
	}
	list := &Node{Kind: List, Line: t.Line}
	values := 0
	err := t.Each(func(row *table.Row) error {
		values += 1 + len(t.Header)
		if err := limits.checkValues(values); err != nil {
			return err
		}
		item := &Node{Kind: Map, Line: row.Line, Fields: make([]Field, 0, len(t.Header))}
		cells := row.Cells()
		for i, column := range t.Header {
			cell := ""
			if i < len(cells) {
				cell = cells[i]
			}
			value := scalar(cell, row.Line)
			if table.Key(column) != "" {
				item.Fields = append(item.Fields, Field{strings.TrimSpace(column), t.Line, value})
			} else if i > 0 && value.Kind != Null {
				return fmt.Errorf("%.40q is in column %d, which has no name", value.Text, i+1)
			}
		}
		list.Items = append(list.Items, item)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return list, checkTotal(list.Items)
}

// checkTotal refuses a spreadsheet's last row of sums, which would pass for a record.
func checkTotal(rows []*Node) error {
	if len(rows) < 3 {
		return nil
	}
	last, label, addsUp := rows[len(rows)-1], "", false
	for i, field := range last.Fields {
		value, err := quantity.Float(field.Value.Text)
		if err != nil {
			label += table.Key(field.Value.Text)
			continue
		}
		sum := 0.0
		for _, row := range rows[:len(rows)-1] {
			part, _ := quantity.Float(row.Fields[i].Value.Text) // a sum skips what is not a number
			sum += part
		}
		addsUp = addsUp || sum > 0 && math.Abs(sum-value) <= 1e-3*sum
	}
	if addsUp && slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, label) {
		return fmt.Errorf("line %d: the row looks like the total of those above; delete it, or give it another name", last.Line)
	}
	return nil
}
