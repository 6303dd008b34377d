package workflow

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// effort is a second or two on two cores, and less for a few tasks. An episode and an annealer's move take time in
// proportion to the graph's size, so a large one gets fewer.
func (in *Instance) effort() envs.Effort {
	const movesForAPair, work = 1500, 180e6
	const episodesForATask, steps, fewestEpisodes = 25, 70_000, 3
	tasks := float64(in.Tasks())
	size := tasks + float64(len(in.data.Dependencies))/3 + 2*float64(len(in.devices))
	return envs.Effort{
		Episodes: max(int(min(episodesForATask*tasks, steps/in.size())), fewestEpisodes),
		Moves:    int(min(movesForAPair*tasks*tasks, work/size)),
	}
}

// byStart returns a solution's tasks in the order in which they run. Parents still come first.
func (in *Instance) byStart(s envs.Solution) []int32 {
	table, slots := in.newTimetable(), make([]envs.Slot, in.Tasks())
	for _, task := range s.Order {
		slots[task] = table.Place(task, s.Choices[task])
	}
	order := slices.Clone(s.Order)
	sortByStart(order, slots)
	return order
}

func sortByStart(order []int32, slots []envs.Slot) {
	slices.SortStableFunc(order, func(a, b int32) int {
		switch x, y := slots[a], slots[b]; {
		case x == y:
			return 0
		case x.Start < y.Start || x.Start == y.Start && x.Finish < y.Finish:
			return -1
		}
		return 1
	})
}
