package validate

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

// Fronts holds a front for each instance of an evaluation, to measure methods against. None is empty.
type Fronts [][]envs.Objectives

// BestKnown joins all the entries' solutions and the optima, which may be nil.
func (e Evaluation) BestKnown(entries []Entry, optima [][]Optimum) Fronts {
	known := make(Fronts, len(e.Instances))
	for i := range known {
		for _, entry := range entries {
			for _, run := range entry.Runs {
				known[i] = append(known[i], run[i].front()...)
			}
		}
		if optima != nil {
			for _, optimum := range optima[i] {
				if optimum.Point != nil {
					known[i] = append(known[i], pareto.Rounded(*optimum.Point))
				}
			}
		}
		known[i] = pareto.NonDominated(known[i])
	}
	return known
}

const frontsVersion = 1

var frontsColumns = []string{"instance", "time", "cost", "key", "format_version"}

// CSV returns the fronts as a file. keys has a text for each instance, by which [ReadFronts] finds it in any dataset.
func (f Fronts) CSV(objectives envs.ObjectiveList, keys []string) []byte {
	named := objectives.Columns(frontsColumns, "")
	rows := [][]string{slices.Concat(frontsColumns, named.Names())}
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
	for i, front := range f {
		for _, p := range front {
			row := []string{strconv.Itoa(i), number(p.Time), number(p.Cost), keys[i], strconv.Itoa(frontsVersion)}
			rows = append(rows, append(row, named.Cells(p, number)...))
		}
	}
	return table.Encode(rows)
}

// readPoint takes each objective from its own column. The first two may be in time and cost instead.
func readPoint(row *table.Row, objectives envs.ObjectiveList) (point envs.Objectives, _ error) {
	const most = 1e100
	columns := append(envs.TimeAndCost().Names(), "", "")
	for _, column := range objectives.Columns(frontsColumns, "") {
		if !row.Has(columns[column.Index]) || row.Has(column.Name) {
			columns[column.Index] = column.Name
		}
	}
	for i, column := range columns[:len(objectives)] {
		if !row.Has(column) {
			return point, fmt.Errorf("there is no value in a column %s", column)
		}
		value := row.Float(column)
		if !(value >= 0 && value <= most) {
			return point, fmt.Errorf("the %s is %v; it must be from 0 to %g", column, value, most)
		}
		point.Set(i, value)
	}
	return pareto.Rounded(point), nil
}

// ReadFronts returns the front of each instance that has one of the keys. A row with no key goes by its instance's index.
func ReadFronts(path string, objectives envs.ObjectiveList, keys []string) (_ Fronts, warnings []string, _ error) {
	text, err := textfile.Read(path, maxTableBytes)
	if err != nil {
		return nil, nil, err
	}
	fronts := make(Fronts, len(keys))
	byKey := map[string][]envs.Objectives{}
	input := table.Input{
		Required: frontsColumns[:1], Optional: slices.Concat(frontsColumns[1:], objectives.Columns(frontsColumns, "").Names()),
	}
	warnings, err = input.Each(path, text, func(row *table.Row) error {
		if row.Has("format_version") && row.Int("format_version") > frontsVersion {
			return fault.TooNew(row.Int("format_version"), frontsVersion)
		}
		i := row.Int("instance")
		p, err := readPoint(row, objectives)
		switch {
		case err != nil:
			return err
		case row.Has("key"):
			byKey[row.Text("key")] = append(byKey[row.Text("key")], p)
		case i < 0 || i >= len(keys):
			return fmt.Errorf("instance %d is not in the dataset, whose %d instances count from 0", i, len(keys))
		default:
			fronts[i] = append(fronts[i], p)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for i, key := range keys {
		fronts[i] = pareto.NonDominated(append(fronts[i], byKey[key]...))
		if fronts[i] == nil {
			return nil, nil, fmt.Errorf("%s has no front for instance %d; "+
				"it is for other instances, or for other devices or rules", path, i)
		}
	}
	return fronts, warnings, nil
}
