package place

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/fleet"
)

// Answer is what a file says of a chosen plan, beside its schedule.
type Answer struct {
	// Billing, CostKind and Overhead are the rules that it was made under.
	Billing  string  `json:"billing"`
	CostKind string  `json:"cost_kind"`
	Overhead float64 `json:"overhead"`
	Deadline float64 `json:"deadline,omitempty"`
	// Bound holds a time that no schedule within the budget is below, and a cost that none within the deadline is.
	Bound        envs.Objectives `json:"bound"`
	Proven       bool            `json:"proven"` // it reaches the bound on what was to be made least
	Rentals      []Rental        `json:"rentals"`
	Routes       []Route         `json:"routes"`
	CriticalPath []string        `json:"critical_path"`
	Engine       *EngineRun      `json:"engine,omitempty"`
	Spread       *Spread         `json:"spread,omitempty"`

	// The rest is of a plan for an engine, whose Bound is zero.

	// Chosen is its index in the file's front, and Recorded its totals at the recorded runtimes.
	Chosen   int              `json:"chosen,omitempty"`
	Recorded *envs.Objectives `json:"at_recorded_runtimes,omitempty"`
	// OneType is the best fleet of one type that is rented throughout, and Observed the best plan with requests that are
	// cut to what tasks used.
	OneType  *Alternative `json:"one_type,omitempty"`
	Observed *Alternative `json:"observed,omitempty"`
	Requests []fleet.Use  `json:"requests,omitempty"`
	// Shared names the processes that a scale does not repeat.
	Shared []string `json:"shared,omitempty"`
}

// Answer returns the part of one that follows from the plan alone.
func (p *Plan) Answer() Answer {
	return Answer{
		Billing: p.Rules.Billing.String(), CostKind: p.Rules.Cost.String(), Overhead: p.Rules.Overhead,
		Rentals: p.Rentals(), Routes: p.Routes(), CriticalPath: p.CriticalPath(),
	}
}

// Alternative is another plan for an engine, in short.
type Alternative struct {
	envs.Objectives
	Met   bool         `json:"met"` // it is within the limits
	Pools []fleet.Pool `json:"pools"`
}

// AlternativeOf returns nil for nil.
func AlternativeOf(p *fleet.Point) *Alternative {
	if p == nil {
		return nil
	}
	return &Alternative{p.Objectives, p.Meets(), p.Spec.Pools}
}
