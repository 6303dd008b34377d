package cluster

import (
	"context"
	"errors"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
)

// Instance is a workload on a cluster.
type Instance struct {
	config   sim.Config
	warnings []string // of the file that it was read from
	workload []sim.Request
	scalings []*scaling // of each job
	scale    envs.Objectives
	horizon  float64               // as in [Settings]
	watch    func(*sim.Simulation) // or nil
}

// NewInstance checks a workload, whose applications must be those of [Problem.Traces].
func (p *Problem) NewInstance(workload []sim.Request) (*Instance, error) {
	return p.newInstance(p.settings.Cluster, workload)
}

func (p *Problem) newInstance(config sim.Config, workload []sim.Request) (*Instance, error) {
	if _, err := sim.New(config, workload); err != nil {
		return nil, err
	}
	in := &Instance{config: config, workload: workload, horizon: p.settings.Horizon}
	work := 0.0
	for _, r := range workload {
		m := p.scalings.of(r.Application)
		in.scalings = append(in.scalings, m)
		work += m.work
	}
	work = max(work, 1)
	in.scale = envs.Objectives{Time: gpuSecondWeight * work / float64(len(workload)), Cost: work / 3600}
	return in, nil
}

// gpuSecondWeight is what a GPU-second counts against a second of one job's waiting, at equal weights.
// It is the same for every workload, so that a weight tells the policy nothing about the jobs to come.
const gpuSecondWeight = 0.25

// Scale implements [envs.Instance]. Cost counts in units of the least GPU-hours that the jobs need, and time in units
// of a quarter of a job's mean need.
func (in *Instance) Scale() envs.Objectives { return in.scale }

func solutionOf(result *sim.Result) envs.Solution {
	summary := result.Summary()
	solution := envs.Solution{Objectives: envs.Objectives{Time: summary.Mean, Cost: summary.GPUHours}}
	solution.Choices = make([]int32, summary.Jobs)
	for _, stint := range result.Timeline {
		solution.Choices[stint.Job] = max(solution.Choices[stint.Job], int32(stint.GPUs))
	}
	return solution
}

// Watched returns the same instance, whose episodes show their cluster to watch before each round of choices. It
// must change nothing.
func (in *Instance) Watched(watch func(*sim.Simulation)) *Instance {
	watched := *in
	watched.watch = watch
	return &watched
}

// Record returns the simulation behind an episode. play must play one, to its end, on the instance that it is given.
func (in *Instance) Record(play func(envs.Instance) error) (*sim.Result, error) {
	r := &recorder{Instance: in}
	if err := play(r); err != nil {
		return nil, err
	}
	if r.latest == nil || !r.latest.Done() {
		return nil, errors.New("no episode was played to its end")
	}
	return r.latest.Result(), nil
}

type recorder struct {
	*Instance
	latest *sim.Simulation
}

func (r *recorder) Start(ctx context.Context, weight envs.Goal) (envs.Episode, error) {
	e, err := r.start(ctx, weight)
	if err != nil {
		return nil, err
	}
	r.latest = e.cluster
	return e, nil
}
