package placement

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/heuristics"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// About implements [envs.DescribedProblem].
func (p *problem) About() envs.About {
	g := &p.settings.Generator
	return envs.About{
		Label: fmt.Sprintf("%d_%d", g.Jobs, g.Devices), Reader: p.reader, Summarize: summarize,
		Features: func() (envs.FeatureNames, error) { return feature.Names(p) },
		// There is a candidate for each job, and an option for each fog device and the cloud.
		MostOffered: func() (candidates, options int) { return g.Jobs, g.Devices + 1 },
	}
}

func (in *Instance) mostOffered() (candidates, options int) {
	return in.data.Jobs, len(in.data.Devices)
}

// Describe implements [envs.Described].
func (in *Instance) Describe() envs.Description {
	d := envs.Description{
		Env: Name, Shape: new(problem).Shape(), Heuristics: []string{"single", "greedy"}, Size: float64(in.Tasks()),
		Timeline: in.timeline, OmitSteps: true, Aiming: in.aiming, Effort: envs.Effort{Moves: 10_000_000},
		Warnings: in.warnings, Hardware: in.Devices, Genome: &envs.Genome{Decoder: in.Decoder},
		Identity: in.identity, Jittered: in.jittered, MostOffered: in.mostOffered,
		Rules: append([]envs.NamedRule{heuristics.Cloud(in, in.Cloud())}, heuristics.OnDevices(in, nil)...),
	}
	shared := sync.OnceValue(func() *adjacency { return newAdjacency(in) })
	d.Walker = func() envs.Walker { return shared().newWalker() }
	for device := range in.data.Devices {
		d.Devices = append(d.Devices, nameOf(in.data.DeviceNames, device))
	}
	return d
}

// timeline lays the tasks end to end, since the time is a sum over them.
func (in *Instance) timeline(_ context.Context, solution envs.Solution) (tasks []envs.Assignment, _ error) {
	now := 0.0
	for task, device := range solution.Choices {
		finish := now + in.TaskTime(solution.Choices, int32(task))
		tasks = append(tasks, envs.Assignment{
			ID: nameOf(in.data.TaskNames, task), Device: nameOf(in.data.DeviceNames, int(device)), Start: now, Finish: finish,
		})
		now = finish
	}
	return tasks, nil
}

func nameOf(names []string, index int) string {
	if names == nil {
		return strconv.Itoa(index)
	}
	return names[index]
}
