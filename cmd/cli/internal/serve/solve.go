package serve

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/ppo/sweep"
	"github.com/ppotrain/ppotrain/validate"
)

// Limits on a Solve.
const (
	maxWork     = 1_000_000 // tasks times episodes
	maxWorkload = 10_000    // jobs
	// The default number of episodes is usualWork over the tasks, within these.
	usualWork, fewestEpisodes, mostEpisodes = 30_000, 11, 300
)

// Solve implements [wire.AgentHandler].
func (a *Agent) Solve(ctx context.Context, r *wire.SolveRequest) (*wire.SolveResponse, error) {
	if err := a.checkSolve(r); err != nil {
		return nil, err
	}
	select {
	case a.solving <- struct{}{}:
		defer func() { <-a.solving }()
	default:
		return nil, busy("the agent is solving as many instances as it takes")
	}
	solve := a.place
	if r.GetWorkload() != nil {
		solve = a.simulate
	}
	front, err := solve(ctx, r)
	if fault.IsInput(err) || errors.Is(err, traces.ErrUnmeasured) || errors.Is(err, sim.ErrTooLong) {
		return nil, connect.NewError(connect.CodeInvalidArgument, err)
	}
	return &wire.SolveResponse{Front: front}, cmp.Or(ctx.Err(), err)
}

func (a *Agent) checkSolve(r *wire.SolveRequest) error {
	switch s := &a.subject; {
	case a.draining.Load():
		return busy("the agent is shutting down")
	case r.GetInstance() == nil:
		return invalid("the request needs one of workflow, placement and workload")
	case r.TimeWeight != nil && !envs.Weight(r.GetTimeWeight()).Valid():
		return invalid("time_weight is %v; it must be from 0 to 1", r.GetTimeWeight())
	case r.GetEpisodes() < 0 || r.GetSamples() < 0:
		return invalid("episodes and samples must not be negative")
	case r.GetWorkflow().GetBilling() != "" && new(workflow.Billing).Set(r.GetWorkflow().GetBilling()) != nil:
		return invalid("billing is %.40q; it must be lease or busy", r.GetWorkflow().GetBilling())
	case kindOf(r) != s.Settings.Env:
		return failure(connect.CodeFailedPrecondition, "this agent serves the environment %s, and the instance is one of %s", s.Settings.Env, kindOf(r))
	case s.Dir == "" && !s.BuiltIn:
		return failure(connect.CodeFailedPrecondition, "this agent has no trained policy, and answers steps alone")
	case s.Dir != "" && len(logs.Folder(s.Dir).Trained()) == 0:
		return busy("the agent has no checkpoint yet")
	}
	return nil
}

func kindOf(r *wire.SolveRequest) string {
	switch {
	case r.GetWorkflow() != nil:
		return workflow.Name
	case r.GetPlacement() != nil:
		return placement.Name
	}
	return cluster.Name
}

func (a *Agent) place(ctx context.Context, r *wire.SolveRequest) (front []*wire.Schedule, err error) {
	o, tasks := place.DefaultOptions(), max(len(r.GetWorkflow().GetTasks()), len(r.GetPlacement().GetWork()), 1)
	o.Dir, o.Methods, o.Billing, o.Threads = a.subject.Dir, []string{"ppo"}, r.GetWorkflow().GetBilling(), 1
	o.Episodes, o.Samples = cmp.Or(int(r.GetEpisodes()), min(max(usualWork/tasks, fewestEpisodes), mostEpisodes)), int(r.GetSamples())
	if r.TimeWeight != nil {
		o.Weight, o.Episodes = new(envs.Weight(r.GetTimeWeight())), 1
	}
	if (o.Episodes+o.Samples)*max(tasks, 100) > maxWork {
		return nil, failure(connect.CodeResourceExhausted, "%d episodes of %d tasks pass the limit of %d steps, at 100 or more an episode", o.Episodes+o.Samples, tasks, maxWork)
	}
	var result *place.Result
	if sent := r.GetPlacement(); sent != nil {
		var data gen.Placement
		if data, err = readPlacement(sent); err == nil {
			result, err = place.Placement(ctx, data, o)
		}
	} else {
		var w *gen.Workflow
		if w, err = readWorkflow(r.GetWorkflow()); err == nil {
			result, err = place.Workflow(ctx, w, o)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, s := range result.Front {
		schedule := &wire.Schedule{Time: &s.Time, Cost: &s.Cost}
		for _, t := range s.Tasks {
			schedule.Tasks = append(schedule.Tasks, &wire.Assignment{Id: t.ID, Device: t.Device, Start: &t.Start, Finish: &t.Finish})
		}
		front = append(front, schedule)
	}
	return front, nil
}

// simulate plays one greedy episode at each weight.
func (a *Agent) simulate(ctx context.Context, r *wire.SolveRequest) (front []*wire.Schedule, err error) {
	problem := a.subject.Problem.(*cluster.Problem)
	instance, err := readWorkload(r.GetWorkload(), problem)
	if err != nil {
		return nil, err
	}
	var weights []envs.Weight
	if r.TimeWeight != nil {
		weights = append(weights, envs.Weight(r.GetTimeWeight()))
	}
	policies, err := sweep.Policies(logs.Folder(a.subject.Dir), cluster.Name, problem.Shape(), weights...)
	if err != nil {
		return nil, fault.Input(err)
	}
	if weights == nil {
		if weights = slices.Sorted(maps.Keys(policies)); weights[0] == envs.AnyWeight {
			weights = sweep.Weights()
		}
	}
	schedules := map[envs.Objectives]*wire.Schedule{}
	for _, weight := range weights {
		result, err := instance.Record(func(recorded envs.Instance) error {
			_, err := cmp.Or(policies[weight], policies[envs.AnyWeight]).Solve(ctx, recorded, weight, 0, nil)
			return err
		})
		if err != nil {
			return nil, err
		}
		summary := result.Summary()
		schedule := &wire.Schedule{Time: &summary.Mean, Cost: &summary.GPUHours}
		for _, s := range result.Timeline {
			schedule.Tasks = append(schedule.Tasks, &wire.Assignment{Id: result.Jobs[s.Job].Name, Start: &s.Start, Finish: &s.End, Gpus: int32(s.GPUs)})
		}
		schedules[envs.Objectives{Time: summary.Mean, Cost: summary.GPUHours}] = schedule
	}
	for _, point := range validate.NonDominated(slices.Collect(maps.Keys(schedules))) {
		front = append(front, schedules[point])
	}
	return front, nil
}
