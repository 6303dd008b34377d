package shop

import (
	"context"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/dispatch"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// dispatchers returns the dispatching rules. Like an episode, each heeds a goal's weights and not its limits.
func (in *Instance) dispatchers() (rules []envs.NamedRule) {
	for _, named := range dispatch.Rules {
		play := func(ctx context.Context, game envs.Game) (envs.Solution, error) {
			if err := ctx.Err(); err != nil {
				return envs.Solution{}, err
			}
			schedule := named.Rule(in.shop, in.shop.Price(in.prices(game.Goal)))
			solution := in.solution(in.shop.NewTimetable(), schedule)
			solution.PlayedAt = game.Goal
			return solution, nil
		}
		rules = append(rules, envs.NamedRule{Name: named.Name, Play: play})
	}
	return rules
}

// heuristics names the rules that do best in the instance's objectives.
func (in *Instance) heuristics() []string {
	counted := in.spread(in.scale)
	switch {
	case counted[floor.Tardiness] > 0:
		return []string{"mdd", "atcs"}
	case counted[floor.FlowTime] > 0:
		return []string{"spt", "atcs"}
	}
	return []string{"mwkr", "mopnr"}
}

// solution scores a schedule on a timetable, and keeps its slices.
func (in *Instance) solution(table *floor.Timetable, schedule floor.Schedule) envs.Solution {
	totals := table.Run(schedule, nil)
	return envs.Solution{Objectives: in.report(&totals), Choices: schedule.Machines, Order: schedule.Order}
}
