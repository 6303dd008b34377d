package cluster

import (
	"context"
	"errors"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// About implements [envs.DescribedProblem].
func (p *Problem) About() envs.About {
	return envs.About{
		Note: p.settings.Note(), Warnings: p.warnings, Files: p.files, MostOffered: p.mostOffered, Summarize: summarize,
		Features: func() (envs.FeatureNames, error) { return feature.Names(p) },
	}
}

// Describe implements [envs.Described]. A timeline has an assignment for each stint of a job, and names no devices.
func (in *Instance) Describe() envs.Description {
	const stepsForAJob = 100
	return envs.Description{
		Env: Name, Shape: new(Problem).Shape(), Rules: in.namedRules(), Renumbers: true,
		Heuristics: append(sim.Baselines(), "greedy"),
		Size:       stepsForAJob * float64(len(in.workload)), Timeline: in.timeline, OmitSteps: true, Warnings: in.warnings,
	}
}

// namedRules returns the schedulers of [sim.Baselines], which work outside episodes.
func (in *Instance) namedRules() (rules []envs.NamedRule) {
	for _, name := range sim.Baselines() {
		front := func(ctx context.Context) ([]envs.Solution, error) {
			result, err := sim.Run(ctx, in.config, in.workload, sim.Baseline(name))
			if err != nil {
				return nil, err
			}
			return []envs.Solution{solutionOf(result)}, nil
		}
		rules = append(rules, envs.NamedRule{Name: name, Front: front})
	}
	return rules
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

// mostOffered is as in [envs.About]. A job is offered a pause and each size at two batches, and on the size that it
// holds it may also stay, at either batch.
func (p *Problem) mostOffered() (candidates, options int) {
	for _, a := range p.set.Applications() {
		options = max(options, 1+2*len(p.scalings.of(a).sizes)+2)
	}
	return maxCandidates, options
}
