package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// Result is a front, and how it was found. If the context ends once there is a schedule, each function of this package
// returns the best so far beside the context's error.
type Result struct {
	Front Front
	// Objectives names the totals of its schedules.
	Objectives envs.ObjectiveList
	// Shop is nil unless the instance is one. [ShopPlan] takes it.
	Shop *gen.Shop
	// Devices names every device, used or not.
	Devices []string
	// Efforts has an entry for each method that ran.
	Efforts []Effort
	// Greedy and Sampled count the policy's episodes.
	Greedy, Sampled int
	// Workflow is the instance, if it is a workflow or a job shop. It gives the bounds, and [NewPlan] takes it.
	Workflow *workflow.Instance
	// Safest is nil unless [Options.Confidence] is set.
	Safest *Safest
	// Fleets is empty unless [Options.Engine] is set. It runs from the one that the engine finishes first to the one that
	// it runs cheapest.
	Fleets []Fleet
}

// Effort is what one method found on its own.
type Effort struct {
	Method  string
	Points  []envs.Objectives // its own front
	Seconds float64
}

// Instance solves an instance of any environment that is [envs.Described].
func Instance(ctx context.Context, instance envs.Instance, options Options) (*Result, error) {
	return options.solve(ctx, func(envs.Settings) (envs.Instance, error) { return instance, nil })
}

// Workflow schedules a workflow or a job shop.
func Workflow(ctx context.Context, w *gen.Workflow, options Options) (*Result, error) {
	return options.solve(ctx, func(trained envs.Settings) (envs.Instance, error) {
		rules, err := options.rules(trained)
		if err != nil {
			return nil, err
		}
		return rules.NewInstance(w)
	})
}

// rules returns a workflow's rules: the options, and where they say nothing those of the run, if there is one.
func (o *Options) rules(trained envs.Settings) (rules workflow.Rules, err error) {
	if own, ok := trained.(*workflow.Settings); ok {
		rules = own.Rules()
	}
	if err := rules.Billing.Set(cmp.Or(o.Billing, rules.Billing.String())); err != nil {
		return rules, fmt.Errorf("--billing %q: %w", o.Billing, err)
	}
	if err := rules.Cost.Set(cmp.Or(o.Cost, rules.Cost.String())); err != nil {
		return rules, fmt.Errorf("--cost %q: %w", o.Cost, err)
	}
	if o.Overhead != nil {
		rules.Overhead = *o.Overhead
	}
	return rules, nil
}

// Placement places an instance of the fog problem, for which the policy needs [Options.Dir]. Its time is a sum over
// tasks, so they are laid end to end.
func Placement(ctx context.Context, data gen.Placement, options Options) (*Result, error) {
	return options.solve(ctx, func(trained envs.Settings) (envs.Instance, error) {
		if options.Billing != "" {
			return nil, errors.New("--billing does not apply to a placement instance")
		}
		if options.Cost != "" || options.Overhead != nil {
			return nil, errors.New("--cost and --overhead do not apply to a placement instance")
		}
		if own, ok := trained.(*placement.Settings); ok {
			return own.Instance(data)
		}
		return placement.NewInstance(data, 0)
	})
}

// Dataset schedules one instance of an npz dataset of either kind, counted from 0.
func Dataset(ctx context.Context, path string, index int, options Options) (*Result, error) {
	env, err := gen.DatasetEnv(path)
	if err != nil {
		return nil, fault.Input(err)
	}
	if env == workflow.Name {
		w, err := pick(gen.ReadWorkflows, path, index)
		if err != nil {
			return nil, err
		}
		return Workflow(ctx, w, options)
	}
	data, err := pick(gen.ReadPlacements, path, index)
	if err != nil {
		return nil, err
	}
	return Placement(ctx, data, options)
}

func pick[T gen.Placement | *gen.Workflow](read func(string) ([]T, error), path string, index int) (instance T, err error) {
	all, err := read(path)
	if err != nil {
		return instance, fault.Input(err)
	}
	if index < 0 || index >= len(all) {
		return instance, fault.Inputf("--instance is %d, but %s has the instances 0 to %d", index, path, len(all)-1)
	}
	return all[index], nil
}
