package baseline

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

// evenGoal starts the episodes of methods that look at no weight.
func evenGoal(instance envs.Instance) envs.Goal {
	return envs.Even(len(envs.Describe(instance).Objectives))
}

// goalsOf returns the weights at which rules are run on an instance.
func goalsOf(instance envs.Instance) []envs.Goal {
	return envs.Goals(len(envs.Describe(instance).Objectives))
}

func follow(ctx context.Context, instance envs.Instance, rule envs.Rule) (envs.Solution, error) {
	return envs.Play(ctx, rule.Chooser(), envs.Game{Instance: instance, Goal: evenGoal(instance)})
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
		for range draws {
			solution, err := envs.Play(ctx, envs.Chance(), envs.Game{Instance: instance, Goal: evenGoal(instance), Rand: rng})
			if err != nil {
				return all, err
			}
			all = append(all, solution)
		}
		return all, nil
	}
}

// Greedy is the rule that gives each candidate the option that the environment estimates best.
func Greedy(t envs.Turn) (option int, err error) {
	estimator, ok := t.Episode.(envs.Estimator)
	if !ok {
		return 0, validate.ErrNotApplicable
	}
	return least(len(t.Options.IDs), func(i, j int) int {
		return cmp.Compare(estimator.Estimate(t.Candidate, i), estimator.Estimate(t.Candidate, j))
	}), nil
}

func greedy(ctx context.Context, instance envs.Instance, weight envs.Goal, _ *rand.Rand) ([]envs.Solution, error) {
	solution, err := envs.Play(ctx, envs.Rule(Greedy).Chooser(), envs.Game{Instance: instance, Goal: weight})
	if errors.Is(err, validate.ErrNotApplicable) {
		err = validate.ErrNotApplicable // at no step in particular
	}
	return only(solution, err)
}

// only returns one solution, unless an error left it unfinished.
func only(solution envs.Solution, err error) ([]envs.Solution, error) {
	if err != nil {
		return nil, err
	}
	return []envs.Solution{solution}, nil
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
		solution, err := follow(ctx, instance, func(t envs.Turn) (int, error) {
			ids := t.Options.IDs
			return least(len(ids), func(i, j int) int {
				return cmp.Or(compare(devices[ids[i]], devices[ids[j]]), int(ids[i]-ids[j]))
			}), nil
		})
		return only(solution, err)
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
	for _, result := range pareto.NonDominated(results) {
		front = append(front, allOn(platform, devices[slices.Index(results, result)], result))
	}
	return front, nil
}

// own returns the method that follows one of an instance's own schedulers.
func own(name string) validate.Method {
	return validate.Method{Name: name, Front: func(ctx context.Context, instance envs.Instance, _ *rand.Rand) ([]envs.Solution, error) {
		if ruled, ok := instance.(envs.Ruled); ok {
			if solution, known, err := ruled.Follow(ctx, name); known {
				return only(solution, err)
			}
		}
		return nil, validate.ErrNotApplicable
	}}
}

// FillGreedy makes the [Greedy] rule, if it is among some methods, decode its front as a policy does. The rule draws
// no samples, so it gets as many more greedy episodes. It keeps its solutions at the eleven weights besides, since a
// few episodes that are aimed at deadlines can do worse than those.
func FillGreedy(methods []validate.Method, decoding search.Decoding) {
	i := slices.Index(validate.Names(methods), "greedy")
	if i < 0 {
		return
	}
	decoding.Greedy, decoding.Sampled = decoding.Greedy+decoding.Sampled, 0
	rule := search.Players{envs.Conditioned: search.With(envs.Rule(Greedy).Chooser)}
	methods[i].Solve = nil
	methods[i].Front = func(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
		var plain []envs.Solution
		for _, weight := range goalsOf(instance) {
			found, err := greedy(ctx, instance, weight, rng)
			if err != nil {
				return plain, err
			}
			plain = append(plain, found...)
		}
		filled, err := decoding.Front(ctx, instance, rule, rng)
		return append(filled, plain...), err
	}
}

// FrontRule names the method of [GreedyFront].
const FrontRule = "greedy-front"

// GreedyFront returns the [Greedy] rule in the front policy's place.
func GreedyFront(decoding search.Decoding) validate.Method {
	return validate.Decoded(FrontRule, decoding, search.Players{envs.Front: search.With(envs.Rule(Greedy).Chooser)})
}
