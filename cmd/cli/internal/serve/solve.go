package serve

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"strconv"
	"strings"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/shop"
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

func (a *Agent) checkSolve(r *wire.SolveRequest) error {
	effort := checkEffort(r)
	switch {
	case a.draining.Load():
		return busy("the agent is shutting down")
	case r.GetInstance() == nil:
		return invalid("the request needs one of workflow, shop, placement and workload")
	case r.TimeWeight != nil && !envs.TimeWeight(r.GetTimeWeight()).Valid():
		return invalid("time_weight is %v; it must be from 0 to 1", r.GetTimeWeight())
	case effort != nil:
		return effort
	case r.GetWorkflow().GetBilling() != "" && new(workflow.Billing).Set(r.GetWorkflow().GetBilling()) != nil:
		return invalid("billing is %.40q; it must be lease or busy", r.GetWorkflow().GetBilling())
	case r.GetWorkflow().GetCost() != "" && new(workflow.Cost).Set(r.GetWorkflow().GetCost()) != nil:
		return invalid("cost is %.40q; it must be money or energy", r.GetWorkflow().GetCost())
	case r.Now != nil && r.GetShop() == nil:
		return invalid("now applies only to a shop")
	case len(r.GetObjectives()) > 0 && r.GetShop() == nil && r.GetWorkflow() == nil:
		return invalid("only a shop or a workflow has a choice of objectives")
	}
	return a.served.checkSolves(r)
}

// checkSolves fails unless there is a policy for a request's kind of instance.
func (s *Served) checkSolves(r *wire.SolveRequest) error {
	switch {
	case kindOf(r) != s.Settings.Env && (kindOf(r) != shop.Name || !s.BuiltIn):
		return failure(connect.CodeFailedPrecondition, "this agent serves the environment %s, and the instance is one of %s", s.Settings.Env, kindOf(r))
	case s.Dir == "" && !s.BuiltIn:
		return failure(connect.CodeFailedPrecondition, "this agent has no trained policy, and answers steps alone")
	case s.Dir != "" && len(logs.Folder(s.Dir).Trained()) == 0:
		return busy("the agent has no checkpoint yet")
	}
	return nil
}

func checkEffort(r *wire.SolveRequest) error {
	switch {
	case r.GetEpisodes() < 0 || r.GetSamples() < 0:
		return invalid("episodes and samples must not be negative")
	case r.GetSearchMoves() < 0 || r.GetSearchMoves() > maxMoves:
		return invalid("search_moves is %d; it must be from 0 to %d", r.GetSearchMoves(), maxMoves)
	case !(r.GetSearchSeconds() >= 0 && r.GetSearchSeconds() <= maxSeconds):
		return invalid("search_seconds is %v; it must be from 0 to %d", r.GetSearchSeconds(), maxSeconds)
	case r.GetSearchMoves() > 0 && r.GetSearchSeconds() > 0:
		return invalid("give search_moves or search_seconds, not both")
	}
	return nil
}

func checkBudget(r *wire.SolveRequest) error {
	switch {
	case r.Budget != nil && r.TimeWeight != nil:
		return invalid("give budget or time_weight, not both")
	case r.TimeWeight != nil && len(r.GetWeights()) > 0:
		return invalid("give weights or time_weight, not both")
	case !(r.GetBudget() >= 0 && r.GetBudget() <= math.MaxFloat64):
		return invalid("budget is %v; it must be finite, and not negative", r.GetBudget())
	}
	return nil
}

// checkNames bounds what replies and errors repeat.
func checkNames(r *wire.SolveRequest) error {
	tasks, devices, jobs := r.GetWorkflow().GetTasks(), r.GetWorkflow().GetDevices(), r.GetWorkload().GetJobs()
	return cmp.Or(checkShopNames(r.GetShop()),
		checkName("tasks[%d].id", tasks, (*wire.Task).GetId),
		checkName("devices[%d].name", devices, (*wire.Device).GetName),
		checkName("jobs[%d].name", jobs, (*wire.Job).GetName),
		checkName("jobs[%d].application", jobs, (*wire.Job).GetApplication))
}

func checkName[T wire.Task | wire.Device | wire.Job | wire.ShopOperation | wire.ShopMachine](field string, all []*T, name func(*T) string) error {
	for i, one := range all {
		if length := len(name(one)); length > maxName {
			return failure(connect.CodeResourceExhausted, field+" has %d bytes; the limit is %d", i, length, maxName)
		}
	}
	return nil
}

func kindOf(r *wire.SolveRequest) string {
	switch {
	case r.GetWorkflow() != nil:
		return workflow.Name
	case r.GetPlacement() != nil:
		return placement.Name
	case r.GetShop() != nil:
		return shop.Name
	}
	return cluster.Name
}

func (a *Agent) solve(ctx context.Context, r *wire.SolveRequest) (response *wire.SolveResponse, err error) {
	response, memory := new(wire.SolveResponse), shareOf(ctx)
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
		tasks, usual = len(r.GetWorkload().GetJobs()), fewestEpisodes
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
	o.Dir, o.Budget, o.Threads = a.served.Dir, r.Budget, 1
	o.Episodes, o.Samples = cmp.Or(int(r.GetEpisodes()), usualEpisodes), int(r.GetSamples())
	o.Moves, o.Search.Seconds = int(r.GetSearchMoves()), r.GetSearchSeconds()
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
