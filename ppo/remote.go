package ppo

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/models"
)

// Ticket is an episode that is to be played somewhere else. Playing it again gives the same episode.
type Ticket struct {
	// InstanceSeed is equal for the tickets that are to get the same instance.
	InstanceSeed string
	Goal         envs.Goal
	// NewSampler returns the generator for [Choose], from its beginning. It is nil for a greedy episode.
	NewSampler func() *rand.Rand
}

// Remote has each ticket played with a model, which it must not keep. It returns, for each, an instance whose episode
// repeats what was offered and earned. The trainer's own choices on those are then the same ones, so no episode of an
// outdated policy can ever be learnt from.
type Remote func(ctx context.Context, model *models.Model, tickets []Ticket) ([]envs.Instance, error)

// PlayThrough makes the trainer take its episodes from a remote, and not from its problem.
func (t *Trainer) PlayThrough(remote Remote) { t.remote = remote }

func (t *Trainer) remoteSource(ctx context.Context) (func(env int) (setup, error), error) {
	update, objectives := t.optimizer.Updates, len(envs.AboutOf(t.problem).Objectives)
	tickets := make([]Ticket, t.config.Envs)
	for env := range tickets {
		group := t.config.groupOf(env)
		tickets[env] = Ticket{
			InstanceSeed: parallel.TrainingStream.Text(t.config.Seed, update, group),
			Goal:         t.weightsOf(group, objectives, parallel.WeightStream.Rand(t.config.Seed, update, group)),
			NewSampler:   func() *rand.Rand { return parallel.ActionStream.Rand(t.config.Seed, update, env) },
		}
	}
	instances, err := t.remote(ctx, t.model, tickets)
	if err == nil && len(instances) != len(tickets) {
		err = fmt.Errorf("%d episodes came back for %d tickets", len(instances), len(tickets))
	}
	return func(env int) (setup, error) { return setup{instances[env], tickets[env].Goal}, nil }, err
}

// Choose returns the index of the action that a [Player] takes at some scores: a sampled one, or the likeliest if
// sampler is nil. The error wraps [ErrNonFinite].
func Choose(scores []float32, sampler *rand.Rand) (int, error) {
	d := (&Player{rng: sampler}).choose(scores)
	if !finite(d.logProb) {
		return 0, fmt.Errorf("the policy's scores are %w", ErrNonFinite)
	}
	return d.action, nil
}
