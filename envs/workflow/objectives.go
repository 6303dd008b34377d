package workflow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

var (
	timeObjective   = envs.Objective{Name: "time", Unit: "s"}
	costObjective   = envs.Objective{Name: "cost"}
	energyObjective = envs.Objective{Name: "energy", Unit: "Wh"}
)

// Criteria names the objectives that a schedule is judged by: some of time, cost and energy, with commas between them.
// It is a [flag.Value], and its zero value stands for time and cost.
type Criteria string

const usualCriteria = "time,cost"

func (c *Criteria) String() string {
	if c == nil || *c == "" {
		return usualCriteria
	}
	return string(*c)
}

// Set takes the names in any order and letter case.
func (c *Criteria) Set(text string) error {
	list, err := Criteria(text).list()
	if err != nil {
		return err
	}
	*c = Criteria(list.String())
	if *c == usualCriteria {
		*c = ""
	}
	return nil
}

func (c Criteria) list() (envs.ObjectiveList, error) {
	return envs.ObjectiveList{timeObjective, costObjective, energyObjective}.Choose(c.String())
}

// Objectives returns what the totals of a schedule mean. The rules must be valid.
func (r Rules) Objectives() envs.ObjectiveList {
	list, _ := r.Criteria.list()
	if i := slices.Index(list, costObjective); i >= 0 && r.Cost == Energy {
		list[i] = energyObjective
	}
	return list
}

func (r Rules) checkCriteria() error {
	list, err := r.Criteria.list()
	switch {
	case err != nil:
		return fmt.Errorf("--objectives: %w", err)
	case r.Cost == Energy && slices.Contains(list, costObjective) && slices.Contains(list, energyObjective):
		return errors.New("--cost energy makes cost the same as energy; with both among --objectives, leave it out")
	}
	return nil
}

// CheckData reports an objective that would be zero only because the platform says nothing of it. The usual ones go
// without prices, and then only time is left to gain.
func (r Rules) CheckData(devices []gen.Device) error {
	list := r.Objectives()
	asked := "the objective energy"
	if r.Cost == Energy {
		asked = "--cost energy"
	}
	unknown := slices.IndexFunc(devices, func(d gen.Device) bool { return d.Power == 0 })
	if unknown >= 0 && slices.Contains(list, energyObjective) {
		return fmt.Errorf("%s needs every device's power_w, and %.80q has none", asked, devices[unknown].Kind())
	}
	priced := slices.ContainsFunc(devices, func(d gen.Device) bool { return d.Price > 0 })
	if !priced && r.Criteria != "" && slices.Contains(list, costObjective) {
		return errors.New("the objective cost needs the devices' price_per_hour, and none has one")
	}
	return nil
}

// meters says how the totals that a timetable keeps become the objectives. Its Time is always the makespan, its Cost is
// the first of money and energy that is asked for, and its Third is the other, if both are.
type meters struct {
	costs  []Cost // one or two
	places []int  // of each objective among the timetable's totals
}

func (r Rules) meters() (m meters) {
	for _, objective := range r.Objectives() {
		switch objective {
		case timeObjective:
			m.places = append(m.places, 0)
			continue
		case costObjective:
			m.costs = append(m.costs, Money)
		default:
			m.costs = append(m.costs, Energy)
		}
		m.places = append(m.places, len(m.costs))
	}
	if m.costs == nil {
		m.costs = []Cost{Money} // it only breaks ties
	}
	return m
}

func (m *meters) hasThird() bool { return len(m.costs) == 2 }

// listed returns a timetable's totals as the objectives.
func (m *meters) listed(totals envs.Objectives) envs.Objectives {
	kept := totals.Array()
	var listed [envs.MaxObjectives]float64
	for i, place := range m.places {
		listed[i] = kept[place]
	}
	return envs.Objectives{Time: listed[0], Cost: listed[1], Third: listed[2]}
}

// kept is the inverse of listed.
func (m *meters) kept(listed envs.Objectives) (totals envs.Objectives) {
	for i, place := range m.places {
		totals.Set(place, listed.At(i))
	}
	return totals
}

// keptGoal returns a goal for a timetable's totals.
func (m *meters) keptGoal(goal envs.Goal) envs.Goal {
	return envs.Goal{Weights: m.kept(goal.Weights), Limits: m.kept(goal.Limits)}
}

// blended returns the instance of time and one cost to which a goal in all three totals reduces this one, with the goal
// for that. Money and energy are both paid by the second, so any mix of them is one more tariff, and a policy for time
// and cost serves it.
func (in *Instance) blended(goal envs.Goal) (*Instance, envs.Goal) {
	share := 0.5 // of the third total
	if sum := goal.Weights.Cost + goal.Weights.Third; sum > 0 {
		share = goal.Weights.Third / sum
	}
	blend := in.repriced((1-share)/in.scale.Cost, share/in.scale.Third)
	blend.scale = envs.Objectives{Time: in.scale.Time, Cost: 1}
	reduced := envs.TimeWeight(goal.Weights.Time)
	reduced.Limits.Time = goal.Limits.Time
	return blend, reduced
}

// repriced returns the instance whose only cost is a sum of multiples of this one's two.
func (in *Instance) repriced(first, second float64) *Instance {
	out := new(*in)
	out.meters = Rules{}.meters()
	out.devices = slices.Clone(in.devices)
	for d := range out.devices {
		spec := &out.devices[d]
		spec.perLease = first*spec.perLease + second*spec.third.perLease
		spec.perBusy = first*spec.perBusy + second*spec.third.perBusy
	}
	out.rateDevices()
	out.analyze()
	return out
}
