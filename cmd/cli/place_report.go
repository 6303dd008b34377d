package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/validate"
)

// print shows the front, and what each method added to it. chosen is an index in the front, or -1.
func (o *placeOptions) print(w io.Writer, r *place.Result, chosen int, met bool) error {
	front, listed := r.Front, spaced(r.Front, o.rows)
	if chosen >= 0 && !slices.Contains(listed, chosen) {
		listed = slices.Sorted(slices.Values(append(listed, chosen)))
	}
	fmt.Fprintf(w, "%s: %s on %s; %s", o.file, count(len(front[0].Tasks), "task"), count(len(r.Devices), "device"), count(len(front), "schedule"))
	if len(listed) < len(front) {
		fmt.Fprintf(w, ", of which %d are listed (--rows 0 lists all)", len(listed))
	}
	fmt.Fprintf(w, "\n\n")
	rows := [][]string{{"time", "cost", "devices", "method"}}
	for _, i := range listed {
		used := map[string]bool{}
		for _, t := range front[i].Tasks {
			used[t.Device] = true
		}
		method := front[i].Method
		if i == chosen {
			method += map[bool]string{true: "  <- chosen", false: "  <- nearest"}[met]
		}
		rows = append(rows, []string{roundedUp(front[i].Time), roundedUp(front[i].Cost), strconv.Itoa(len(used)), method})
	}
	if err := printTable(w, rows); err != nil {
		return err
	}
	fmt.Fprintln(w)
	return printTable(w, effortRows(r, !o.interrupted && (len(o.Methods) > 0 || o.Search.Seconds == 0)))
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
