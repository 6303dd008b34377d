package serve

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"strconv"
	"strings"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/solve"
)

// Limits on a Solve.
const (
	maxWork     = 1_000_000 // tasks times episodes
	maxWorkload = 10_000    // jobs
	maxMoves    = 100_000_000
	maxSeconds  = 20   // of a search; it leaves time to answer within the default timeout
	maxName     = 4096 // bytes
	// solvingBytes is about what solving takes for a task. The dependencies take about as much again as in the request.
	solvingBytes = 1300
	cellBytes    = 16
	// The default number of episodes is usualWork over the tasks, within these.
	usualWork, fewestEpisodes, mostEpisodes = 30_000, 11, 300
)

// Solve implements [wire.AgentHandler].
func (a *Agent) Solve(ctx context.Context, r *wire.SolveRequest) (*wire.SolveResponse, error) {
	if err := cmp.Or(a.checkSolve(r), checkBudget(r), checkNames(r)); err != nil {
		return nil, err
	}
	select {
	case a.solving <- struct{}{}:
		defer func() { <-a.solving }()
	default:
		return nil, busy("the agent is solving as many instances as it takes")
	}
	response, err := a.solve(ctx, r)
	if fault.IsInput(err) || errors.Is(err, traces.ErrUnmeasured) || errors.Is(err, sim.ErrTooLong) {
		return nil, connect.NewError(connect.CodeInvalidArgument, err)
	}
	return response, cmp.Or(ctx.Err(), err)
}

func (a *Agent) solve(ctx context.Context, r *wire.SolveRequest) (response *wire.SolveResponse, err error) {
	response = new(wire.SolveResponse)
	memory := shareOf(ctx)
	tasks := max(len(r.GetWorkflow().GetTasks()), len(r.GetPlacement().GetWork()), 1)
	var data *gen.Shop
	var tables int64 // the bytes of a shop's durations and set-ups
	if r.GetShop() != nil {
		data, response.Warnings, err = readShop(r.GetShop(), r.Now != nil, memory)
		if err != nil {
			return nil, err
		}
		response.Start = place.NewClock(data).Start()
		tasks = max(data.Operations(), 1)
		tables = cellBytes * int64(tasks*len(data.Machines)+data.SetupCells())
	}
	usual := min(max(usualWork/tasks, fewestEpisodes), mostEpisodes)
	if r.GetWorkload() != nil {
		tasks = len(r.GetWorkload().GetJobs())
		usual = fewestEpisodes
	}
	o := a.placeOptions(r, usual)
	episodes := o.Episodes + o.Samples
	if r.GetWorkload() != nil {
		episodes += o.Moves // a cluster's move is an episode
	}
	if episodes*max(tasks, 100) > maxWork {
		return nil, failure(connect.CodeResourceExhausted,
			"%d episodes of %d tasks pass the limit of %d steps, at 100 or more an episode", episodes, tasks, maxWork)
	}
	// The environments have their own limits on an instance, so a large one is not refused, but has the budget to itself.
	working := min(int64(tasks)*solvingBytes+tables+memory.bytes, memory.limit-memory.bytes)
	if err := memory.take(working, "solving"); err != nil {
		return nil, err
	}
	result, err := a.place(ctx, r, data, o)
	memory.give(working)
	if err != nil {
		return nil, err
	}
	if result.Goal.Limited() {
		goal := solve.Completed(result.Goal, len(result.Objectives))
		chosen := solve.Choose(result.Front.Points(), goal, result.Scale)
		result.Front = result.Front[chosen : chosen+1]
		response.Met = new(goal.Met(result.Front[0].Objectives))
	}
	response.Front, err = reply(result.Front, r.GetTotalsOnly(), memory)
	return response, err
}

func (a *Agent) placeOptions(r *wire.SolveRequest, usualEpisodes int) place.Options {
	o := place.DefaultOptions()
	o.Dir = a.served.Dir
	o.Budget = r.Budget
	o.Threads = 1
	o.Episodes = cmp.Or(int(r.GetEpisodes()), usualEpisodes)
	o.Samples = int(r.GetSamples())
	o.Moves = int(r.GetSearchMoves())
	o.Search.Seconds = r.GetSearchSeconds()
	if r.TimeWeight != nil {
		o.Weights = []float64{r.GetTimeWeight(), 1 - r.GetTimeWeight()}
	} else if len(r.GetWeights()) > 0 {
		o.Weights = r.GetWeights()
	}
	o.Limits = r.GetLimits()
	if r.Now != nil || o.Weights != nil && len(o.Limits) == 0 {
		o.Episodes = 1
	}
	o.Rules = rulesOf(r)
	method := solve.Method{Name: a.policyFor(r), Search: o.Moves > 0 || o.Search.Seconds > 0}
	o.Methods = []string{method.String()}
	return o
}

// policyFor is the front policy if the run has one, unless the request is for a weight or for sampled episodes.
func (a *Agent) policyFor(r *wire.SolveRequest) string {
	if a.served.Dir == "" || r.TimeWeight != nil || len(r.GetWeights()) > 0 || r.GetSamples() > 0 || r.Now != nil {
		return solve.Policy
	}
	if _, err := os.Stat(logs.Folder(a.served.Dir).Model(envs.Front.Code())); err != nil {
		return solve.Policy
	}
	return solve.FrontPolicy
}

// rulesOf returns those that a request sets, as the text of flags.
func rulesOf(r *wire.SolveRequest) map[string]string {
	w := r.GetWorkflow()
	rules := map[string]string{
		workflow.BillingFlag: w.GetBilling(), workflow.CostFlag: w.GetCost(), place.ObjectivesRule: strings.Join(r.GetObjectives(), ","),
	}
	if w != nil && w.OverheadS != nil {
		rules[workflow.OverheadFlag] = strconv.FormatFloat(w.GetOverheadS(), 'f', -1, 64)
	}
	maps.DeleteFunc(rules, func(_, text string) bool { return text == "" })
	return rules
}

// place solves a shop that has been read, or else reads the request's instance and solves that.
func (a *Agent) place(ctx context.Context, r *wire.SolveRequest, read *gen.Shop, o place.Options) (*place.Result, error) {
	switch {
	case r.Now != nil:
		started, err := place.Dispatch(ctx, read, r.GetNow(), o)
		if err != nil {
			return nil, err
		}
		return &place.Result{Front: place.Front{*started}}, nil
	case read != nil:
		return place.Shop(ctx, read, o)
	case r.GetPlacement() != nil:
		data, err := readPlacement(r.GetPlacement())
		if err != nil {
			return nil, err
		}
		return place.Placement(ctx, data, o)
	case r.GetWorkflow() != nil:
		w, err := readWorkflow(r.GetWorkflow())
		if err != nil {
			return nil, err
		}
		return place.Workflow(ctx, w, o)
	}
	instance, err := readWorkload(r.GetWorkload(), a.served.Problem.(*cluster.Problem))
	if err != nil {
		return nil, err
	}
	return place.Instance(ctx, instance, o)
}
