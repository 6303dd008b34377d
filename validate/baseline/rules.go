package baseline

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
)

// rule makes an episode's choices without a network.
type rule struct {
	candidate func(envs.Candidates) int
	option    func(candidate int, node int32, options envs.Options) int
}

func first(envs.Candidates) int { return 0 }

func (r rule) play(ctx context.Context, episode envs.Episode) (solution envs.Solution, err error) {
	for outcome := (envs.Outcome{Reencode: true}); !outcome.Done; {
		if err := ctx.Err(); err != nil {
			return solution, err
		}
		if outcome.Reencode {
			episode.Graph()
		}
		candidates := episode.Candidates()
		candidate := r.candidate(candidates)
		node, options := candidates.Nodes[candidate], episode.Options(candidate)
		option := r.option(candidate, node, options)
		solution.Choose(node, options.IDs[option])
		if outcome, err = episode.Step(ctx, candidate, option); err != nil {
			return solution, err
		}
	}
	solution.Finish(episode)
	return solution, nil
}

// anyWeight starts the episodes of methods that look at no weight.
const anyWeight envs.Weight = 0.5

func (r rule) solve(ctx context.Context, instance envs.Instance) (envs.Solution, error) {
	episode, err := instance.Start(ctx, anyWeight)
	if err != nil {
		return envs.Solution{}, err
	}
	return r.play(ctx, episode)
}

// least returns the first of count indices that no other is less than.
func least(count int, compare func(i, j int) int) (best int) {
	for i := 1; i < count; i++ {
		if compare(i, best) < 0 {
			best = i
		}
	}
	return best
}

func random(draws int) frontFunc {
	return func(ctx context.Context, instance envs.Instance, rng *rand.Rand) (all []envs.Solution, err error) {
		uniform := rule{
			candidate: func(c envs.Candidates) int { return rng.IntN(len(c.Nodes)) },
			option:    func(_ int, _ int32, o envs.Options) int { return rng.IntN(len(o.IDs)) },
		}
		for range draws {
			solution, err := uniform.solve(ctx, instance)
			if err != nil {
				return nil, err
			}
			all = append(all, solution)
		}
		return all, nil
	}
}

// greedy takes the candidates in order, and gives each the option that the environment estimates best.
func greedy(ctx context.Context, instance envs.Instance, weight envs.Weight, _ *rand.Rand) ([]envs.Solution, error) {
	episode, err := instance.Start(ctx, weight)
	if err != nil {
		return nil, err
	}
	estimator, ok := episode.(envs.Estimator)
	if !ok {
		return nil, validate.ErrNotApplicable
	}
	solution, err := rule{first, func(candidate int, _ int32, o envs.Options) int {
		return least(len(o.IDs), func(i, j int) int {
			return cmp.Compare(estimator.Estimate(candidate, i), estimator.Estimate(candidate, j))
		})
	}}.play(ctx, episode)
	return []envs.Solution{solution}, err
}

// Remaining ties go to the faster device.
var (
	nearest = byDevice(func(a, b envs.Device) int {
		return cmp.Or(cmp.Compare(a.Latency, b.Latency), cmp.Compare(a.Cost, b.Cost), cmp.Compare(b.Speed, a.Speed))
	})
	cheapest = byDevice(func(a, b envs.Device) int {
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Latency, b.Latency), cmp.Compare(b.Speed, a.Speed))
	})
)

// byDevice gives each task, in order, the first device by compare of those on offer.
func byDevice(compare func(a, b envs.Device) int) frontFunc {
	return func(ctx context.Context, instance envs.Instance, _ *rand.Rand) ([]envs.Solution, error) {
		platform, ok := instance.(envs.Platform)
		if !ok {
			return nil, validate.ErrNotApplicable
		}
		devices := platform.Devices()
		solution, err := rule{first, func(_ int, _ int32, o envs.Options) int {
			return least(len(o.IDs), func(i, j int) int {
				return cmp.Or(compare(devices[o.IDs[i]], devices[o.IDs[j]]), int(o.IDs[i]-o.IDs[j]))
			})
		}}.solve(ctx, instance)
		return []envs.Solution{solution}, err
	}
}

func allOn(platform envs.Platform, device int, result envs.Objectives) envs.Solution {
	solution := envs.Solution{Objectives: result, Choices: slices.Repeat([]int32{int32(device)}, platform.Tasks())}
	if s, ok := platform.(envs.Schedulable); ok {
		solution.Order = s.Ranked()
	}
	return solution
}

func cloud(_ context.Context, instance envs.Instance, _ *rand.Rand) ([]envs.Solution, error) {
	if platform, ok := instance.(envs.CloudPlatform); ok {
		if result, allowed := platform.OnDevice(platform.Cloud()); allowed {
			return []envs.Solution{allOn(platform, platform.Cloud(), result)}, nil
		}
	}
	return nil, validate.ErrNotApplicable
}

// single returns every non-dominated way to run all the tasks on one device.
func single(_ context.Context, instance envs.Instance, _ *rand.Rand) (front []envs.Solution, err error) {
	platform, ok := instance.(envs.Platform)
	if !ok {
		return nil, validate.ErrNotApplicable
	}
	var results []envs.Objectives
	var devices []int
	for device := range platform.Devices() {
		if result, allowed := platform.OnDevice(device); allowed {
			results, devices = append(results, result), append(devices, device)
		}
	}
	if len(results) == 0 {
		return nil, validate.ErrNotApplicable
	}
	for _, result := range validate.NonDominated(results) {
		front = append(front, allOn(platform, devices[slices.Index(results, result)], result))
	}
	return front, nil
}

// own returns the method that follows one of an instance's own schedulers.
func own(name string) validate.Method {
	return validate.Method{Name: name, Front: func(ctx context.Context, instance envs.Instance, _ *rand.Rand) ([]envs.Solution, error) {
		if ruled, ok := instance.(envs.Ruled); ok {
			if solution, known, err := ruled.Follow(ctx, name); known {
				return []envs.Solution{solution}, err
			}
		}
		return nil, validate.ErrNotApplicable
	}}
}
