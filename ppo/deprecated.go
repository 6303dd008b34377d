package ppo

import (
	"context"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
)

// Play runs one episode. It samples the actions with rng, or takes the likeliest ones if rng is nil.
//
// Deprecated: give the player to [envs.Play].
func (p *Player) Play(ctx context.Context, instance envs.Instance, weight envs.Weight, rng *rand.Rand) (envs.Solution, error) {
	return p.Continue(ctx, instance, envs.Solution{}, weight, rng)
}

// Continue is Play after repeating the steps of an opening, which is a solution whose order has been cut short. It
// stops repeating at a choice that is not on offer.
//
// Deprecated: give the player to [envs.Play], in a game with an opening.
func (p *Player) Continue(ctx context.Context, instance envs.Instance, opening envs.Solution, weight envs.Weight, rng *rand.Rand) (envs.Solution, error) {
	game := envs.Game{Instance: instance, Weight: weight, Rand: rng}
	for _, node := range opening.Order {
		game.Opening = append(game.Opening, envs.Step{Node: node, Option: opening.Choices[node]})
	}
	return envs.Play(ctx, p, game)
}
