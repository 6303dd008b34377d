package serve

import (
	"cmp"
	"math"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/logs"
)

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
		return failure(connect.CodeFailedPrecondition, "this agent serves the environment %s, and the instance is one of %s",
			s.Settings.Env, kindOf(r))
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
	tasks := r.GetWorkflow().GetTasks()
	devices := r.GetWorkflow().GetDevices()
	jobs := r.GetWorkload().GetJobs()
	return cmp.Or(checkShopNames(r.GetShop()),
		checkName("tasks[%d].id", tasks, (*wire.Task).GetId),
		checkName("devices[%d].name", devices, (*wire.Device).GetName),
		checkName("jobs[%d].name", jobs, (*wire.Job).GetName),
		checkName("jobs[%d].application", jobs, (*wire.Job).GetApplication))
}

func checkName[T wire.Task | wire.Device | wire.Job | wire.ShopOperation | wire.ShopMachine](
	field string, all []*T, name func(*T) string,
) error {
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

func checkShopNames(s *wire.Shop) error {
	return cmp.Or(
		checkName("operations[%d].job", s.GetOperations(), (*wire.ShopOperation).GetJob),
		checkName("operations[%d].machine", s.GetOperations(), (*wire.ShopOperation).GetMachine),
		checkName("machines[%d].machine", s.GetMachines(), (*wire.ShopMachine).GetMachine))
}
