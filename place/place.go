package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/solve"
)

// Result is a front, and how it was found. If the context ends once there is a schedule, each function of this package
// returns the best so far beside the context's error.
type Result struct {
	Front Front
	// Objectives names the totals, and Scale has the amount of each that counts as one unit under a weight.
	Objectives envs.ObjectiveList
	Scale      envs.Objectives
	// Goal holds the options' weights and limits.
	Goal envs.Goal
	// Shop is nil unless the instance is one. [ShopPlan] takes it.
	Shop *gen.Shop
	// Online says that no decision knew the future.
	Online bool
	// Devices names every device, used or not.
	Devices []string
	// Efforts has an entry for each method that ran.
	Efforts []solve.Effort
	// Greedy and Sampled count the policy's episodes.
	Greedy, Sampled int
	// Workflow is the instance, if it is a workflow, or a shop that has only durations and a makespan. It gives the bounds,
	// and [NewPlan] takes it.
	Workflow *workflow.Instance
	// Safest is nil unless [Options.Confidence] is set.
	Safest *Safest
	// Fleet is nil unless [ForEngine] made the result.
	Fleet *fleet.Result
}

// Workflow schedules a workflow. One that is a job shop gets the policy and the search of [Shop], if the options suit those.
func Workflow(ctx context.Context, w *gen.Workflow, options Options) (*Result, error) {
	instance, err := options.workflowInstance(w)
	if err != nil {
		return nil, fault.Input(err)
	}
	result, err := asShop(ctx, instance, options)
	if result != nil || err != nil {
		return result, err
	}
	return Instance(ctx, instance, options)
}

func (o *Options) workflowInstance(w *gen.Workflow) (*workflow.Instance, error) {
	settings, err := o.EnvSettings(workflow.Name)
	if err != nil {
		return nil, err
	}
	return settings.(*workflow.Settings).Rules().NewInstance(w)
}

// Placement places an instance of the fog problem, for which the policy needs [Options.Dir]. Its time is a sum over
// tasks, so they are laid end to end.
func Placement(ctx context.Context, data gen.Placement, options Options) (*Result, error) {
	settings, err := options.EnvSettings(placement.Name)
	if err != nil {
		return nil, fault.Input(err)
	}
	instance, err := settings.(*placement.Settings).Instance(data)
	if err != nil {
		return nil, fault.Input(err)
	}
	return Instance(ctx, instance, options)
}

// Instance solves an instance of any environment. It has its rules already, so [Options.Rules] do not apply.
func Instance(ctx context.Context, instance envs.Instance, options Options) (*Result, error) {
	p := &placing{Options: options, description: envs.Describe(instance)}
	request, err := p.request(instance)
	if err != nil {
		return nil, fault.Input(err)
	}
	solved, interrupted := solve.Run(ctx, instance, request)
	if solved == nil {
		return nil, interrupted
	}
	p.result.Efforts = solved.Efforts
	p.result.Greedy = solved.Greedy
	p.result.Sampled = solved.Sampled
	for _, solution := range solved.Front {
		schedule, err := p.schedule(context.WithoutCancel(ctx), solution)
		if err != nil {
			return nil, err
		}
		p.result.Front = append(p.result.Front, schedule)
	}
	if p.result.Shop != nil {
		p.result.addJobs()
	}
	if interrupted == nil && p.holdsBack() {
		if err := p.holdBack(context.WithoutCancel(ctx), solved.Covered); err != nil {
			return nil, err
		}
	}
	return &p.result, interrupted
}

// placing is one call of [Instance].
type placing struct {
	Options
	description envs.Description
	result      Result
	safest      safest
}

// request checks the options against an instance, and begins the result.
func (p *placing) request(instance envs.Instance) (r solve.Request, err error) {
	d := &p.description
	p.result = Result{Objectives: d.Objectives, Scale: instance.Scale(), Devices: d.Devices, Online: d.Online()}
	p.result.Workflow, _ = instance.(*workflow.Instance)
	if own, isShop := instance.(*shop.Instance); isShop {
		if err := p.result.takeShop(own.Data()); err != nil {
			return r, err
		}
	}
	if err := cmp.Or(p.validate(), p.checkWorkflowOptions()); err != nil {
		return r, err
	}
	p.result.Goal, err = p.goal(d.Objectives)
	if err != nil {
		return r, err
	}
	r = solve.Request{Settings: p.Settings, Methods: solve.ParseMethods(p.Methods...), Goal: p.result.Goal, Progress: p.Progress}
	if p.Confidence > 0 {
		r.AtLimits = p.findSafest
	}
	r.Policies, err = p.policies(instance)
	return r, err
}

func (p *placing) checkWorkflowOptions() error {
	switch {
	case p.result.Online && p.Confidence > 0:
		return errors.New("--confidence replays one plan many times, and under --online there is no plan")
	case p.result.Online:
	case p.Noise > 0 && p.result.Workflow == nil:
		return errors.New("--noise applies only to a workflow, to a shop under --online, or " +
			"to the makespan of a shop that has only durations")
	case p.result.Shop != nil:
	case p.Noise > 0 && p.result.Objectives[0].Name != "time":
		return errors.New("--noise needs time as the first of --objectives")
	case p.Confidence > 0 && len(p.result.Objectives) > 2:
		return errors.New("--confidence needs --objectives time,cost or time,energy")
	}
	return nil
}

func (p *placing) policies(instance envs.Instance) (*solve.Policies, error) {
	d := &p.description
	target := solve.Target{Env: d.Env, Shape: d.Shape, Instance: instance}
	if p.Dir == "" && d.Builtin == "" {
		baselines := solve.Heuristics(instance).With(solve.Method{Name: "nsga2"})
		return solve.Missing(fmt.Errorf("a policy for %s needs --dir, the folder of a run of ppotrain pareto; "+
			"without one, give --methods, such as %s", cmp.Or(d.Env, "this environment"), baselines)), nil
	}
	if p.Dir == "" {
		name, err := solve.SuitedBuiltin(instance)
		return solve.Load(name, target), err
	}
	stored, err := p.stored()
	if err != nil {
		return nil, err
	}
	if d.Env != "" && d.Env != stored.Env {
		return nil, p.otherEnv(stored.Env, d.Env)
	}
	target.Env = stored.Env
	if d.Shape == (envs.Shape{}) { // the instance does not say, and the run's problem does
		target.Shape, err = p.shapeOf(stored.Env)
	}
	return solve.Load(p.Dir, target), err
}

func (p *placing) shapeOf(env string) (envs.Shape, error) {
	settings, err := p.EnvSettings(env)
	if err != nil {
		return envs.Shape{}, err
	}
	problem, err := settings.Problem()
	if err != nil {
		return envs.Shape{}, err
	}
	return problem.Shape(), nil
}

func (p *placing) schedule(ctx context.Context, s solve.Solution) (schedule Schedule, err error) {
	d := &p.description
	schedule = Schedule{Objectives: s.Objectives, Named: d.Objectives.Map(s.Objectives), Method: s.Method.String()}
	if !d.OmitSteps {
		for _, step := range s.Path() {
			schedule.Steps = append(schedule.Steps, [2]int32{step.Node, step.Option})
		}
	}
	if d.Timeline == nil {
		return schedule, nil
	}
	schedule.Tasks, err = d.Timeline(ctx, s.Solution)
	if err != nil {
		return schedule, fmt.Errorf("method %s: %w", s.Method, err)
	}
	return schedule, nil
}
