package validate

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// Policy is a model and the way that it reads an episode.
type Policy struct {
	model       *models.Model
	encodeEvery int
	players     sync.Pool
}

// NewPolicy returns a policy that reads the model's parameters in place. encodeEvery is as in [ppo.Config].
func NewPolicy(model *models.Model, encodeEvery int) *Policy {
	return &Policy{model: model, encodeEvery: encodeEvery}
}

// Model returns the model that the policy reads.
func (p *Policy) Model() *models.Model { return p.model }

// Solve plays greedily, and then as many more times as samples says with sampled actions. It returns the
// solutions that no other dominates, and is safe for concurrent use.
func (p *Policy) Solve(ctx context.Context, instance envs.Instance, weight envs.Weight, samples int, rng *rand.Rand) (front []envs.Solution, err error) {
	var sampler *rand.Rand // the first episode is greedy
	for range 1 + samples {
		solution, err := p.play(ctx, instance, envs.Solution{}, weight, sampler)
		if err != nil {
			return nil, err
		}
		front, sampler = nonDominatedSolutions(append(front, solution)), rng
	}
	return front, nil
}

func (p *Policy) play(ctx context.Context, instance envs.Instance, opening envs.Solution, weight envs.Weight, sampler *rand.Rand) (envs.Solution, error) {
	player, found := p.players.Get().(*ppo.Player)
	if !found {
		player = ppo.NewPlayer(p.model, p.encodeEvery)
	}
	defer p.players.Put(player)
	return player.Continue(ctx, instance, opening, weight, sampler)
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
