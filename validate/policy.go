package validate

import (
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

// Solve plays greedily, then as many more times as samples says with sampled actions, and returns the best. It
// is safe for concurrent use.
func (p *Policy) Solve(ctx context.Context, instance envs.Instance, weight envs.Weight, samples int, rng *rand.Rand) (envs.Solution, error) {
	player, found := p.players.Get().(*ppo.Player)
	if !found {
		player = ppo.NewPlayer(p.model, p.encodeEvery)
	}
	defer p.players.Put(player)
	best, err := player.Play(ctx, instance, weight, nil)
	for i := 0; i < samples && err == nil; i++ {
		var sampled envs.Solution
		if sampled, err = player.Play(ctx, instance, weight, rng); weight.Prefers(sampled.Over(instance.Scale()), best.Over(instance.Scale())) {
			best = sampled
		}
	}
	return best, err
}

// PPO returns the method that solves each weight with its own policy.
func PPO(policies map[envs.Weight]*Policy, samples int) Method {
	return Method{Name: "ppo", Solve: func(ctx context.Context, instance envs.Instance, weight envs.Weight, rng *rand.Rand) (envs.Solution, error) {
		policy, found := policies[weight]
		if !found {
			return envs.Solution{}, fmt.Errorf("there is no policy for weight %s", weight.Code())
		}
		return policy.Solve(ctx, instance, weight, samples, rng)
	}}
}
