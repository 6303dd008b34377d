package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/tune"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator"
	"github.com/ppotrain/ppotrain/internal/table"
)

// tuneReport holds the trials of all the methods, one method after another.
type tuneReport struct {
	sim     *simulator.Simulator
	trials  []tune.Trial
	methods []string // of each trial
}

func (r *tuneReport) add(method string, trials []tune.Trial) {
	r.trials = append(r.trials, trials...)
	r.methods = append(r.methods, slices.Repeat([]string{method}, len(trials))...)
}

// best returns the indices of the front, or that of the highest ArchGym reward if that is the goal.
func (r *tuneReport) best() []int {
	front := tune.Front(r.trials)
	if !r.sim.Observes() || len(front) == 0 {
		return front
	}
	best := front[0]
	for i, t := range r.trials {
		if t.ArchGym > r.trials[best].ArchGym {
			best = i
		}
	}
	return []int{best}
}

func knobNames(space simulator.Space) (names []string) {
	for _, k := range space {
		names = append(names, k.Name)
	}
	return names
}

type tuneFront struct {
	Version int          `json:"format_version"`
	Runs    int          `json:"runs"`
	Front   []tunedPoint `json:"front"`
}

type tunedPoint struct {
	envs.Objectives
	Reward float64            `json:"reward,omitempty"`
	Knobs  map[string]string  `json:"knobs"`
	Method string             `json:"method"`
	Named  map[string]float64 `json:"objectives"`
}

func (r *tuneReport) front(best []int) tuneFront {
	space := r.sim.Space()
	front := tuneFront{Version: reportVersion, Runs: len(r.trials)}
	for _, i := range best {
		t := r.trials[i]
		point := tunedPoint{Objectives: t.Objectives, Reward: t.ArchGym, Knobs: map[string]string{}, Method: r.methods[i]}
		point.Named = r.sim.Objectives().Map(t.Objectives)
		for k, value := range space.Values(t.Point) {
			point.Knobs[space[k].Name] = value
		}
		front.Front = append(front.Front, point)
	}
	return front
}

func (r *tuneReport) print(w io.Writer, best []int) error {
	space := r.sim.Space()
	objectives := r.sim.Objectives()
	rows := [][]string{slices.Concat([]string{"folder"}, objectives.Names(), knobNames(space), []string{"method"})}
	for n, i := range best {
		t := r.trials[i]
		cells := append([]string{strconv.Itoa(n + 1)}, objectives.Cells(t.Objectives, exact)...)
		rows = append(rows, slices.Concat(cells, space.Values(t.Point), []string{r.methods[i]}))
	}
	if err := printTable(w, rows); err != nil {
		return err
	}
	if r.sim.Observes() {
		fmt.Fprintf(w, "ArchGym's reward: %s\n", exact(r.trials[best[0]].ArchGym))
	}
	fmt.Fprintln(w)
	rows = [][]string{{"method", "runs", "cached", "failed", "least " + objectives[0].Name, "at run"}}
	for _, s := range r.picture().Methods {
		first := slices.Index(r.methods, s.Method)
		var cached int
		least, at := "-", "-"
		for _, t := range r.trials[first : first+s.Runs] {
			if t.Cached {
				cached++
			}
		}
		if len(s.Successes) > 0 {
			fastest := slices.MinFunc(s.Successes, func(a, b pictures.Success) int { return cmp.Compare(a.Time, b.Time) })
			least, at = exact(fastest.Time), strconv.Itoa(fastest.Run)
		}
		failed := strconv.Itoa(s.Runs - len(s.Successes))
		rows = append(rows, []string{s.Method, strconv.Itoa(s.Runs), strconv.Itoa(cached), failed, least, at})
	}
	return printTable(w, rows)
}

// writeCSV leaves a failure's numbers empty. The simulator's other outputs follow the fixed columns.
func (r *tuneReport) writeCSV(w io.Writer) error {
	space := r.sim.Space()
	others := map[string]float64{}
	header := append(knobNames(space), "time", "cost", "status", "reason", "method")
	if r.sim.Observes() {
		header = append(header, "reward")
	}
	named := r.sim.Objectives().Columns(header, "")
	header = append(header, named.Names()...)
	for _, t := range r.trials {
		maps.Copy(others, t.Outputs)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(others)), func(name string) bool {
		return slices.ContainsFunc(header, func(column string) bool { return table.Key(column) == table.Key(name) })
	})
	rows := [][]string{append(header, names...)}
	for i, t := range r.trials {
		number := func(v float64, found bool) string {
			if !found || t.Status != simulator.OK {
				return ""
			}
			return exact(v)
		}
		row := append(space.Values(t.Point), number(t.Time, true), number(t.Cost, true), string(t.Status), t.Reason, r.methods[i])
		if r.sim.Observes() {
			row = append(row, number(t.ArchGym, true))
		}
		row = append(row, named.Cells(t.Objectives, func(v float64) string { return number(v, true) })...)
		for _, name := range names {
			v, found := t.Outputs[name]
			row = append(row, number(v, found))
		}
		rows = append(rows, row)
	}
	for _, row := range rows {
		for i, cell := range row {
			if _, err := strconv.ParseFloat(cell, 64); err != nil {
				row[i] = table.AsText(cell)
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (r *tuneReport) picture() *pictures.Searches {
	p := &pictures.Searches{Objectives: r.sim.Objectives(), ByReward: r.sim.Observes()}
	for i, t := range r.trials {
		if i == 0 || r.methods[i] != r.methods[i-1] {
			p.Methods = append(p.Methods, pictures.Search{Method: r.methods[i]})
		}
		s := &p.Methods[len(p.Methods)-1]
		s.Runs++
		if t.Status == simulator.OK {
			s.Successes = append(s.Successes, pictures.Success{Run: s.Runs, Objectives: t.Objectives, Reward: t.ArchGym})
		}
	}
	return p
}
