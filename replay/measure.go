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

// quickestHandover returns the time from the end of a task's last parent to its own start. Most tasks also wait for
// room, so it takes the least in each group, and the median of those.
func (s *Simulator) quickestHandover(starts []float64) (seconds float64, found bool) {
	least := map[string]float64{}
	for t, parents := range s.parents {
		gap := math.Inf(1)
		for _, d := range parents {
			gap = min(gap, starts[t]-starts[d.Parent]-s.w.Tasks[d.Parent].Work)
		}
		group := s.w.Tasks[t].GroupName()
		if other, seen := least[group]; len(parents) > 0 && (!seen || gap < other) {
			least[group] = max(gap, 0)
		}
	}
	return median(slices.Collect(maps.Values(least))), len(least) > 0
}

// quickestBurst returns the mean time between starts, in the quickest series of as many as could have begun at once.
func (s *Simulator) quickestBurst(starts []float64) (seconds float64, found bool) {
	s.length(Engine{})
	together, batch := map[float64]int{}, 0
	finishes := make([]float64, len(starts))
	for t, slot := range s.Tasks {
		together[slot.Start]++
		batch, finishes[t] = max(batch, together[slot.Start]), starts[t]+s.w.Tasks[t].Work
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
