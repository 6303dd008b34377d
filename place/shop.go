package place

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/solve"
)

// ObjectivesRule is the name under which [Options.Rules] holds the objectives, as in "tardiness,energy".
const ObjectivesRule = "objectives"

// Shop schedules a shop. Unless the rules or the run name its objectives, they are those that it has data for, and any
// that has a limit.
//
// A shop that has only durations is also a workflow, and is solved as one if the run, a rule or a method needs that.
func Shop(ctx context.Context, data *gen.Shop, options Options) (*Result, error) {
	instance, err := options.shopInstance(data)
	if err == nil {
		return Instance(ctx, instance, options)
	}
	namesObjectives := options.Rules[ObjectivesRule] != "" || options.Budget != nil || len(options.Limits) > 0
	if namesObjectives || !data.IsClassic() || data.Check() != nil {
		return nil, fault.Input(err)
	}
	routes, unfit := options.workflowInstance(data.Workflow())
	if unfit != nil || options.checkMethods(routes) != nil {
		return nil, fault.Input(err)
	}
	result, err := Instance(ctx, routes, options)
	if result != nil {
		result.Shop = data
		result.addJobs()
	}
	return result, err
}

func (r *Result) addJobs() {
	r.changeSchedules(func(s *Schedule) { s.Jobs = ShopPlan{r.Shop, s.Tasks}.Jobs() })
}

// changeSchedules visits those of the front, and the safest.
func (r *Result) changeSchedules(change func(*Schedule)) {
	for i := range r.Front {
		change(&r.Front[i])
	}
	if r.Safest != nil {
		change(&r.Safest.Schedule)
	}
}

// shopInstance returns an error unless all the options suit the environment shop.
func (o *Options) shopInstance(data *gen.Shop) (*shop.Instance, error) {
	rules, err := o.shopRules()
	if err != nil {
		return nil, err
	}
	instance, err := rules.NewInstance(data)
	if err != nil {
		return nil, err
	}
	usual := instance.Describe().Objectives
	if limited := o.withLimited(usual); rules.Objectives == "" && o.Weights == nil && len(limited) > len(usual) {
		rules.Objectives = limited.String()
		instance, err = rules.NewInstance(data)
		if err != nil {
			return nil, err
		}
	}
	return instance, o.checkMethods(instance)
}

// shopRules leaves the objectives to the shop, unless the options or the run name them. The noise is never the run's.
func (o *Options) shopRules() (shop.Rules, error) {
	settings, err := o.EnvSettings(shop.Name)
	if err != nil {
		return shop.Rules{}, err
	}
	rules := settings.(*shop.Settings).Rules
	if o.Rules[ObjectivesRule] == "" && (o.Dir == "" || strings.EqualFold(rules.Objectives, "any")) {
		rules.Objectives = ""
	}
	rules.Noise = 0
	if rules.Online {
		rules.Noise = o.Noise
	}
	return rules, nil
}

// withLimited adds the objectives of a shop that have limits, as far as there is room.
func (o *Options) withLimited(objectives envs.ObjectiveList) envs.ObjectiveList {
	all := shop.Objectives(nil)
	for _, l := range o.limits() {
		index := l.index(all)
		if index >= 0 && l.index(objectives) < 0 && len(objectives) < envs.MaxObjectives {
			objectives = append(slices.Clip(objectives), all[index])
		}
	}
	return objectives
}

func (o *Options) checkMethods(instance envs.Instance) error {
	if len(o.Methods) == 0 {
		return nil
	}
	_, err := solve.ParseMethods(o.Methods...).For(instance)
	return err
}

// asShop solves a workflow that is a job shop with the policy and the search for those. It returns no result and no
// error if the workflow is none, or the options do not suit a shop.
func asShop(ctx context.Context, routes *workflow.Instance, options Options) (*Result, error) {
	data, notShop := gen.ShopOf(routes.Workflow())
	if notShop != nil || options.Budget != nil || len(options.Limits) > 0 {
		return nil, nil //nolint:nilerr // it is solved as a workflow
	}
	instance, unfit := options.shopInstance(data)
	if unfit != nil {
		return nil, nil //nolint:nilerr // likewise
	}
	result, err := Instance(ctx, instance, options)
	if result == nil {
		return nil, err
	}
	result.Shop = nil
	result.Workflow = routes
	position := map[string]int{}
	for t, task := range routes.Workflow().Tasks {
		position[task.ID] = t
	}
	result.changeSchedules(func(s *Schedule) {
		s.Jobs = nil
		slices.SortFunc(s.Tasks, func(a, b envs.Assignment) int { return position[a.ID] - position[b.ID] })
	})
	return result, err
}

// takeShop begins the result of a shop. One that has only durations and a makespan gets a workflow's bounds and replays.
func (r *Result) takeShop(data *gen.Shop) (err error) {
	r.Shop = data
	if r.Online || !data.IsClassic() || r.Objectives.String() != "makespan" {
		return nil
	}
	r.Workflow, err = workflow.Rules{}.NewInstance(data.Workflow())
	if err != nil {
		return fmt.Errorf("the shop as a workflow: %w", err)
	}
	return nil
}
