package shop

import (
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
)

// Objectives returns all that a shop can be judged by, in the units of some shop's file. That may be nil.
func Objectives(data *gen.Shop) (all envs.ObjectiveList) {
	for o := range floor.Objectives {
		objective := envs.Objective{Name: o.String()}
		switch {
		case data == nil || o == floor.Cost:
		case o == floor.Energy:
			objective.Unit = data.EnergyUnit
		default:
			objective.Unit = data.TimeUnit
		}
		all = append(all, objective)
	}
	return all
}

// parseObjectives reads the text of --objectives.
func parseObjectives(text string) (chosen []floor.Objective, _ error) {
	all := Objectives(nil)
	named, err := all.Choose(text)
	if err != nil {
		return nil, fmt.Errorf("--objectives: %w", err)
	}
	for _, objective := range named {
		chosen = append(chosen, floor.Objective(all.Index(objective.Name)))
	}
	return chosen, nil
}

// checkData names the first field that a shop lacks for some objectives.
func checkData(shop *floor.Shop, objectives []floor.Objective) error {
	for _, objective := range objectives {
		if field := missingField(shop, objective); field != "" {
			return fmt.Errorf("the objective %s needs %s, and the shop gives none", objective, field)
		}
	}
	return nil
}

// missingField returns the field that a shop lacks for an objective, or nothing.
func missingField(shop *floor.Shop, objective floor.Objective) string {
	hasDue := func(j floor.Job) bool { return !math.IsInf(j.Due, 1) }
	hasPower := func(m floor.Machine) bool { return m.Power != 0 || m.IdlePower != 0 }
	hasCost := func(o floor.Operation) bool {
		return slices.ContainsFunc(o.Modes, func(m floor.Mode) bool { return m.Cost != 0 })
	}
	switch {
	case objective == floor.Tardiness && !slices.ContainsFunc(shop.Jobs, hasDue):
		return `a job's "due"`
	case objective == floor.Cost && !slices.ContainsFunc(shop.Operations, hasCost):
		return `an operation's "cost"`
	case objective == floor.Energy && !slices.ContainsFunc(shop.Machines, hasPower):
		return `a machine's "power"`
	}
	return ""
}

// defaultObjectives are tardiness, or with no due dates the makespan, and then cost and energy if there are data for them.
// Tardiness alone is often zero, which says little, so the makespan then goes with it.
// Online, the flow time takes the makespan's place.
func defaultObjectives(shop *floor.Shop, online bool) (chosen []floor.Objective) {
	timed := floor.Makespan
	if online {
		timed = floor.FlowTime
	}
	for _, objective := range []floor.Objective{floor.Tardiness, floor.Cost, floor.Energy} {
		if missingField(shop, objective) == "" {
			chosen = append(chosen, objective)
		}
	}
	switch {
	case !slices.Contains(chosen, floor.Tardiness):
		return slices.Insert(chosen, 0, timed)
	case len(chosen) == 1:
		return append(chosen, timed)
	}
	return chosen
}
