package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

// print shows the front, what each method added to it, and the answer. The answer to a limit comes first.
func (o *placeOptions) print(w io.Writer, r *place.Result, choice choice) error {
	if r.Fleet != nil {
		return o.printForEngine(w, r, choice)
	}
	var answer, blocks []pictures.Block
	if choice.answer != nil {
		answer = o.shortened(choice.answer.blocks(choice.name(), o.calibrated()), terminalRows)
	}
	answersLimit := choice.limited && len(answer) > 0
	if !answersLimit || o.details || len(o.Methods) > 0 {
		blocks = append(blocks, pictures.Block{Rows: effortRows(r, !o.interrupted && (len(o.Methods) > 0 || o.Search.Seconds == 0))})
	}
	if r.Shop != nil {
		blocks = append(blocks, o.shortened(o.shopBlocks(r, choice, choice.Schedule), terminalRows)...)
	} else if o.bounds != nil && o.bounds.Time > 0 && o.Weights == nil {
		blocks = append(blocks, pictures.Block{Text: boundsText(r.Front, r.Workflow, o.bounds)})
	}
	if !answersLimit {
		return cmp.Or(o.printFront(w, r, choice), printBlocks(w, append(blocks, answer...)))
	}
	fmt.Fprintf(w, "%s: %s\n", o.file, sizeText(r))
	err := printBlocks(w, answer)
	fmt.Fprintln(w)
	return cmp.Or(err, o.printFront(w, r, choice), printBlocks(w, blocks))
}

func (o *placeOptions) printFront(w io.Writer, r *place.Result, choice choice) error {
	front := r.Front
	listed := place.Front{}
	for _, i := range spaced(front, len(r.Objectives), o.rows) {
		listed = append(listed, front[i])
	}
	marked := choice.limited || r.Shop != nil && !choice.alone // a shop's is told of below in any case
	isChosen := func(s place.Schedule) bool { return marked && s.Objectives == choice.Objectives }
	if marked && !slices.ContainsFunc(listed, isChosen) {
		listed = append(listed, choice.Schedule)
		slices.SortStableFunc(listed, func(a, b place.Schedule) int { return cmp.Compare(a.Time, b.Time) })
	}
	fmt.Fprintf(w, "%s: %s; %s", o.file, sizeText(r), count(len(front), "schedule"))
	if len(listed) < len(front) {
		fmt.Fprintf(w, ", of which %d are listed (--rows 0 lists all)", len(listed))
	}
	fmt.Fprintf(w, "\n\n")
	rows := [][]string{append(headings(r), "devices", "late jobs", "method")}
	for _, s := range listed {
		method := s.Method
		devices := ""
		if isChosen(s) {
			method += "  <- " + choice.mark()
		}
		if s.Tasks != nil && r.Shop == nil {
			devices = strconv.Itoa(usedDevices(s))
		}
		rows = append(rows, append(figures(r, s.Objectives), devices, lateJobsCell(s.Jobs), method))
	}
	return printTable(w, withoutEmptyColumns(rows))
}

func sizeText(r *place.Result) string {
	first := r.Front[0]
	switch {
	case r.Shop != nil:
		return fmt.Sprintf("%s with %s on %s",
			count(len(r.Shop.Jobs), "job"), count(len(first.Tasks), "operation"), count(len(r.Devices), "machine"))
	case first.Tasks == nil:
		return count(len(first.Steps), "step")
	case r.Devices == nil:
		return count(len(first.Tasks), "task")
	}
	return count(len(first.Tasks), "task") + " on " + count(len(r.Devices), "device")
}

// figures writes some totals, so that each can be given as a limit.
func figures(r *place.Result, totals envs.Objectives) (cells []string) {
	for i := range r.Objectives {
		cells = append(cells, writer(r, i, roundedUp)(totals.At(i)))
	}
	return cells
}

// writer returns how to write an objective: a shop's seconds as in 1h30m, and all else as a number.
func writer(r *place.Result, objective int, number func(float64) string) func(float64) string {
	if r.Shop != nil && r.Objectives[objective].Unit == "s" {
		return hoursAndMinutes
	}
	return number
}

// headings names the objectives, with a shop's units where [figures] does not show them.
func headings(r *place.Result) []string {
	names := r.Objectives.Names()
	for i, objective := range r.Objectives {
		if r.Shop != nil && objective.Unit != "" && objective.Unit != "s" {
			names[i] += " (" + objective.Unit + ")"
		}
	}
	return names
}

func totalsText(r *place.Result, totals envs.Objectives) string {
	parts := figures(r, totals)
	for i, objective := range r.Objectives {
		parts[i] = objective.Name + " " + parts[i]
		if objective.Unit != "" && (r.Shop == nil || objective.Unit != "s") {
			parts[i] += " " + objective.Unit
		}
	}
	return strings.Join(parts, ", ")
}

// leastOf returns the headings of the least of each objective.
func leastOf(objectives envs.ObjectiveList) (headings []string) {
	for _, name := range objectives.Names() {
		headings = append(headings, "least "+name)
	}
	return headings
}

func usedDevices(s place.Schedule) int {
	used := map[string]bool{}
	for _, t := range s.Tasks {
		used[t.Device] = true
	}
	return len(used)
}

func progressLine(p solve.Progress) string {
	if len(p.Front) == 0 {
		return "running " + p.Method
	}
	text := fmt.Sprintf("%s is %.0f%% done: %s", p.Method, 100*p.Done, count(len(p.Front), "schedule"))
	least, _ := pareto.Bounds(p.Front)
	for i, heading := range leastOf(p.Objectives) {
		text += ", " + heading + " " + roundedUp(least.At(i))
	}
	return text
}

// effortRows counts the policy's episodes if they were played in whole, and not cut short by the clock or an interrupt.
func effortRows(r *place.Result, whole bool) [][]string {
	rows := [][]string{slices.Concat([]string{"method", "on the front"}, leastOf(r.Objectives), []string{"search"})}
	for _, e := range r.Efforts {
		search := fmt.Sprintf("%.3f s", e.Seconds)
		if e.Method == solve.Policy && whole {
			search += fmt.Sprintf(", %d greedy and %d sampled episodes", r.Greedy, r.Sampled)
		}
		least, _ := pareto.Bounds(e.Points)
		found := fmt.Sprintf("%d of %d", onFront(r.Front, e), len(e.Points))
		rows = append(rows, slices.Concat([]string{e.Method, found}, figures(r, least), []string{search}))
	}
	return rows
}

// onFront counts a method's points that are on the front, whichever method has the credit for them. For the search that
// follows all the methods, it counts those that the search added.
func onFront(front place.Front, e solve.Effort) (count int) {
	for _, s := range front {
		added := e.Method != solve.SharedSearch || strings.HasSuffix(s.Method, validate.SearchSuffix)
		if added && slices.Contains(e.Points, pareto.Rounded(s.Objectives)) {
			count++
		}
	}
	return count
}
