package cluster

import (
	"context"
	"errors"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
)

// Describe implements [envs.Described]. A timeline has an assignment for each stint of a job, and names no devices.
func (in *Instance) Describe() envs.Description {
	const stepsForAJob = 100
	return envs.Description{
		Env: Name, Shape: new(Problem).Shape(), Rules: sim.Baselines(), Heuristics: append(sim.Baselines(), "greedy"),
		Size: stepsForAJob * float64(len(in.workload)), Timeline: in.timeline, Warnings: in.warnings,
	}
}

func (in *Instance) timeline(ctx context.Context, solution envs.Solution) (stints []envs.Assignment, _ error) {
	result, err := in.simulate(ctx, solution)
	if err != nil {
		return nil, err
	}
	for _, s := range result.Timeline {
		stints = append(stints, envs.Assignment{ID: result.Jobs[s.Job].Name, Start: s.Start, Finish: s.End, GPUs: s.GPUs})
	}
	return stints, nil
}

// simulate runs the episode or the scheduler behind a solution again.
func (in *Instance) simulate(ctx context.Context, solution envs.Solution) (*sim.Result, error) {
	if solution.Steps != nil {
		return in.Record(func(recorded envs.Instance) error {
			_, err := envs.Replay(ctx, recorded, solution)
			return err
		})
	}
	for _, rule := range sim.Baselines() {
		result, err := sim.Run(ctx, in.config, in.workload, sim.Baseline(rule))
		if err != nil || solutionOf(result).Objectives == solution.Objectives {
			return result, err
		}
	}
	return nil, errors.New("the solution is neither an episode's nor a scheduler's")
}
