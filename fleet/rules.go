package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/replay"
)

// Rules are all that a plan depends on, beside its workflow and its platform. Start from [DefaultRules].
type Rules struct {
	// Billing is "lease" or "busy", and CostKind is "money" or "energy".
	Billing  string `json:"billing"`
	CostKind string `json:"cost_kind"`
	// Overhead, Dispatch and Store are the constants of a [replay.Engine].
	Overhead float64 `json:"overhead_s"`
	Dispatch float64 `json:"dispatch_s"`
	Store    float64 `json:"store_mb_s"`

	// Executor, unless it is empty, is what the exports are for.
	Executor Executor `json:"executor,omitempty"`
	// Renting, if it is empty, is the executor's. Where that autoscales, a plan may then also rent one type throughout.
	Renting replay.Renting `json:"renting,omitempty"`
	// Idle is the seconds for which an autoscaler keeps a machine that has no task.
	Idle float64 `json:"idle_s"`
	// MaxCores, unless it is zero, is a quota for the cores of all the caps together.
	MaxCores int `json:"max_cores,omitempty"`

	// Region, Families and Spot say which part of a price list was read. With Spot, a machine is taken away
	// Interruptions times for each hour that it is rented.
	Region        string   `json:"region,omitempty"`
	Families      []string `json:"families,omitempty"`
	Spot          bool     `json:"spot,omitempty"`
	Interruptions float64  `json:"interruptions_per_hour"`

	Requests Requests `json:"requests"`
	// Scale is how many times the work that belongs to a sample is repeated.
	Scale int `json:"scale"`

	// Deadline and Budget are zero unless they are given. The deadline is to be met in the share Confidence of the
	// replays, in which each runtime is off by up to the share Noise.
	Deadline   float64 `json:"deadline,omitempty"`
	Budget     float64 `json:"budget,omitempty"`
	Confidence float64 `json:"confidence"`
	Noise      float64 `json:"noise"`
}

// DefaultRules returns an autoscaler that keeps idle machines for ten minutes, and a margin for runtimes that are off.
func DefaultRules() Rules {
	return Rules{
		Billing: "lease", CostKind: "money", Idle: 600, Interruptions: 0.05, Requests: Declared, Scale: 1,
		Confidence: 0.95, Noise: 0.3,
	}
}

// Timetable returns the rules that a timetable has too.
func (r Rules) Timetable() (rules workflow.Rules, err error) {
	rules.Overhead = r.Overhead
	if rules.Billing.Set(r.Billing) != nil {
		return rules, fmt.Errorf("--billing is %.40q; it must be lease or busy", r.Billing)
	}
	if rules.Cost.Set(r.CostKind) != nil {
		return rules, fmt.Errorf("--cost is %.40q; it must be money or energy", r.CostKind)
	}
	return rules, nil
}

// Engine returns the engine's constants.
func (r Rules) Engine() replay.Engine {
	return replay.Engine{Overhead: r.Overhead, Dispatch: r.Dispatch, Bandwidth: r.Store}
}

// Check names by its flag the first rule that is out of range.
func (r Rules) Check() error {
	const longest, mostInterruptions = 1e9, 10
	_, err := r.Timetable()
	switch {
	case r.Executor != "" && new(Executor).Set(string(r.Executor)) != nil:
		return fmt.Errorf("--executor %.40q is unknown", r.Executor)
	case r.Renting != "" && new(replay.Renting).Set(string(r.Renting)) != nil:
		return fmt.Errorf("--renting %.40q is unknown", r.Renting)
	case r.Requests != Declared && r.Requests != Observed:
		return fmt.Errorf("--requests %.40q is unknown", r.Requests)
	case r.Renting != "" && (r.Executor == Local || r.Executor == GoogleBatch) && r.Renting != r.Executor.renting():
		return fmt.Errorf("--executor %s always has --renting %s", r.Executor, r.Executor.renting())
	case r.Executor == Local && r.Spot:
		return errors.New("--spot does not go with --executor local, where an interruption would end the engine too")
	}
	return cmp.Or(err, r.Engine().Check(), setting.Within("idle", r.Idle, 0, longest),
		setting.Within("max-cores", r.MaxCores, 0, math.MaxInt32),
		setting.Within("interruptions", r.Interruptions, 0, mostInterruptions),
		setting.Within("scale", r.Scale, 1, gen.MaxTasks), setting.Within("deadline", r.Deadline, 0, math.MaxFloat64),
		setting.Within("budget", r.Budget, 0, math.MaxFloat64), setting.Within("confidence", r.Confidence, 0, 1),
		setting.Within("noise", r.Noise, 0, 1))
}

// Way returns how machines are rented, unless a plan rents one type throughout.
func (r Rules) Way() replay.Renting { return cmp.Or(r.Renting, r.Executor.renting()) }

func (r Rules) interruptions() float64 {
	if !r.Spot {
		return 0
	}
	return r.Interruptions
}

// mayFix reports whether a plan may rent one type throughout.
func (r Rules) mayFix() bool {
	return r.Way() == replay.Throughout || r.Renting == "" && r.Way() == replay.Autoscale
}

// Certain reports whether every replay is the same.
func (r Rules) Certain() bool { return r.Noise == 0 && r.interruptions() == 0 }
