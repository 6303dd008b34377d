package validate

import (
	"cmp"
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
	aims  bool // it was trained with deadlines
}

// NewPolicy returns a policy that reads the model's parameters in place. encodeEvery is as in [ppo.Config].
func NewPolicy(model *models.Model, encodeEvery int) *Policy {
	return &Policy{model: model, play: search.Network(model, encodeEvery)}
}

// Model returns the model that the policy reads.
func (p *Policy) Model() *models.Model { return p.model }

// Solve plays greedily, and then as many more times as samples says with sampled actions. It returns the
// solutions that no other dominates, and is safe for concurrent use.
func (p *Policy) Solve(ctx context.Context, instance envs.Instance, weight envs.Weight, samples int, rng *rand.Rand) (front []envs.Solution, err error) {
	var sampler *rand.Rand // the first episode is greedy
	for range 1 + samples {
		solution, err := p.play(ctx, envs.Game{Instance: instance, Weight: weight, Rand: sampler})
		if err != nil {
			return nil, err
		}
		front, sampler = pareto.Solutions(append(front, solution)), rng
	}
	return front, nil
}

// PPO returns the method that solves each weight with its own policy, or else with the one for [envs.AnyWeight].
func PPO(policies map[envs.Weight]*Policy, samples int) Method {
	return Method{Name: "ppo", Solve: func(ctx context.Context, instance envs.Instance, weight envs.Weight, rng *rand.Rand) ([]envs.Solution, error) {
		policy := cmp.Or(policies[weight], policies[envs.AnyWeight])
		if policy == nil {
			return nil, fmt.Errorf("there is no policy for weight %s", weight.Code())
		}
		return policy.Solve(ctx, instance, weight, samples, rng)
	}}
}

// Players returns the policies as players.
func Players(policies map[envs.Weight]*Policy) map[envs.Weight]search.Player {
	players := map[envs.Weight]search.Player{}
	for weight, policy := range policies {
		if policy != nil {
			players[weight] = policy.play
		}
	}
	return players
}

// Aims reports whether some policies are one for every weight that was trained with deadlines, and so suit
// [search.Filling.Aimed].
func Aims(policies map[envs.Weight]*Policy) bool {
	conditioned := policies[envs.AnyWeight]
	return conditioned != nil && conditioned.aims
}

// Filled returns the method that fills in a front with some players.
func Filled(name string, filling search.Filling, players map[envs.Weight]search.Player) Method {
	return Method{Name: name, Front: func(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
		return filling.Fill(ctx, instance, players, rng)
	}}
}
