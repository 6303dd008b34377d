package validate

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/search"
)

// Policy is a model and the way that it reads an episode.
type Policy struct {
	model *models.Model
	play  search.Player
	aims  bool // it was trained under limits
}

// PolicySet is a sweep's policies, or one for all goals.
type PolicySet = envs.PolicySet[*Policy]

// NewPolicy returns a policy that reads the model's parameters in place. encodeEvery is as in [ppo.Config].
func NewPolicy(model *models.Model, encodeEvery int) *Policy {
	return &Policy{model: model, play: search.Network(model, encodeEvery)}
}

// Model returns the model that the policy reads.
func (p *Policy) Model() *models.Model { return p.model }

// Solve plays greedily, and then as many more times as samples says with sampled actions. It returns the
// solutions that no other dominates, and is safe for concurrent use.
func (p *Policy) Solve(
	ctx context.Context, instance envs.Instance, weight envs.Goal, samples int, rng *rand.Rand,
) (front []envs.Solution, err error) {
	var sampler *rand.Rand // the first episode is greedy
	for range 1 + samples {
		solution, err := p.play(ctx, envs.Game{Instance: instance, Goal: weight, Rand: sampler})
		if err != nil {
			return nil, err
		}
		front = pareto.Solutions(append(front, solution))
		sampler = rng
	}
	return front, nil
}

// PPO returns the method that solves each weight with its own policy, or else with the one for [envs.Conditioned].
func PPO(policies PolicySet, samples int) Method {
	solve := func(ctx context.Context, instance envs.Instance, weight envs.Goal, rng *rand.Rand) ([]envs.Solution, error) {
		policy, _ := policies.For(weight)
		if policy == nil {
			return nil, fmt.Errorf("there is no policy for weight %s", weight.Code())
		}
		return policy.Solve(ctx, instance, weight, samples, rng)
	}
	return Method{Name: "ppo", Solve: solve}
}

// Players returns the policies as players.
func Players(policies PolicySet) search.Players {
	players := search.Players{}
	for scope, policy := range policies {
		if policy != nil {
			players[scope] = policy.play
		}
	}
	return players
}

// Aims reports whether some policies are one for every weight that was trained under limits, and so suit
// [search.Decoding.Aimed].
func Aims(policies PolicySet) bool {
	conditioned := policies[envs.Conditioned]
	return conditioned != nil && conditioned.aims
}

// Decoded returns the method that finds a front with some players.
func Decoded(name string, decoding search.Decoding, players search.Players) Method {
	return Method{Name: name, Front: func(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
		return decoding.Front(ctx, instance, players, rng)
	}}
}
