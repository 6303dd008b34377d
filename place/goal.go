package place

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// goal returns the options' weights and limits in terms of an instance's objectives.
func (o *Options) goal(objectives envs.ObjectiveList) (goal envs.Goal, err error) {
	if o.Weights != nil && len(objectives) > 1 {
		goal, err = weighted(o.Weights, objectives)
		if err != nil {
			return goal, err
		}
	}
	for _, l := range o.limits() {
		index := l.index(objectives)
		switch {
		case index < 0:
			return goal, fmt.Errorf("%s needs the objective %.40s, but the objectives are %s; see --objectives",
				l.flag, strings.Join(l.names, " or "), strings.Join(objectives.Names(), ", "))
		case goal.Limits.At(index) != 0 && goal != goal.Within(index, l.most):
			return goal, fmt.Errorf("%s is given two limits", objectives[index].Name)
		case !(l.most >= 0 && l.most <= math.MaxFloat64):
			return goal, fmt.Errorf("%s is %v; it must be finite, and not negative", l.flag, l.most)
		}
		goal = goal.Within(index, l.most)
	}
	return goal, nil
}

func weighted(weights []float64, objectives envs.ObjectiveList) (envs.Goal, error) {
	if len(weights) != len(objectives) {
		return envs.Goal{}, fmt.Errorf("--weight needs %d numbers, one for each of %s, but there are %d",
			len(objectives), strings.Join(objectives.Names(), ", "), len(weights))
	}
	if err := setting.EachWithin("weight", weights, 0, 1e100); err != nil {
		return envs.Goal{}, err
	}
	if slices.Max(weights) == 0 {
		return envs.Goal{}, fmt.Errorf("--weight needs a number above 0 for one of %s", strings.Join(objectives.Names(), ", "))
	}
	return envs.Weighted(envs.ObjectivesOf(weights...)), nil
}

// limit is on the first of some objectives that an instance has.
type limit struct {
	flag  string
	names []string
	most  float64
}

func (o *Options) limits() (limits []limit) {
	if o.Deadline > 0 {
		limits = append(limits, limit{"--deadline", []string{"time", "makespan", "latency"}, o.Deadline})
	}
	if o.Budget != nil {
		limits = append(limits, limit{"--budget", []string{"cost", "energy"}, *o.Budget})
	}
	for _, name := range slices.Sorted(maps.Keys(o.Limits)) {
		limits = append(limits, limit{"--limit", []string{name}, o.Limits[name]})
	}
	return limits
}

func (l limit) index(objectives envs.ObjectiveList) int {
	for _, name := range l.names {
		if index := objectives.Index(name); index >= 0 {
			return index
		}
	}
	return -1
}
