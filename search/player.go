package search

import (
	"context"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// Player plays whole episodes. Unlike a [envs.Chooser], it is safe for concurrent use.
type Player func(context.Context, envs.Game) (envs.Solution, error)

// Players are the players of a policy, or of a sweep's policies.
type Players = envs.PolicySet[Player]

// With returns the player that gives each episode a chooser of its own, and keeps them for later ones.
func With(newChooser func() envs.Chooser) Player {
	idle := sync.Pool{New: func() any { return newChooser() }}
	return func(ctx context.Context, game envs.Game) (envs.Solution, error) {
		chooser := idle.Get().(envs.Chooser)
		defer idle.Put(chooser)
		return envs.Play(ctx, chooser, game)
	}
}

// Network returns the player that reads a model's parameters in place. encodeEvery is as in [ppo.Config].
func Network(model *models.Model, encodeEvery int) Player {
	return With(func() envs.Chooser { return ppo.NewPlayer(model, encodeEvery) })
}
