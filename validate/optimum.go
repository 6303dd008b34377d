package validate

import (
	"fmt"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxTableBytes = 256 << 20

var optimumColumns = table.Input{
	Required: []string{"instance", "code", "optimum"},
	Optional: []string{"optimum_time", "optimum_cost", "best_single_device"},
}

// Optimum is the least objective of an instance at a weight.
type Optimum struct {
	Objective float64
	// Point is a solution that reaches it, if one is known.
	Point *envs.Objectives
}

// ReadOptima reads a CSV file with the columns instance, code and optimum, and optionally optimum_time and
// optimum_cost, which count for up to two objectives. It returns the optimum of each of the evaluation's instances at each of its weights.
func (e Evaluation) ReadOptima(path string) (_ [][]Optimum, warnings []string, _ error) {
	text, err := textfile.Read(path, maxTableBytes)
	if err != nil {
		return nil, nil, err
	}
	type key struct {
		instance int
		weight   envs.Goal
	}
	found := map[key]Optimum{}
	halfPoints := false
	planar := len(e.Objectives()) <= 2
	warnings, err = optimumColumns.Each(path, text, func(row *table.Row) error {
		weight, err := spreadsheetCode(row.Text("code"))
		if err != nil {
			return err
		}
		k := key{row.Int("instance"), weight}
		optimum := Optimum{Objective: row.Float("optimum")}
		if row.Has("optimum_time") != row.Has("optimum_cost") {
			halfPoints = true
		} else if row.Has("optimum_time") && planar {
			optimum.Point = &envs.Objectives{Time: row.Float("optimum_time"), Cost: row.Float("optimum_cost")}
		}
		switch earlier, twice := found[k]; {
		case k.instance < 0 || k.instance >= len(e.Instances):
			return fmt.Errorf("instance %d is not in the dataset, whose %d instances count from 0", k.instance, len(e.Instances))
		case optimum.Objective <= 0:
			return fmt.Errorf("the optimum is %v, but a relative gap needs a positive one", optimum.Objective)
		case twice && earlier.Objective != optimum.Objective:
			return fmt.Errorf("instance %d already has the optimum %v at weight %s", k.instance, earlier.Objective, weight.Code())
		}
		found[k] = optimum
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if halfPoints {
		warnings = append(warnings, path+": optimum_time and optimum_cost count only together, and some rows have one alone")
	}
	optima := make([][]Optimum, len(e.Instances))
	for i := range optima {
		for _, weight := range e.Weights {
			optimum, ok := found[key{i, weight}]
			if !ok {
				return nil, nil, fmt.Errorf("%s: there is no row for instance %d at weight %s", path, i, weight.Code())
			}
			optima[i] = append(optima[i], optimum)
		}
	}
	return optima, warnings, nil
}

// CheckOptima names the first answer that is better than its supposed optimum by more than a file's rounding.
func CheckOptima(entries []Entry, optima [][]Optimum) error {
	for _, entry := range entries {
		for _, run := range entry.Runs {
			for i := range optima {
				for w, p := range run[i].Points {
					if best := optima[i][w].Objective; p.Objective() < best*(1-1e-3) {
						return fmt.Errorf("%s reaches %g on instance %d at weight %s, below the optimum %g",
							entry.Method, p.Objective(), i, p.Weight.Code(), best)
					}
				}
			}
		}
	}
	return nil
}

// spreadsheetCode also takes a code that has been through a numeric column, where 010 becomes 10 or 10.0.
func spreadsheetCode(text string) (envs.Goal, error) {
	if number, err := quantity.Float(text); err == nil {
		text = strconv.FormatFloat(number, 'f', -1, 64)
		if number == 10 {
			text = "010"
		}
	}
	return envs.ParseCode(text)
}
