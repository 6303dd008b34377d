package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/ppotrain/ppotrain/internal/grid"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/validate"
)

// printTable aligns rows of cells in columns.
func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

type jsonReport interface {
	evalReport | benchReport | *rpcReport | []runStatus | profileReport | simulateReport | *grid.Report | tuneFront |
		checkpointFacts | datasetFacts | workflowFacts | workloadFacts
}

func printJSON[T jsonReport](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// figure formats a result with two decimals, or four if it is small.
func figure(v float64) string {
	if math.Abs(v) < 10 {
		return strconv.FormatFloat(v, 'f', 4, 64)
	}
	return strconv.FormatFloat(v, 'f', 2, 64)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func duration(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(100 * time.Millisecond).String()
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
		rows = append(rows, slices.Concat([]string{p.Code, strconv.Itoa(p.Update)}, scoreCells(p.Score, true), scoreCells(p.Baselines.Find(name))))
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
	_, err := fmt.Fprintf(w, "%s, %d non-dominated; training took %s\n",
		count(validate.Distinct(points), "distinct point"), len(validate.NonDominated(points)), duration(run.Seconds()))
	return err
}
