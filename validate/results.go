package validate

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
)

// WriteCSV writes a row for each method, instance and weight. A front's further solutions follow, with no code,
// weights or objective. A method with several runs is called ppo.1, ppo.2 and so on, in their order.
func WriteCSV(w io.Writer, entries []Entry) error {
	out := csv.NewWriter(w)
	// The writer keeps its first error for Error to return.
	write := func(cells ...string) { _ = out.Write(cells) }
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }
	write("instance", "method", "code", "w_time", "w_cost", "time", "cost", "objective", "seconds", "placement")
	for _, entry := range entries {
		for r, run := range entry.Runs {
			method := entry.Method
			if len(entry.Runs) > 1 {
				method += "." + strconv.Itoa(r+1)
			}
			for i, answer := range run {
				for _, p := range answer.Points {
					write(strconv.Itoa(i), method, p.Weight.Code(), number(p.Weight.Weights.Time), number(p.Weight.Weights.Cost),
						number(p.Time), number(p.Cost), number(p.Objective()), strconv.FormatFloat(p.Seconds, 'f', 9, 64), choices(p.Solution))
				}
				for _, s := range answer.Others {
					write(strconv.Itoa(i), method, "", "", "", number(s.Time), number(s.Cost), "", "0", choices(s))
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
