package replay

import (
	"maps"
	"math"
	"slices"
)

// length returns the time of a run in which nothing is left to chance.
func (s *Simulator) length(e Engine) float64 { return s.Play(e, nil, nil).Time }

// The functions here read the constants off a run's starts. Their results are rough, but unlike the run's length
// they tell an overhead from a slow dispatch, which is what lets a fit carry over to another number of machines.

// Handover returns what a run's starts alone show of the overhead. In a crowded run even a group's quickest task may have
// waited for room, so it takes the lower quartile of the groups. It is not found unless some task has a parent.
func (r Run) Handover() (seconds float64, found bool) {
	if len(r.Starts) != len(r.Workflow.Tasks) {
		return 0, false
	}
	gaps := newGraph(r.Workflow).handovers(r.Starts)
	if len(gaps) == 0 {
		return 0, false
	}
	return rounded(gaps[len(gaps)/4]), true
}

// quickestHandover returns the median of the handovers.
func (s *Simulator) quickestHandover(starts []float64) (seconds float64, found bool) {
	gaps := s.handovers(starts)
	return median(gaps), len(gaps) > 0
}

// handovers returns in order each group's least time from the end of a task's last parent to the task's own start.
func (g *graph) handovers(starts []float64) []float64 {
	least := map[string]float64{}
	for t, parents := range g.parents {
		gap := math.Inf(1)
		for _, d := range parents {
			gap = min(gap, starts[t]-starts[d.Parent]-g.w.Tasks[d.Parent].Work)
		}
		group := g.w.Tasks[t].GroupName()
		if other, seen := least[group]; len(parents) > 0 && (!seen || gap < other) {
			least[group] = max(gap, 0)
		}
	}
	return slices.Sorted(maps.Values(least))
}

// quickestBurst returns the mean time between starts, in the quickest series of as many as could have begun at once.
func (s *Simulator) quickestBurst(starts []float64) (seconds float64, found bool) {
	s.length(Engine{})
	together := map[float64]int{}
	batch := 0
	finishes := make([]float64, len(starts))
	for t, slot := range s.Tasks {
		together[slot.Start]++
		batch = max(batch, together[slot.Start])
		finishes[t] = starts[t] + s.w.Tasks[t].Work
	}
	starts = slices.Sorted(slices.Values(starts))
	slices.Sort(finishes)
	// The engine may have a limit of its own on the tasks that run at once.
	peak := 0
	for i, start := range starts {
		finished, _ := slices.BinarySearch(finishes, start)
		peak = max(peak, i+1-finished)
	}
	gaps := min(batch, peak) - 1
	if gaps < 1 {
		return 0, false
	}
	seconds = math.Inf(1)
	for i := gaps; i < len(starts); i++ {
		seconds = min(seconds, (starts[i]-starts[i-gaps])/float64(gaps))
	}
	return seconds, true
}
