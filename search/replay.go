package search

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// replayer is the walker of an instance that has none. A move is an episode: it repeats some of the present
// solution's steps, and a chooser finishes it.
type replayer struct {
	instance envs.Instance
	players  map[envs.Weight]Player
	play     func(Player, envs.Game) (solution envs.Solution, finished bool, err error)
	err      error // ended the walk

	goal       envs.Goal
	rng        *rand.Rand
	held, last envs.Solution // the best for the goal, and the latest
}

// playing returns the function that plays an episode, unless the deadline comes first.
func (r *improver) playing(ctx context.Context) func(Player, envs.Game) (envs.Solution, bool, error) {
	return func(player Player, game envs.Game) (envs.Solution, bool, error) {
		limited, cancel := ctx, func() {}
		if r.timed() {
			limited, cancel = context.WithDeadline(ctx, r.Deadline)
		}
		defer cancel()
		solution, err := player(limited, game)
		if err != nil && limited.Err() != nil {
			return solution, false, ctx.Err()
		}
		return solution, err == nil, err
	}
}

func (p *replayer) Begin(start envs.Solution, goal envs.Goal, rng *rand.Rand) int {
	const episodes = 4
	p.held, p.last, p.goal, p.rng = start, start, goal, rng
	return episodes
}

func (p *replayer) Solution() envs.Solution { return p.last }

func (p *replayer) Step(float64) (envs.Objectives, int) {
	path := p.held.Path()
	cut := p.rng.IntN(max(len(path), 1))
	game := envs.Game{Instance: p.instance, Weight: p.weight(), Rand: p.rng, Opening: path[:cut]}
	var player Player = func(ctx context.Context, game envs.Game) (envs.Solution, error) {
		return envs.Play(ctx, &detour{rest: path[cut:]}, game)
	}
	if len(p.players) > 0 && p.rng.IntN(2) == 0 {
		if player = p.players[envs.AnyWeight]; player == nil {
			game.Weight = nearest(slices.Sorted(maps.Keys(p.players)), game.Weight)
			player = p.players[game.Weight]
		}
	}
	solution, finished, err := p.play(player, game)
	if p.err = err; !finished {
		return p.last.Objectives, 0
	}
	if p.last = solution; p.goal.Score(solution.Objectives) <= p.goal.Score(p.held.Objectives) {
		p.held = solution
	}
	return solution.Objectives, 1
}

// weight returns the goal's or, under a budget, a random one that leans to cost once the budget is passed.
func (p *replayer) weight() envs.Weight {
	angle := angleOf(p.held.PlayedAt)
	switch {
	case p.held.Cost > p.goal.Budget:
		return weightAt(angle * p.rng.Float64())
	case p.goal.Budget < math.Inf(1):
		return weightAt(angle + (1-angle)*p.rng.Float64())
	}
	return p.goal.Weight
}

// detour is the chooser that leaves a path by one random choice. It then rejoins the path wherever its steps are
// still on offer, and elsewhere takes the option that the environment estimates best, or a random one.
type detour struct {
	rest    []envs.Step // what is left of the path
	episode envs.Episode
	rng     *rand.Rand
	turned  bool
	wanted  int32 // the ID of the path's option for the chosen candidate, or -1
}

func (d *detour) Begin(episode envs.Episode, game envs.Game) (int, error) {
	d.episode, d.rng = episode, game.Rand
	return 0, nil
}

func (*detour) See(envs.Graph) error       { return nil }
func (*detour) Observe(envs.Outcome) error { return nil }

func (d *detour) Candidate(_ context.Context, candidates envs.Candidates) (candidate int, _ error) {
	if d.wanted = -1; len(d.rest) == 0 {
		return 0, nil
	}
	step := d.rest[0]
	if candidate, d.rest = slices.Index(candidates.Nodes, step.Node), d.rest[1:]; candidate >= 0 {
		d.wanted = step.Option
	}
	return max(candidate, 0), nil
}

func (d *detour) Option(_ context.Context, candidate int, options envs.Options) (int, error) {
	count, wanted := len(options.IDs), slices.Index(options.IDs, d.wanted)
	estimator, estimates := d.episode.(envs.Estimator)
	switch {
	case !d.turned && count > 1:
		d.turned = true
		if _, renumbers := d.episode.(envs.Renumbering); renumbers {
			d.rest = nil // its nodes will no longer mean what they did
		}
		if wanted < 0 {
			return d.rng.IntN(count), nil
		}
		return (wanted + 1 + d.rng.IntN(count-1)) % count, nil
	case wanted >= 0:
		return wanted, nil
	case !estimates:
		return d.rng.IntN(count), nil
	}
	best, least := 0, math.Inf(1)
	for option := range count {
		if estimate := estimator.Estimate(candidate, option); estimate < least {
			best, least = option, estimate
		}
	}
	return best, nil
}
