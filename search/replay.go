package search

import (
	"context"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
)

// replayer is the walker of an instance that has none. A move is an episode: a variation of the present solution's
// decisions, or some of its first steps that a chooser then finishes.
type replayer struct {
	instance  envs.Instance
	decisions *Decisions // nil if the nodes change their meaning, so that only a beginning can be kept
	mates     []*Found   // the front that the walk set out from
	players   Players
	play      func(Player, envs.Game) (solution envs.Solution, finished bool, err error)
	err       error // ended the walk

	goal       envs.Goal
	prices     envs.Prices
	rng        *rand.Rand
	held, last envs.Solution // the best for the goal, and the latest
}

// playing returns the function that plays an episode, unless the deadline comes first.
func (r *improver) playing(ctx context.Context) func(Player, envs.Game) (envs.Solution, bool, error) {
	return func(player Player, game envs.Game) (envs.Solution, bool, error) {
		limited := ctx
		cancel := func() {}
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

func (p *replayer) Begin(start envs.Solution, goal envs.Goal, scale envs.Objectives, rng *rand.Rand) int {
	p.held = start
	p.last = start
	p.rng = rng
	p.goal = goal
	p.prices = goal.Prices(scale)
	const replays, variations = 4, 16
	if p.decisions == nil {
		return replays
	}
	return variations
}

func (p *replayer) Solution() envs.Solution { return p.last }

func (p *replayer) Step(float64) (envs.Objectives, int) {
	solution, finished, err := p.play(p.move())
	p.err = err
	if !finished {
		return p.last.Objectives, 0
	}
	p.last = solution
	if p.prices.Score(solution.Objectives) <= p.prices.Score(p.held.Objectives) {
		p.held = solution
	}
	return solution.Objectives, 1
}

// move returns the next episode.
func (p *replayer) move() (Player, envs.Game) {
	policyShare := 0.5
	if p.decisions != nil {
		policyShare = 0.02 // a small change is far more often a gain than a new ending is, and needs no features
	}
	path := p.held.Path()
	cut := p.rng.IntN(max(len(path), 1))
	game := envs.Game{Instance: p.instance, Goal: p.weights(), Rand: p.rng, Opening: path[:cut]}
	switch {
	case len(p.players) > 0 && p.rng.Float64() < policyShare:
		game.Goal = p.players.Nearest(game.Goal)
		player, _ := p.players.For(game.Goal)
		return player, game
	case p.decisions == nil:
		return func(ctx context.Context, game envs.Game) (envs.Solution, error) {
			return envs.Play(ctx, &detour{rest: path[cut:]}, game)
		}, game
	}
	return p.vary, game
}

// vary crosses the present solution with one of the front, or changes it a little.
func (p *replayer) vary(ctx context.Context, _ envs.Game) (envs.Solution, error) {
	const crossShare = 0.25
	if len(p.mates) > 1 && p.rng.Float64() < crossShare {
		return p.decisions.Cross(ctx, p.held, p.mates[p.rng.IntN(len(p.mates))].Solution, p.rng)
	}
	return p.decisions.Neighbour(ctx, p.held, p.rng)
}

// weights returns the goal's own. Under limits it returns random ones instead, which lean from those of the present
// solution towards an objective whose limit it passes, or else towards the goal's.
func (p *replayer) weights() envs.Goal {
	if !p.goal.Limited() {
		return p.goal
	}
	towards := p.goal
	for i, limit := range p.prices.Limits.Array() {
		if p.held.At(i) > limit {
			towards = envs.Only(i)
		}
	}
	return between(p.held.PlayedAt, towards, p.rng.Float64())
}
