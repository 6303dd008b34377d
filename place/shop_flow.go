package place

import (
	"cmp"
	"slices"
)

// Level is a quantity's value from a time until the next level's.
type Level struct{ Time, Value float64 }

// WorkInProgress returns the number of jobs that have been released and have not finished, over time.
func (p ShopPlan) WorkInProgress() (levels []Level) {
	var changes []Level
	for j, job := range p.Jobs() {
		changes = append(changes, Level{p.Shop.Jobs[j].Release, 1}, Level{job.Finish, -1})
	}
	slices.SortFunc(changes, func(a, b Level) int { return cmp.Compare(a.Time, b.Time) })
	present := 0.0
	for i, change := range changes {
		present += change.Value
		if i == len(changes)-1 || changes[i+1].Time > change.Time {
			levels = append(levels, Level{change.Time, present})
		}
	}
	return levels
}

// MachineUse divides the makespan into equal periods. For each it returns the share of the machines' time that goes
// into processing, and the share that goes into set-ups.
func (p ShopPlan) MachineUse(periods int) (processing, settingUp []Level) {
	makespan := 0.0
	for _, task := range p.Tasks {
		makespan = max(makespan, task.Finish)
	}
	if makespan == 0 {
		return nil, nil
	}
	length := makespan / float64(periods)
	for i := range periods {
		processing = append(processing, Level{Time: float64(i) * length})
	}
	settingUp = slices.Clone(processing)
	add := func(levels []Level, from, to float64) {
		for i := max(int(from/length), 0); i < periods && levels[i].Time < to; i++ {
			overlap := min(to, levels[i].Time+length) - max(from, levels[i].Time)
			levels[i].Value += overlap / length / float64(len(p.Shop.Machines))
		}
	}
	for _, task := range p.Tasks {
		add(processing, task.Start, task.Finish)
		add(settingUp, task.Start-task.Setup, task.Start)
	}
	return processing, settingUp
}
