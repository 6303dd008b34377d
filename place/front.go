package place

import (
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/replay"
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
	Fleet *fleet.Spec       `json:"plan,omitempty"`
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

// Within returns the schedules that meet a deadline and a budget, either of which may be infinite. The first is the
// fastest of them; see also [Front.Cheapest].
func (f Front) Within(deadline, budget float64) Front {
	misses := func(s Schedule) bool { return !replay.Within(s.Time, deadline) || !replay.Within(s.Cost, budget) }
	return slices.DeleteFunc(slices.Clone(f), misses)
}

// Cheapest returns the fastest of the schedules that are within a hundred-thousandth of the least cost. The front must
// not be empty.
func (f Front) Cheapest() Schedule {
	const tie = 1 + 1e-5 // no runtime is known that well
	return f[sort.Search(len(f), func(i int) bool { return f[i].Cost <= f[len(f)-1].Cost*tie })]
}
