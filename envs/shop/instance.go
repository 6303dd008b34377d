package shop

import (
	"context"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/episode"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/online"
	"github.com/ppotrain/ppotrain/gen"
)

// Instance is a shop with a choice of objectives.
type Instance struct {
	data     *gen.Shop
	shop     *floor.Shop
	profile  *episode.Profile
	view     episode.View
	online   *arrivals // nil if the shop is known in advance
	rules    Rules
	warnings []string

	objectives envs.ObjectiveList
	chosen     []floor.Objective // nil for a blend
	// terms says what each objective is made of: one of the seven, or in training a blend of them.
	terms []floor.Totals
	scale envs.Objectives
}

// NewInstance poses a shop that is known in advance, with the objectives that a text names as in [Rules].
func NewInstance(data *gen.Shop, objectives string) (*Instance, error) {
	return Rules{Objectives: objectives}.NewInstance(data)
}

func (in *Instance) judgedBy(objectives []floor.Objective) (*Instance, error) {
	if err := checkData(in.shop, objectives); err != nil {
		return nil, err
	}
	return in.judged(objectives), nil
}

// judged gives the instance its objectives, whether or not it has data for them.
func (in *Instance) judged(objectives []floor.Objective) *Instance {
	in.chosen = objectives
	all := Objectives(in.data)
	scales := in.scales(objectives)
	for i, objective := range objectives {
		var term floor.Totals
		term[objective] = 1
		in.objectives = append(in.objectives, all[objective])
		in.terms = append(in.terms, term)
		if in.online != nil {
			in.online.judgeBy(term)
		}
		in.scale.Set(i, scales[objective])
	}
	return in
}

// judgedAs gives the instance another's objectives and their scales.
func (in *Instance) judgedAs(other *Instance) *Instance {
	in.objectives = other.objectives
	in.chosen = other.chosen
	in.terms = other.terms
	in.scale = other.scale
	return in
}

// Data returns the shop, which must not be changed.
func (in *Instance) Data() *gen.Shop { return in.data }

// Scale implements [envs.Instance]. Among several objectives, each counts in units of about its range over the front.
func (in *Instance) Scale() envs.Objectives { return in.scale }

// report picks the instance's objectives from all seven.
func (in *Instance) report(totals *floor.Totals) (o envs.Objectives) {
	for i := range in.terms {
		o.Set(i, totals.Dot(&in.terms[i]))
	}
	return o
}

// spread turns an amount for each of the instance's objectives, such as a price, into one for each of the seven.
func (in *Instance) spread(amounts envs.Objectives) (totals floor.Totals) {
	for i := range in.terms {
		for objective, share := range in.terms[i] {
			totals[objective] += amounts.At(i) * share
		}
	}
	return totals
}

// tieBreak is the weight that an objective gets if the goal gives it none.
const tieBreak = 1e-3

func withTieBreaks(goal envs.Goal, objectives int) envs.Objectives {
	weights := goal.Weights
	for i := range objectives {
		if weights.At(i) == 0 {
			weights.Set(i, tieBreak)
		}
	}
	return weights
}

// prices returns what a unit of each of the seven objectives adds under a goal's weights.
func (in *Instance) prices(goal envs.Goal) floor.Totals {
	return in.spread(withTieBreaks(goal, len(in.terms)).Over(in.scale))
}

// Start implements [envs.Instance]. An episode heeds a goal's weights, and not its limits.
func (in *Instance) Start(_ context.Context, goal envs.Goal) (envs.Episode, error) {
	if in.online != nil {
		return in.startOnline(goal), nil
	}
	return episode.New(in.profile, in.view, in.prices(goal), in.report), nil
}

// scheduleOf leaves out the waits of a solution that was found online.
func scheduleOf(solution envs.Solution) floor.Schedule {
	return online.WithoutWaits(online.Record{Order: solution.Order, Machines: solution.Choices})
}
