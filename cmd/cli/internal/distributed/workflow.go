package distributed

import (
	"cmp"
	"strconv"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/ppotrain/ppotrain/internal/fence"
)

// A change to what the workflow schedules, or in what order, needs new names: Temporal replays running ones.
const (
	workflowName = "ppotrain.plan.v1"
	activityName = "ppotrain.unit.v1"
)

const (
	// unitsPerRun is how many units one run of the workflow takes, well within Temporal's limits on a history.
	unitsPerRun = 500
	// maxAttempts ends a unit that kills every worker that takes it.
	maxAttempts = 100
	// longestUnit is no real limit: heartbeats find a lost worker, and a grid has time limits of its own.
	longestUnit = 365 * 24 * time.Hour
)

// job is a workflow's input. The units themselves are in the term's plan.
type job struct {
	Term  fence.Term `json:"term"`
	From  int        `json:"from"`  // the first unit of this run of the workflow
	Count int        `json:"count"` // of all units
	// After maps a unit to an earlier one that must finish first.
	After     map[int]int   `json:"after,omitempty"`
	AtOnce    int           `json:"at_once"` // 0 sets no limit
	Heartbeat time.Duration `json:"heartbeat"`
}

// assignment is an activity's input.
type assignment struct {
	Term fence.Term `json:"term"`
	Unit int        `json:"unit"`
}

// runJob is the workflow. After a unit fails for good it starts no more, and lets the others finish.
func runJob(ctx workflow.Context, j job) (failure error) {
	options := workflow.ActivityOptions{
		StartToCloseTimeout: longestUnit, HeartbeatTimeout: j.Heartbeat, WaitForCancellation: true,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 30 * time.Second,
			MaximumAttempts: maxAttempts},
	}
	end := min(j.From+unitsPerRun, j.Count)
	running := 0
	started, finished := map[int]bool{}, map[int]bool{}
	selector := workflow.NewSelector(ctx)
	for {
		for unit := j.From; unit < end && running < cmp.Or(j.AtOnce, unitsPerRun) && failure == nil; unit++ {
			if first, waits := j.After[unit]; started[unit] || (waits && first >= j.From && !finished[first]) {
				continue
			}
			started[unit] = true
			options.ActivityID = strconv.Itoa(unit)
			running++
			result := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), activityName, assignment{j.Term, unit})
			selector.AddFuture(result, func(f workflow.Future) {
				running--
				finished[unit] = true
				failure = cmp.Or(failure, f.Get(ctx, nil))
			})
		}
		if running == 0 {
			break
		}
		selector.Select(ctx)
	}
	j.From = end
	if failure == nil && end < j.Count {
		return workflow.NewContinueAsNewError(ctx, workflowName, j)
	}
	return failure
}
