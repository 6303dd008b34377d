package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/logs"
)

// printTable aligns rows of cells in columns.
func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// reportVersion is the format_version of what --json prints.
const reportVersion = 1

type jsonReport interface {
	evalReport | benchReport | *rpcReport | []runStatus | profileReport | simulateReport | *grid.Report | tuneFront |
		checkpointFacts | compareReport | featureReport | replayReport | json.RawMessage | plansReport | placedFiles
}

func printJSON[T jsonReport](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func scoreCells(s logs.Score, found bool) []string {
	if !found {
		return []string{"-", "-", "-"}
	}
	return []string{figure(s.Time), figure(s.Cost), figure(s.Objective)}
}

// printFront prints each weight's best checkpoint beside the run's yardstick.
func printFront(w io.Writer, run *logs.Run) error {
	name := run.Yardstick()
	rows := [][]string{{"weight", "update", "time", "cost", "objective", name + " time", name + " cost", name + " objective"}}
	for _, p := range run.Front {
		update := strconv.Itoa(p.Update)
		if p.Unchanged {
			update = "-"
		}
		rows = append(rows, slices.Concat([]string{p.Code, update}, scoreCells(p.Score, true), scoreCells(p.Baselines.Find(name))))
	}
	beside := " and " + strings.Replace(name, singleMethod, "the best single device", 1)
	if len(run.Front) > 0 && len(run.Front[0].Baselines) == 0 {
		beside = ""
		for i := range rows {
			rows[i] = rows[i][:5]
		}
	}
	fmt.Fprintf(w, "%s: best checkpoints%s, as means over the validation instances\n", run.Folder, beside)
	if err := printTable(w, rows); err != nil {
		return err
	}
	points := run.Points()
	fmt.Fprintf(w, "%s, %d non-dominated; training took %s, added up over the weights\n",
		count(pareto.Distinct(points), "distinct point"), len(pareto.NonDominated(points)), duration(run.Seconds()))
	var unchanged []string
	for _, h := range run.Histories() {
		if h.Unchanged() {
			unchanged = append(unchanged, h.Code)
		}
	}
	if len(unchanged) > 0 {
		fmt.Fprintf(w, "training changed nothing for %s: the best checkpoint scores as the one that it started from\n",
			strings.Join(unchanged, ", "))
	}
	return printComparison(w, run.Comparison.Methods)
}

// printComparison prints the front policy beside other methods.
func printComparison(w io.Writer, methods []logs.Compared) error {
	if len(methods) == 0 {
		return nil
	}
	fmt.Fprintf(w, "\nthe mean front of %s; hypervolume is relative to these methods together\n",
		count(methods[0].Instances, "validation instance"))
	rows := [][]string{{"method", "points", "hypervolume", "ms an instance"}}
	for _, m := range methods {
		rows = append(rows, []string{m.Method, decimals(m.Points, 1), decimals(m.Hypervolume, 4), decimals(1000*m.Seconds, 1)})
	}
	return printTable(w, rows)
}
