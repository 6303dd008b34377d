package validate

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
)

var resultColumns = []string{"instance", "method", "code", "w_time", "w_cost", "time", "cost", "objective", "seconds", "placement"}

// WriteCSV writes a row for each method, instance and weight. A front's further solutions follow, with no code,
// weights or objective. A method with several runs is called ppo.1, ppo.2 and so on, in their order. Objectives other
// than time and cost also get last columns under their own names, for their weights and their totals.
func WriteCSV(w io.Writer, objectives envs.ObjectiveList, entries []Entry) error {
	out := csv.NewWriter(w)
	// The writer keeps its first error for Error to return.
	write := func(cells ...[]string) { _ = out.Write(slices.Concat(cells...)) }
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }
	weights, totals := objectives.Columns(resultColumns, "w_"), objectives.Columns(resultColumns, "")
	write(resultColumns, weights.Names(), totals.Names())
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
						number(p.Time), number(p.Cost), number(p.Objective()), strconv.FormatFloat(p.Seconds, 'f', 9, 64), choices(p.Solution),
					}, weights.Cells(p.Weight.Weights, number), totals.Cells(p.Objectives, number))
				}
				for _, s := range answer.Others {
					write([]string{strconv.Itoa(i), method, "", "", "", number(s.Time), number(s.Cost), "", "0", choices(s)},
						make([]string, len(weights)), totals.Cells(s.Objectives, number))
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
