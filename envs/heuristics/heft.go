package heuristics

import (
	"context"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

// Hosts returns, for each task, the devices that can run it.
func Hosts(s Schedulable) [][]int32 {
	count := int32(len(s.Devices()))
	all := make([][]int32, s.Tasks())
	var allowed, previous []int32
	for task := range int32(len(all)) {
		allowed = allowed[:0]
		for device := range count {
			if !math.IsInf(s.Duration(task, device), 1) {
				allowed = append(allowed, device)
			}
		}
		if !slices.Equal(allowed, previous) { // most tasks can share one list
			previous = slices.Clone(allowed)
		}
		all[task] = previous
	}
	return all
}

// soonest returns the first of the devices on which a task would finish earliest.
func soonest(table Timetable, task int32, devices []int32) (best int32, slot envs.Slot) {
	for i, device := range devices {
		if tried, _ := table.Try(task, device); i == 0 || tried.Finish < slot.Finish {
			best, slot = device, tried
		}
	}
	return best, slot
}

// heft is HEFT (Topcuoglu et al., 2002): by falling upward rank, each task goes where it finishes first.
func heft(ctx context.Context, s Schedulable) ([]envs.Solution, error) {
	var solution envs.Solution
	table := s.NewTimetable()
	allowed := Hosts(s)
	for _, task := range s.Ranked() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		device, _ := soonest(table, task, allowed[task])
		table.Place(task, device)
		solution.Choose(task, device)
	}
	solution.Objectives = table.Objectives()
	return []envs.Solution{solution}, nil
}

// moheftKeeps is how many partial schedules MOHEFT carries from one task to the next.
const moheftKeeps = 20

// partial is a schedule of the first tasks by rank.
type partial struct {
	table Timetable
	last  *choice
}

// choice is a task's device, after the choice for the task before it.
type choice struct {
	device int32
	before *choice
}

// growth is a way to extend a partial schedule.
type growth struct {
	from   int
	device int32
}

// moheft is MOHEFT (Durillo et al., 2012): it tries each task on every device in every kept schedule, and keeps
// the best by non-dominated sorting and crowding distance.
func moheft(ctx context.Context, s Schedulable) (front []envs.Solution, err error) {
	kept := []partial{{table: s.NewTimetable()}}
	allowed := Hosts(s)
	var spare []Timetable
	var growths []growth
	var points []envs.Objectives
	seen := map[envs.Objectives]bool{}
	for _, task := range s.Ranked() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		growths, points = growths[:0], points[:0]
		clear(seen)
		for from, p := range kept {
			for _, device := range allowed[task] {
				if _, totals := p.table.Try(task, device); !seen[pareto.Rounded(totals)] {
					seen[pareto.Rounded(totals)] = true
					growths = append(growths, growth{from, device})
					points = append(points, pareto.Rounded(totals))
				}
			}
		}
		var chosen []growth
		for _, i := range pareto.RankAndCrowding(points)[:min(len(points), moheftKeeps)] {
			chosen = append(chosen, growths[i])
		}
		kept, spare = grow(kept, chosen, task, spare)
	}
	for _, p := range kept {
		solution := envs.Solution{Objectives: p.table.Objectives(), Order: s.Ranked(), Choices: make([]int32, s.Tasks())}
		for _, task := range slices.Backward(solution.Order) {
			solution.Choices[task] = p.last.device
			p.last = p.last.before
		}
		front = append(front, solution)
	}
	return front, nil
}

// grow places a task as each of chosen says. The last growth of a schedule takes over its timetable, and the others
// copy it into the memory of those that were dropped.
func grow(kept []partial, chosen []growth, task int32, spare []Timetable) (grown []partial, stillSpare []Timetable) {
	uses := make([]int, len(kept))
	for _, g := range chosen {
		uses[g.from]++
	}
	for from, count := range uses {
		if count == 0 {
			spare = append(spare, kept[from].table)
		}
	}
	for _, g := range chosen {
		table := kept[g.from].table
		uses[g.from]--
		if uses[g.from] > 0 {
			var memory Timetable
			if last := len(spare) - 1; last >= 0 {
				memory, spare = spare[last], spare[:last]
			}
			table = table.Clone(memory)
		}
		table.Place(task, g.device)
		grown = append(grown, partial{table, &choice{g.device, kept[g.from].last}})
	}
	return grown, spare
}
