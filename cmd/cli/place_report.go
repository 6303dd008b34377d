package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/validate"
)

// print shows the front, what each method added to it, and the answer.
func (o *placeOptions) print(w io.Writer, r *place.Result, choice choice) error {
	err := o.printFront(w, r, choice)
	blocks := []pictures.Block{{Rows: effortRows(r, !o.interrupted && (len(o.Methods) > 0 || o.Search.Seconds == 0))}}
	if o.bounds != nil && o.bounds.Time > 0 && o.Weight == nil {
		blocks = append(blocks, pictures.Block{Text: boundsText(r.Front, r.Workflow, o.bounds)})
	}
	if choice.answer != nil {
		blocks = append(blocks, o.shortened(choice.answer.blocks(choice.name(), o.Overhead != nil), terminalRows)...)
	}
	for _, b := range blocks {
		if b.Text != "" {
			fmt.Fprintf(w, "\n%s\n", b.Text)
		}
		if b.Rows != nil {
			fmt.Fprintln(w)
			err = cmp.Or(err, printTable(w, b.Rows))
		}
	}
	return err
}

func (o *placeOptions) printFront(w io.Writer, r *place.Result, choice choice) error {
	front, listed := r.Front, place.Front{}
	for _, i := range spaced(front, o.rows) {
		listed = append(listed, front[i])
	}
	isChosen := func(s place.Schedule) bool { return choice.limited && s.Objectives == choice.Objectives }
	if choice.limited && !slices.ContainsFunc(listed, isChosen) {
		listed = append(listed, choice.Schedule)
		slices.SortStableFunc(listed, func(a, b place.Schedule) int { return cmp.Compare(a.Time, b.Time) })
	}
	fmt.Fprintf(w, "%s: %s on %s; %s", o.file, count(len(front[0].Tasks), "task"), count(len(r.Devices), "device"), count(len(front), "schedule"))
	if len(listed) < len(front) {
		fmt.Fprintf(w, ", of which %d are listed (--rows 0 lists all)", len(listed))
	}
	fmt.Fprintf(w, "\n\n")
	rows := [][]string{{"time", "cost", "devices", "method"}}
	for _, s := range listed {
		method := s.Method
		if isChosen(s) {
			method += map[bool]string{true: "  <- chosen", false: "  <- nearest"}[choice.missed == nil]
		}
		rows = append(rows, []string{roundedUp(s.Time), roundedUp(s.Cost), strconv.Itoa(usedDevices(s)), method})
	}
	return printTable(w, rows)
}

func usedDevices(s place.Schedule) int {
	used := map[string]bool{}
	for _, t := range s.Tasks {
		used[t.Device] = true
	}
	return len(used)
}

func progressLine(p place.Progress) string {
	if len(p.Front) == 0 {
		return "running " + p.Method
	}
	return fmt.Sprintf("%s is %.0f%% done: %s, least time %s, least cost %s",
		p.Method, 100*p.Done, count(len(p.Front), "schedule"), roundedUp(p.Front[0].Time), roundedUp(p.Front[len(p.Front)-1].Cost))
}

// effortRows counts the policy's episodes if they were played in whole, and not cut short by the clock or an interrupt.
func effortRows(r *place.Result, whole bool) [][]string {
	rows := [][]string{{"method", "on the front", "least time", "least cost", "search"}}
	for _, e := range r.Efforts {
		search := fmt.Sprintf("%.3f s", e.Seconds)
		if e.Method == policyMethod && whole {
			search += fmt.Sprintf(", %d greedy and %d sampled episodes", r.Greedy, r.Sampled)
		}
		rows = append(rows, []string{
			e.Method, fmt.Sprintf("%d of %d", onFront(r.Front, e), len(e.Points)),
			roundedUp(e.Points[0].Time), roundedUp(e.Points[len(e.Points)-1].Cost), search,
		})
	}
	return rows
}

// onFront counts a method's points that are on the front, whichever method has the credit for them. For the search that
// follows all the methods, it counts those that the search added.
func onFront(front place.Front, e place.Effort) (count int) {
	for _, s := range front {
		added := e.Method != place.SharedSearch || strings.HasSuffix(s.Method, validate.SearchSuffix)
		if added && slices.Contains(e.Points, pareto.Rounded(s.Objectives)) {
			count++
		}
	}
	return count
}

// along returns how far a schedule is from the fastest in time and from the cheapest in cost, each from 0 to 1.
// The front has at least two schedules.
func along(front place.Front, i int) (time, cost float64) {
	fastest, cheapest := front[0], front[len(front)-1]
	return (front[i].Time - fastest.Time) / (cheapest.Time - fastest.Time), (front[i].Cost - cheapest.Cost) / (fastest.Cost - cheapest.Cost)
}

// spaced returns the indices of at most count schedules, about evenly spaced along the front, or all for zero.
func spaced(front place.Front, count int) (indices []int) {
	reached := -1.0
	for i := range front {
		mark := float64(i)
		if count > 0 && len(front) > count {
			time, cost := along(front, i)
			mark = math.Floor((time + 1 - cost) / 2 * float64(count-1))
		}
		if mark > reached {
			indices, reached = append(indices, i), mark
		}
	}
	return indices
}

// knee returns the index of the schedule that comes nearest to being both the fastest and the cheapest.
func knee(front place.Front) (best int) {
	for i := 1; i < len(front); i++ {
		if math.Hypot(along(front, i)) < math.Hypot(along(front, best)) {
			best = i
		}
	}
	return best
}
