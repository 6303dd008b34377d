package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/logs"
)

// printRun ends training: the verdict, and then the tables that it rests on.
func printRun(w io.Writer, run *logs.Run) error {
	for _, sentence := range run.Verdict() {
		fmt.Fprintln(w, wrapped(sentence))
	}
	fmt.Fprintf(w, "\n%s: best checkpoints, as means over the validation instances\n", run.Folder)
	if err := printTable(w, weightRows(run)); err != nil {
		return err
	}
	points := run.Points()
	fmt.Fprintln(w, wrapped(run.Objectives().ExplainLabels()))
	took := duration(run.Seconds())
	if len(run.Front) == 1 {
		fmt.Fprintf(w, "Training took %s.\n", took)
	} else {
		fmt.Fprintf(w, "%s, %d non-dominated; training took %s, added up over the weights\n",
			count(pareto.Distinct(points), "distinct point"), len(pareto.NonDominated(points)), took)
	}
	return printComparison(w, run.Comparison)
}

// wrapped breaks a paragraph into lines that fit most terminals.
func wrapped(text string) string {
	const width = 110
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

func scoreTitles(objectives envs.ObjectiveList, prefix string) (titles []string) {
	for _, name := range append(objectives.Names(), "objective") {
		titles = append(titles, prefix+name)
	}
	return titles
}

func scoreCells(objectives envs.ObjectiveList, s logs.Score, found bool) []string {
	if !found {
		return slices.Repeat([]string{"-"}, len(objectives)+1)
	}
	return append(objectives.Cells(s.Objectives, figure), figure(s.Objective))
}

// weightRows sets each weight's best checkpoint beside the run's yardstick, whose totals are left out where there are
// many. The last column compares it with the best of all the rules.
func weightRows(run *logs.Run) [][]string {
	objectives := run.Objectives()
	yardstick := run.Yardstick()
	hidden := 0
	if len(objectives) > 2 {
		hidden = len(objectives)
	}
	header := append([]string{"weight", "update"}, scoreTitles(objectives, "")...)
	if yardstick != "" {
		header = slices.Concat(header, scoreTitles(objectives, yardstick+" ")[hidden:], []string{"best, of all rules"})
	}
	rows := [][]string{header}
	for _, p := range run.Front {
		update := strconv.Itoa(p.Update)
		if p.Unchanged {
			update = "-"
		}
		row := append([]string{run.Label(p.Code), update}, scoreCells(objectives, p.Score, true)...)
		if standing, found := p.Standing(); found {
			score, logged := p.Baselines.Find(yardstick)
			row = slices.Concat(row, scoreCells(objectives, score, logged)[hidden:], []string{standing.String()})
		}
		rows = append(rows, row)
	}
	return rows
}

// printComparison prints the policy's fronts beside those of other methods.
func printComparison(w io.Writer, c logs.Comparison) error {
	if len(c.Methods) == 0 {
		return nil
	}
	fmt.Fprintf(w, "\nthe mean front of %s; hypervolume is relative to these methods together\n",
		count(c.Methods[0].Instances, "validation instance"))
	rows := [][]string{{"method", "points", "hypervolume", "ms an instance"}}
	for _, m := range c.Methods {
		row := []string{m.Method, decimals(m.Points, 1), decimals(m.Hypervolume, 4), decimals(1000*m.Seconds, 1)}
		if c.IsBest(m) {
			row[len(row)-1] += "  <- best"
		}
		rows = append(rows, row)
	}
	return printTable(w, rows)
}
