package place

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/fleet"
)

// Front holds schedules that no other dominates, in the order of the first objective. With time and cost, that is from the
// fastest to the cheapest.
type Front []Schedule

// Schedule says where and when every task runs.
type Schedule struct {
	envs.Objectives
	// Named holds the same totals by the objectives' names.
	Named map[string]float64 `json:"objectives,omitempty"`
	// Method found it: "ppo" for the policy, or a baseline's name. It ends in "+search" if search touched it.
	Method string `json:"method"`
	// Fleet is nil unless it is a plan for an engine. The rest then tells of that engine's typical run, and so does
	// Point, which a file does not hold.
	Fleet *fleet.Plan       `json:"plan,omitempty"`
	Point *fleet.Point      `json:"-"`
	Tasks []envs.Assignment `json:"tasks,omitempty"` // in the instance's order
	// Jobs says how each of a shop's jobs fares.
	Jobs []JobTimes `json:"jobs,omitempty"`
	// Steps holds each decision's node and its option's ID, unless the environment's Tasks tell all.
	Steps [][2]int32 `json:"steps,omitempty"`
}

// Points returns the schedules' totals.
func (f Front) Points() (points []envs.Objectives) {
	for _, s := range f {
		points = append(points, s.Objectives)
	}
	return points
}

// rounding is how far past a limit a total may be, since it is a sum of rounded numbers.
const rounding = 1 + 1e-9

// Within returns the schedules that meet a deadline and a budget, either of which may be infinite. Choose among them
// with [Front.Fastest] or [Front.Cheapest].
func (f Front) Within(deadline, budget float64) Front {
	return slices.DeleteFunc(slices.Clone(f), func(s Schedule) bool { return !(s.Time <= deadline*rounding && s.Cost <= budget*rounding) })
}

// tie is the ratio up to which two times, or two costs, count as equal in a choice. No runtime is known that well.
const tie = 1 + 1e-5

// Fastest returns the cheapest of the schedules that are within a hundred-thousandth of the least time. The front must
// not be empty.
func (f Front) Fastest() Schedule {
	return f[sort.Search(len(f), func(i int) bool { return f[i].Time > f[0].Time*tie })-1]
}

// Cheapest returns the fastest of the schedules that are within a hundred-thousandth of the least cost. The front must
// not be empty.
func (f Front) Cheapest() Schedule {
	return f[sort.Search(len(f), func(i int) bool { return f[i].Cost <= f[len(f)-1].Cost*tie })]
}

// WriteJSON writes the front with every schedule, one on each line.
func (f Front) WriteJSON(w io.Writer) error { return f.writeJSON(w, "") }

// writeJSON puts some more JSON after the front's list.
func (f Front) writeJSON(w io.Writer, more string) error {
	// The buffer keeps its first error for Flush to return.
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"format_version":%d,"front":[`+"\n", formatVersion)
	for i, schedule := range f {
		line, err := json.Marshal(schedule)
		if err != nil {
			return err
		}
		if i+1 < len(f) {
			line = append(line, ',')
		}
		_, _ = out.Write(append(line, '\n'))
	}
	_, _ = out.WriteString("]" + more + "}\n")
	return out.Flush()
}
