package shop

import (
	"context"
	"fmt"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/episode"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
)

// Instance is a shop with a choice of objectives.
type Instance struct {
	data     *gen.Shop
	shop     *floor.Shop
	profile  *episode.Profile
	view     episode.View
	warnings []string

	objectives envs.ObjectiveList
	// terms says what each objective is made of: one of the seven, or in training a blend of them.
	terms []floor.Totals
	scale envs.Objectives
}

// NewInstance poses a shop with the objectives that a text names, as --objectives does. If that is empty, they are those
// that the shop has data for.
func NewInstance(data *gen.Shop, objectives string) (*Instance, error) {
	if err := data.Check(); err != nil {
		return nil, err
	}
	in := newInstance(data)
	if objectives == "" {
		return in.judgedBy(defaultObjectives(in.shop))
	}
	chosen, err := parseObjectives(objectives)
	if err != nil {
		return nil, err
	}
	return in.judgedBy(chosen)
}

// newInstance takes a shop that has passed its check, and gives it no objectives yet.
func newInstance(data *gen.Shop) *Instance {
	shop := floor.New(data)
	return &Instance{data: data, shop: shop, profile: episode.NewProfile(shop)}
}

func (in *Instance) judgedBy(objectives []floor.Objective) (*Instance, error) {
	all, scales := Objectives(in.data), in.scales(objectives)
	for i, objective := range objectives {
		if field := missingField(in.shop, objective); field != "" {
			return nil, fmt.Errorf("the objective %s needs %s, and the shop gives none", objective, field)
		}
		var term floor.Totals
		term[objective] = 1
		in.objectives = append(in.objectives, all[objective])
		in.terms = append(in.terms, term)
		in.scale.Set(i, scales[objective])
	}
	return in, nil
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

// prices returns what a unit of each of the seven objectives adds under a goal's weights. An objective of the instance
// that has no weight gets a slight one, to break ties.
func (in *Instance) prices(goal envs.Goal) floor.Totals {
	const tieBreak = 1e-3
	weights := goal.Weights
	for i := range in.terms {
		if weights.At(i) == 0 {
			weights.Set(i, tieBreak)
		}
	}
	return in.spread(weights.Over(in.scale))
}

// Start implements [envs.Instance]. An episode heeds a goal's weights, and not its limits.
func (in *Instance) Start(_ context.Context, goal envs.Goal) (envs.Episode, error) {
	return episode.New(in.profile, in.view, in.prices(goal), in.report), nil
}

func scheduleOf(solution envs.Solution) floor.Schedule {
	return floor.Schedule{Order: solution.Order, Machines: solution.Choices}
}
