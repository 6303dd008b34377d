package place

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/solve"
)

// Dispatch returns what a shop is to start now. It keeps nothing between calls, so call it again with the new state
// whenever a job arrives or an operation ends.
//
// The shop's jobs hold only the operations that no machine has been given. A job that is at work is released when that
// is expected to end. So is its machine available, which is then set up for the job's family.
//
// Each of the schedule's tasks has a machine that begins with it at once. Its Start comes after the set-up, and after
// the job's arrival there. No task means that all had better wait. The totals are those of these tasks alone.
//
// The options must name the objectives, since a moment may lack the data that would suggest them. They may give Weights,
// which are otherwise even, and one of the Methods in place of the policy.
func Dispatch(ctx context.Context, state *gen.Shop, now float64, options Options) (*Schedule, error) {
	rules, err := options.shopRules()
	if err := cmp.Or(err, options.checkDispatch(now)); err != nil {
		return nil, fault.Input(err)
	}
	if rules.Objectives == "" {
		return nil, fault.Inputf("to dispatch, name the objectives, such as tardiness,energy")
	}
	if len(options.Methods) == 0 {
		options.Methods = []string{solve.Policy}
	}
	if len(state.Jobs) == 0 {
		return &Schedule{Method: options.Methods[0]}, nil
	}
	instance, err := rules.NewMoment(state, now)
	if err != nil {
		return nil, fault.Input(err)
	}
	description := instance.Describe()
	if options.Weights == nil {
		count := len(description.Objectives)
		weights := envs.Even(count).Weights.Array()
		options.Weights = weights[:count]
	}
	options.Episodes = 1
	options.Threads = 1
	p := &placing{Options: options, description: description}
	request, err := p.request(instance)
	if err != nil {
		return nil, fault.Input(err)
	}
	solved, err := solve.Run(ctx, instance, request)
	if err != nil {
		return nil, err
	}
	schedule, err := p.schedule(ctx, solved.Front[0])
	return &schedule, err
}

func (o *Options) checkDispatch(now float64) error {
	switch {
	case len(o.limits()) > 0:
		return errors.New("a limit is on a whole run, and so does not apply to what is started now; give weights")
	case len(o.Methods) > 1 || len(o.Methods) == 1 && o.Methods[0] == solve.All:
		return errors.New("only one method can decide what is started now")
	}
	return setting.Within("now", now, 0, math.MaxFloat64)
}
