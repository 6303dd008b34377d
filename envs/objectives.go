package envs

import (
	"fmt"
	"slices"
	"strings"
)

// MaxObjectives is how many objectives a problem may have.
const MaxObjectives = 4

// Objectives holds a number for each objective of an [ObjectiveList]: usually the totals that a solution is judged by,
// of which lower is better. Time and Cost are the first two, whatever they are called. The unused ones are zero.
type Objectives struct {
	Time   float64 `json:"time"`
	Cost   float64 `json:"cost"`
	Third  float64 `json:"third,omitempty"`
	Fourth float64 `json:"fourth,omitempty"`
}

// ObjectivesOf returns at most [MaxObjectives] numbers as Objectives.
func ObjectivesOf(values ...float64) (o Objectives) {
	for i, v := range values {
		o.Set(i, v)
	}
	return o
}

// Array returns the numbers in order.
func (o Objectives) Array() [MaxObjectives]float64 {
	return [MaxObjectives]float64{o.Time, o.Cost, o.Third, o.Fourth}
}

// At returns the number of the objective with an index.
func (o Objectives) At(index int) float64 { return o.Array()[index] }

// Set changes the number of the objective with an index.
func (o *Objectives) Set(index int, value float64) { *o.Field(index) = value }

// Field returns where the number of the objective with an index is stored.
func (o *Objectives) Field(index int) *float64 {
	return [MaxObjectives]*float64{&o.Time, &o.Cost, &o.Third, &o.Fourth}[index]
}

// Plus returns the sum of o and other.
func (o Objectives) Plus(other Objectives) Objectives {
	return Objectives{o.Time + other.Time, o.Cost + other.Cost, o.Third + other.Third, o.Fourth + other.Fourth}
}

// Minus returns o less other.
func (o Objectives) Minus(other Objectives) Objectives {
	return Objectives{o.Time - other.Time, o.Cost - other.Cost, o.Third - other.Third, o.Fourth - other.Fourth}
}

// Times multiplies each number of o by its counterpart in other.
func (o Objectives) Times(other Objectives) Objectives {
	return Objectives{o.Time * other.Time, o.Cost * other.Cost, o.Third * other.Third, o.Fourth * other.Fourth}
}

// Over returns o in units of scale. An objective with no scale is unused, and gives zero.
func (o Objectives) Over(scale Objectives) Objectives {
	return Objectives{
		over(o.Time, scale.Time), over(o.Cost, scale.Cost), over(o.Third, scale.Third), over(o.Fourth, scale.Fourth),
	}
}

func over(value, unit float64) float64 {
	if unit == 0 {
		return 0
	}
	return value / unit
}

// Divided returns o divided by n, which makes a sum a mean.
func (o Objectives) Divided(n float64) Objectives {
	return Objectives{o.Time / n, o.Cost / n, o.Third / n, o.Fourth / n}
}

// Sum adds the numbers up.
func (o Objectives) Sum() float64 { return o.Time + o.Cost + o.Third + o.Fourth }

// Dot returns the sum of the products of o's numbers and other's.
func (o Objectives) Dot(other Objectives) float64 {
	return o.Time*other.Time + o.Cost*other.Cost + o.Third*other.Third + o.Fourth*other.Fourth
}

// Min returns the lower of o and other in each objective.
func (o Objectives) Min(other Objectives) Objectives {
	return Objectives{
		min(o.Time, other.Time), min(o.Cost, other.Cost), min(o.Third, other.Third), min(o.Fourth, other.Fourth),
	}
}

// Max returns the higher of o and other in each objective.
func (o Objectives) Max(other Objectives) Objectives {
	return Objectives{
		max(o.Time, other.Time), max(o.Cost, other.Cost), max(o.Third, other.Third), max(o.Fourth, other.Fourth),
	}
}

// Objective is something that an environment measures, and that is to be made small.
type Objective struct {
	Name string `json:"name"`           // as in flags and columns, such as "flow_time"
	Unit string `json:"unit,omitempty"` // such as "s", or empty for the input's own
}

// ObjectiveList says what the numbers of [Objectives] mean, in their order.
type ObjectiveList []Objective

// TimeAndCost returns the objectives of an environment that names none.
func TimeAndCost() ObjectiveList { return ObjectiveList{{Name: "time"}, {Name: "cost"}} }

// Names returns the objectives' names.
func (l ObjectiveList) Names() (names []string) {
	for _, objective := range l {
		names = append(names, objective.Name)
	}
	return names
}

// String joins the names by commas, as --objectives takes them.
func (l ObjectiveList) String() string { return strings.Join(l.Names(), ",") }

// Index returns the position of the objective with a name, or -1. Letter case does not count, and a hyphen or a space
// may stand for an underscore.
func (l ObjectiveList) Index(name string) int {
	name = strings.NewReplacer("-", "_", " ", "_").Replace(strings.TrimSpace(name))
	return slices.IndexFunc(l, func(o Objective) bool {
		return strings.EqualFold(strings.ReplaceAll(o.Name, "-", "_"), name)
	})
}

// Choose returns the objectives that a text names, with commas between them.
func (l ObjectiveList) Choose(text string) (chosen ObjectiveList, _ error) {
	for name := range strings.SplitSeq(text, ",") {
		index := l.Index(name)
		if index < 0 {
			return nil, fmt.Errorf("there is no objective %.40q; choose from %s",
				strings.TrimSpace(name), strings.Join(l.Names(), ", "))
		}
		if slices.Contains(chosen, l[index]) {
			return nil, fmt.Errorf("the objective %s is named twice", l[index].Name)
		}
		chosen = append(chosen, l[index])
	}
	if len(chosen) > MaxObjectives {
		return nil, fmt.Errorf("%d objectives are named; choose at most %d", len(chosen), MaxObjectives)
	}
	return chosen, nil
}

// Map returns some totals by name.
func (l ObjectiveList) Map(totals Objectives) map[string]float64 {
	named := make(map[string]float64, len(l))
	for i, objective := range l {
		named[objective.Name] = totals.At(i)
	}
	return named
}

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
