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

var frontsColumns = table.Input{Required: []string{"instance", "time", "cost"}, Optional: []string{"key", "format_version"}}

// CSV returns the fronts as a file. keys has a text for each instance, by which [ReadFronts] finds it in any dataset.
func (f Fronts) CSV(keys []string) []byte {
	rows := [][]string{slices.Concat(frontsColumns.Required, frontsColumns.Optional)}
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
	for i, front := range f {
		for _, p := range front {
			rows = append(rows, []string{strconv.Itoa(i), number(p.Time), number(p.Cost), keys[i], strconv.Itoa(frontsVersion)})
		}
	}
	return table.Encode(rows)
}

// ReadFronts returns the front of each instance that has one of the keys. A row with no key goes by its instance's index.
func ReadFronts(path string, keys []string) (_ Fronts, warnings []string, _ error) {
	text, err := textfile.Read(path, maxOptimumBytes)
	if err != nil {
		return nil, nil, err
	}
	fronts, byKey := make(Fronts, len(keys)), map[string][]envs.Objectives{}
	warnings, err = frontsColumns.Each(path, text, func(row *table.Row) error {
		if row.Has("format_version") && row.Int("format_version") > frontsVersion {
			return fault.TooNew(row.Int("format_version"), frontsVersion)
		}
		const most = 1e100
		i, p := row.Int("instance"), pareto.Rounded(envs.Objectives{Time: row.Float("time"), Cost: row.Float("cost")})
		switch {
		case !(min(p.Time, p.Cost) >= 0 && max(p.Time, p.Cost) <= most):
			return fmt.Errorf("the time is %v and the cost %v; each must be from 0 to %g", p.Time, p.Cost, most)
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
		if fronts[i] = pareto.NonDominated(append(fronts[i], byKey[key]...)); fronts[i] == nil {
			return nil, nil, fmt.Errorf("%s has no front for instance %d; it is for other instances, or for other devices or rules", path, i)
		}
	}
	return fronts, warnings, nil
}
