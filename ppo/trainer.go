package ppo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/models"
)

// Trainer improves one model for the goals of a scope.
type Trainer struct {
	problem   envs.Problem
	model     *models.Model
	scope     envs.Scope
	config    Config
	optimizer Optimizer
	remote    Remote // nil if episodes are played here

	workers  []*worker
	players  []*Player
	episodes []trajectory
	results  []result
	played   []played     // only while there is imitation
	examples []trajectory // one for each group
	sums     [maxPartialSums]partialSum
}

// NewTrainer returns a trainer that changes the model's parameters in place. Zero threads means all cores.
// Unless the scope is one goal, each instance is played under a goal of its own.
func NewTrainer(problem envs.Problem, model *models.Model, scope envs.Scope, config Config, threads int) (*Trainer, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if goal, single := scope.Goal(); single && !goal.Valid() {
		return nil, fmt.Errorf("the weights %v must each be between 0 and 1, and add up to 1", goal.Weights.Array())
	}
	if !canPlay(model.Shape, problem, scope) {
		return nil, fmt.Errorf("the model takes features %+v, but the environment gives %+v", model.Shape, problem.Shape())
	}
	t := &Trainer{
		problem: problem, model: model, scope: scope, config: config,
		optimizer: Optimizer{Mean: make([]float32, len(model.Params)), Variance: make([]float32, len(model.Params))},
		episodes:  make([]trajectory, config.Envs), results: make([]result, config.Envs),
	}
	if config.Imitation > 0 {
		t.played, t.examples = make([]played, config.Envs), make([]trajectory, config.groups())
	}
	for range parallel.Workers(threads) {
		t.workers = append(t.workers, newWorker(model, &t.config))
	}
	return t, nil
}

// canPlay reports whether a problem's instances have a shape, or can be asked for it.
func canPlay(shape envs.Shape, problem envs.Problem, scope envs.Scope) bool {
	usual := problem.Shape()
	if shape == usual && scope != envs.Front {
		return true
	}
	instance, err := problem.Generate(rand.New(rand.NewPCG(0, 0)))
	if err != nil {
		return false
	}
	d := envs.Describe(instance)
	d.Shape = usual
	return shape == d.Aim(instance, scope).Shape || (d.InView != nil && shape.View != "" && shape.View != usual.View)
}

// Update plays one batch of fresh instances and learns from it. After an error, cancellation included, the
// parameters and the optimiser are as they were before the call.
func (t *Trainer) Update(ctx context.Context) (stats Stats, err error) {
	params, optimizer := slices.Clone(t.model.Params), t.Optimizer()
	defer func() {
		if err != nil {
			copy(t.model.Params, params)
			t.optimizer = optimizer
			err = fmt.Errorf("update %d: %w", optimizer.Updates+1, err)
		}
	}()

	if err := t.collect(ctx); err != nil {
		return stats, err
	}
	advantages(t.episodes, &t.config)
	findQuiet(t.episodes, t.config.QuietAdvantage)
	findTwins(t.episodes)
	examples, err := t.demonstrate(ctx)
	if err != nil {
		return stats, err
	}

	segments := append(cutSegments(t.episodes), cutSegments(examples)...)
	var sum terms
	for epoch := range t.config.Epochs {
		for _, minibatch := range t.minibatches(segments, epoch) {
			grad, terms, err := t.gradient(ctx, minibatch) // of the loss
			if err != nil {
				return stats, err
			}
			if !finite(terms.loss(&t.config)) {
				return stats, fmt.Errorf("the loss is %w", ErrNonFinite)
			}
			if err := t.optimizer.step(t.model.Params, grad, &t.config); err != nil {
				return stats, err
			}
			sum.add(terms)
		}
	}
	stats = t.stats(sum)
	t.optimizer.Updates++
	return stats, nil
}

// collect plays one episode for each environment, or only the first few if all of those are quiet. Its randomness comes
// from the seed, the update and the environment's index alone, so every weight sees the same instances.
func (t *Trainer) collect(ctx context.Context) error {
	source, err := t.source(ctx)
	if err != nil {
		return err
	}
	if t.players == nil {
		first, err := source(0)
		if err != nil {
			return fmt.Errorf("generating the instance of environment 0: %w", err)
		}
		t.makePlayers(envs.Describe(first.instance))
	}
	t.episodes, t.results = t.episodes[:t.config.Envs], t.results[:t.config.Envs]
	probe := t.probe()
	if err := t.play(ctx, source, span{0, probe}); err != nil {
		return err
	}
	if probe < len(t.episodes) && canEnd(t.episodes[:probe], &t.config) {
		t.episodes, t.results = t.episodes[:probe], t.results[:probe]
		return nil
	}
	return t.play(ctx, source, span{probe, len(t.episodes)})
}

// play records the episodes of some environments.
func (t *Trainer) play(ctx context.Context, source func(env int) (setup, error), some span) error {
	return parallel.Each(ctx, len(t.players), some.len(), func(ctx context.Context, worker, index int) error {
		env := some.start + index
		s, err := source(env)
		if err != nil {
			return fmt.Errorf("generating the instance of environment %d: %w", env, err)
		}
		player, actions := t.players[worker], parallel.ActionStream.Rand(t.config.Seed, t.optimizer.Updates, env)
		player.record = &t.episodes[env]
		player.record.reset()
		solution, err := envs.Play(ctx, player, envs.Game{Instance: s.instance, Goal: s.goal, Rand: actions})
		if err != nil {
			return fmt.Errorf("environment %d: %w", env, err)
		}
		t.results[env] = result{goal: s.goal, initial: player.initial, final: solution.Objectives, scale: s.instance.Scale()}
		if t.played != nil {
			t.played[env] = played{s, solution}
		}
		return nil
	})
}

// makePlayers makes one for each episode that is to be in progress at a time.
func (t *Trainer) makePlayers(d envs.Description) {
	for range min(d.SideBySide(len(t.workers)), len(t.episodes)) {
		player := NewPlayer(t.model, t.config.EncodeEvery)
		player.leastProbability = float32(t.config.LeastProbability)
		t.players = append(t.players, player)
	}
}

// Optimizer returns a copy of the optimiser's state.
func (t *Trainer) Optimizer() Optimizer {
	o := t.optimizer
	o.Mean, o.Variance = slices.Clone(o.Mean), slices.Clone(o.Variance)
	return o
}

// Resume continues from an optimiser's state that was saved with the model's present parameters.
func (t *Trainer) Resume(o Optimizer) error {
	if len(o.Mean) != len(t.model.Params) || len(o.Variance) != len(t.model.Params) || o.Updates < 0 || o.Steps < 0 {
		return fmt.Errorf("the optimiser's state does not fit a model of %d parameters", len(t.model.Params))
	}
	t.optimizer.Updates, t.optimizer.Steps = o.Updates, o.Steps
	copy(t.optimizer.Mean, o.Mean)
	copy(t.optimizer.Variance, o.Variance)
	return nil
}
