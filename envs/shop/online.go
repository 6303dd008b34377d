package shop

import (
	"cmp"
	"context"
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/online"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// arrivals is what an instance has besides if it is online.
type arrivals struct {
	stream      *online.Stream
	replanMoves int
	// now is the one moment that the shop describes, or nil if it is a whole stream.
	now *float64
	// work is that of the whole stream. An objective's scale is its unit times that, so decisions never need it.
	work  float64
	units floor.Totals
	// terms are as the instance's, but over the units.
	terms []floor.Totals
}

func newArrivals(data *gen.Shop, shop *floor.Shop, rules Rules) *arrivals {
	a := &arrivals{stream: online.NewStream(shop, stretches(data, rules.Noise)), replanMoves: rules.ReplanMoves, units: unitsOf(shop)}
	for _, job := range shop.Jobs {
		a.work += shop.Operations[job.First].Work
	}
	a.work = cmp.Or(a.work, 1)
	return a
}

// stretches draws each operation's real duration over its planned one. A job's draws depend on that job alone, so that
// every method meets the same, whatever other jobs the stream has.
func stretches(data *gen.Shop, noise float64) (all []float64) {
	if noise == 0 {
		return nil
	}
	for _, job := range data.Jobs {
		hash := fnv.New64a()
		hash.Write([]byte(job.Name))
		hash.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(job.Release)))
		rng := rand.New(rand.NewPCG(hash.Sum64(), uint64(len(job.Operations))))
		for range job.Operations {
			all = append(all, envs.Jitter(noise, rng))
		}
	}
	return all
}

// unitsOf returns how much of each objective is worth a unit of time of one job, such that equal weights aim at the
// knee of a front. It rests on the machines, and for costs on the first job.
func unitsOf(shop *floor.Shop) (units floor.Totals) {
	const forFlow, forModes = 0.5, 0.3
	var power, cost, duration float64
	for _, machine := range shop.Machines {
		power += max(machine.Power, machine.IdlePower) / float64(len(shop.Machines))
	}
	first := slices.MinFunc(shop.Jobs, func(a, b floor.Job) int { return cmp.Compare(a.Release, b.Release) })
	for _, o := range shop.Operations[first.First:first.End] {
		for _, mode := range o.Modes {
			cost += mode.Cost
			duration += mode.Duration
		}
	}
	return floor.Totals{
		floor.Tardiness: 1, floor.FlowTime: forFlow, floor.Makespan: forFlow,
		floor.Workload: forModes, floor.MaxWorkload: forModes,
		floor.Energy: forModes * cmp.Or(power, 1), floor.Cost: forModes * cmp.Or(cost, 1) / cmp.Or(duration, 1),
	}
}

func (a *arrivals) scales() (scales floor.Totals) {
	for objective, unit := range a.units {
		scales[objective] = unit * a.work
	}
	scales[floor.FlowTime] /= float64(len(a.stream.Jobs))
	scales[floor.Makespan] /= float64(len(a.stream.Machines))
	scales[floor.MaxWorkload] /= float64(len(a.stream.Machines))
	return scales
}

// judgeBy adds an objective that is made of the seven in some shares.
func (a *arrivals) judgeBy(shares floor.Totals) {
	for objective, unit := range a.units {
		shares[objective] /= unit
	}
	a.terms = append(a.terms, shares)
}

// prices returns those that decisions see. While jobs are still to come, no decision can aim at the last finish or at
// the largest workload. So the first counts as the jobs' flow, and the second as the workload.
func (a *arrivals) prices(goal envs.Goal) *floor.Prices {
	var of floor.Totals
	weights := withTieBreaks(goal, len(a.terms))
	for i, term := range a.terms {
		for objective, share := range term {
			of[objective] += weights.At(i) * share
		}
	}
	flow := of[floor.FlowTime] + of[floor.Makespan]
	of[floor.Workload] += of[floor.MaxWorkload]
	of[floor.FlowTime], of[floor.Makespan], of[floor.MaxWorkload] = 0, 0, 0
	prices := a.stream.Price(of)
	prices.Flow = flow
	if flow+of[floor.Tardiness] == 0 { // a slight price on time keeps the jobs moving
		prices.Flow = tieBreak
	}
	return prices
}

func (a *arrivals) begin() *online.Floor {
	if a.now != nil {
		return a.stream.At(*a.now)
	}
	return a.stream.Begin()
}

func (in *Instance) startOnline(goal envs.Goal) envs.Episode {
	exact := in.prices(goal)
	for objective := range exact {
		exact[objective] *= in.online.work
	}
	return online.NewEpisode(in.online.begin(), in.online.prices(goal), exact, in.report)
}

// describeOnline replaces all that would know the future.
func (in *Instance) describeOnline(d *envs.Description) {
	d.Hindsight = in.hindsight
	d.Foreseen = online.CriticFeatures
	d.Shape = online.Shape()
	d.Builtin = "online"
	d.Size = float64(len(in.shop.Operations))
	d.Timeline = in.onlineTimeline
	d.Rules = in.onlineRules()
	d.Heuristics = []string{"atcs"}
	d.Renumbers = true
	d.Walker, d.Breeder = nil, nil
	d.Guide = guideOnline
	d.MostOffered = mostOfferedOnline
	d.InView = func(view string) (envs.Instance, error) {
		if view != online.View {
			return nil, fault.Inputf("the policy was trained on shops that are known in advance; " +
				"use builtin:online, or train with --online")
		}
		return in, nil
	}
}

// hindsight returns the shop that is known in advance, with its real durations.
func (in *Instance) hindsight() envs.Instance {
	data, factors := in.data, in.online.stream.Stretch
	if factors != nil {
		data = withStretchedModes(data, func(operation int) float64 { return factors[operation] })
	}
	return Rules{}.newInstance(data).judgedAs(in)
}

func guideOnline(own envs.Episode, target envs.Solution) func() (candidate, option int) {
	return own.(*online.Episode).Guide(scheduleOf(target))
}

func mostOfferedOnline() (candidates, options int) { return online.MaxCandidates, 1 }

func (in *Instance) onlineRules() (rules []envs.NamedRule) {
	named := func(name string, decider func(*floor.Prices) online.Decider) envs.NamedRule {
		return envs.NamedRule{Name: name, Play: func(ctx context.Context, game envs.Game) (envs.Solution, error) {
			f := in.online.begin()
			if err := f.Run(ctx, decider(in.online.prices(game.Goal))); err != nil {
				return envs.Solution{}, err
			}
			totals := f.Totals()
			return envs.Solution{Objectives: in.report(&totals), Choices: f.Record.Machines, Order: f.Record.Order, PlayedAt: game.Goal}, nil
		}}
	}
	for _, rule := range online.Rules {
		rules = append(rules, named(rule.Name, rule.Decider))
	}
	replan := named("replan", func(prices *floor.Prices) online.Decider { return online.Replan(prices, in.online.replanMoves) })
	replan.Slow = true
	return append(rules, replan)
}

// onlineTimeline leaves out the operations that were not started.
func (in *Instance) onlineTimeline(_ context.Context, solution envs.Solution) ([]envs.Assignment, error) {
	return in.assignments(solution, in.online.begin().Replay(online.Record{Order: solution.Order, Machines: solution.Choices})), nil
}

// drawBlendedStream draws a stream and its blend: mostly of the tardiness, and of something that a choice of machine costs.
func (p *problem) drawBlendedStream(rng *rand.Rand) (*Instance, error) {
	const mostNoise, deviation = 0.4, 1.3
	data, err := p.generator.Stream(rng)
	if err != nil {
		return nil, err
	}
	rules := p.rules
	if rng.IntN(3) == 0 {
		rules.Noise = mostNoise * rng.Float64()
	}
	var shares floor.Totals
	timed := []floor.Objective{floor.Tardiness, floor.Tardiness, floor.Tardiness, floor.Tardiness, floor.FlowTime}
	shares[timed[rng.IntN(len(timed))]] = 1
	others := []floor.Objective{floor.Energy, floor.Energy, floor.Energy, floor.Energy, floor.Cost, floor.Workload, floor.FlowTime}
	for range []int{0, 0, 1, 1, 1, 2}[rng.IntN(6)] {
		shares[others[rng.IntN(len(others))]] += math.Exp(deviation * rng.NormFloat64())
	}
	in := rules.newInstance(data)
	return in.blendedIn(shares, in.online.scales()), nil
}
