package placement

import (
	"context"
	"strconv"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
)

// Describe implements [envs.Described]. Tasks and devices are named by their indices.
func (in *Instance) Describe() envs.Description {
	d := envs.Description{
		Env: Name, Shape: new(problem).Shape(), Heuristics: []string{"single", "greedy"}, Size: float64(in.Tasks()),
		Timeline: in.timeline, Limits: in.limits, Effort: envs.Effort{Moves: 10_000_000},
	}
	shared := sync.OnceValue(func() *terrain { return newTerrain(in) })
	d.Walker = func() envs.Walker { return shared().newWalker() }
	for device := range in.data.Devices {
		d.Devices = append(d.Devices, strconv.Itoa(device))
	}
	return d
}

// timeline lays the tasks end to end, since the time is a sum over them.
func (in *Instance) timeline(_ context.Context, solution envs.Solution) (tasks []envs.Assignment, _ error) {
	now := 0.0
	for task, device := range solution.Choices {
		finish := now + in.TaskTime(solution.Choices, int32(task))
		tasks = append(tasks, envs.Assignment{ID: strconv.Itoa(task), Device: strconv.Itoa(int(device)), Start: now, Finish: finish})
		now = finish
	}
	return tasks, nil
}
