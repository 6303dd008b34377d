package cli

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/solve"
)

// shares returns where each schedule lies in the front's range of each objective, from 0 at the least to 1 at the most.
func shares(front place.Front) []envs.Objectives {
	points := front.Points()
	least, most := pareto.Bounds(points)
	for i, p := range points {
		points[i] = p.Minus(least).Over(most.Minus(least))
	}
	return points
}

// spaced returns the indices of at most count schedules, about evenly spread over the front, or all for zero.
func spaced(front place.Front, objectives, count int) (indices []int) {
	points := shares(front)
	if objectives > 2 && count > 0 && len(front) > count {
		return scattered(points, objectives, count)
	}
	reached := -1.0
	for i, p := range points {
		mark := float64(i)
		if count > 0 && len(front) > count {
			mark = math.Floor((p.Time + 1 - p.Cost) / 2 * float64(count-1))
		}
		if mark > reached {
			indices = append(indices, i)
			reached = mark
		}
	}
	return indices
}

// scattered takes the least in each objective, and then each time the point that is furthest from those that it has.
func scattered(points []envs.Objectives, objectives, count int) (indices []int) {
	room := slices.Repeat([]float64{math.Inf(1)}, len(points))
	for turn := 0; len(indices) < count; turn++ {
		next := slices.Index(room, slices.Max(room))
		if turn < objectives {
			next = slices.IndexFunc(points, func(p envs.Objectives) bool { return p.At(turn) == 0 })
		}
		if slices.Contains(indices, next) && turn < objectives {
			continue
		}
		indices = append(indices, next)
		for i, p := range points {
			apart := p.Minus(points[next])
			room[i] = min(room[i], apart.Dot(apart))
		}
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

// balanced returns the index of the front's knee or, online, of the best schedule at even weights. There, the far end
// of a front is an overloaded shop whose queues only grow, which would pull the knee along.
func balanced(r *place.Result) int {
	if r.Online {
		return solve.Choose(r.Front.Points(), envs.Even(len(r.Objectives)), r.Scale)
	}
	return knee(r.Front)
}

// knee returns the index of the schedule that comes nearest to being the least in every objective.
func knee(front place.Front) (best int) {
	points := shares(front)
	for i, p := range points {
		if p.Dot(p) < points[best].Dot(points[best]) {
			best = i
		}
	}
	return best
}
