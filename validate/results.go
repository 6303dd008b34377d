package validate

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
)

var resultColumns = []string{"instance", "method", "code", "w_time", "w_cost", "time", "cost", "objective", "seconds", "placement"}

const stepsColumn = "steps"

// WriteCSV writes a row for each method, instance and weight. A front's further solutions follow, with no code,
// weights or objective. A method with several runs is called ppo.1, ppo.2 and so on, in their order. Objectives other
// than time and cost also get last columns under their own names, for their weights and their totals. With
// withSteps, the very last holds the node and the option of each step, as a JSON list of pairs.
func WriteCSV(w io.Writer, objectives envs.ObjectiveList, entries []Entry, withSteps bool) error {
	out := csv.NewWriter(w)
	// The writer keeps its first error for Error to return.
	write := func(cells ...[]string) { _ = out.Write(slices.Concat(cells...)) }
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }
	weights := objectives.Columns(resultColumns, "w_")
	totals := objectives.Columns(append(slices.Clip(resultColumns), stepsColumn), "")
	var last []string
	if withSteps {
		last = []string{stepsColumn}
	}
	write(resultColumns, weights.Names(), totals.Names(), last)
	for _, entry := range entries {
		for r, run := range entry.Runs {
			method := entry.Method
			if len(entry.Runs) > 1 {
				method += "." + strconv.Itoa(r+1)
			}
			for i, answer := range run {
				for _, p := range answer.Points {
					write([]string{
						strconv.Itoa(i), method, p.Weight.Code(), number(p.Weight.Weights.Time), number(p.Weight.Weights.Cost),
						number(p.Time), number(p.Cost), number(p.Objective()), strconv.FormatFloat(p.Seconds, 'f', 9, 64),
						choices(p.Solution),
					}, weights.Cells(p.Weight.Weights, number), totals.Cells(p.Objectives, number), stepsCell(p.Solution, withSteps))
				}
				for _, s := range answer.Others {
					write([]string{strconv.Itoa(i), method, "", "", "", number(s.Time), number(s.Cost), "", "0", choices(s)},
						make([]string, len(weights)), totals.Cells(s.Objectives, number), stepsCell(s, withSteps))
				}
			}
		}
	}
	out.Flush()
	return out.Error()
}

func choices(s envs.Solution) string {
	var text []byte
	for i, id := range s.Choices {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, int64(id), 10)
	}
	return string(text)
}

func stepsCell(s envs.Solution, wanted bool) []string {
	if !wanted {
		return nil
	}
	var pairs []string
	for _, step := range s.Path() {
		pairs = append(pairs, fmt.Sprintf("[%d,%d]", step.Node, step.Option))
	}
	return []string{"[" + strings.Join(pairs, ",") + "]"}
}
