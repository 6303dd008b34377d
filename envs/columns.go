package envs

import (
	"slices"
)

// Column is a column of a table that holds an objective by its name.
type Column struct {
	Name  string
	Index int
}

// Columns are some of a table's.
type Columns []Column

// Names returns the columns' part of a header.
func (c Columns) Names() (names []string) {
	for _, column := range c {
		names = append(names, column.Name)
	}
	return names
}

// Cells returns the columns' part of a row.
func (c Columns) Cells(values Objectives, format func(float64) string) (cells []string) {
	for _, column := range c {
		cells = append(cells, format(values.At(column.Index)))
	}
	return cells
}

// Columns returns those that a table needs after its usual ones, among which the first two objectives stand as a prefix
// with "time" and "cost". An objective gets a column unless its usual one has its name. If that name is taken by
// something else, the column's begins with "objective_".
func (l ObjectiveList) Columns(usual []string, prefix string) (columns Columns) {
	for i, objective := range l {
		name := prefix + objective.Name
		switch {
		case i < 2 && objective.Name == TimeAndCost()[i].Name:
			continue
		case slices.Contains(usual, name):
			name = prefix + "objective_" + objective.Name
		}
		columns = append(columns, Column{name, i})
	}
	return columns
}
