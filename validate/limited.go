package validate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/search"
)

// FrontMethod names the method in which the front policy makes every choice.
const FrontMethod = "ppo-front"

// ErrNoFrontPolicy is wrapped by the error for a run that has not trained one.
var ErrNoFrontPolicy = errors.New("has no front policy")

// Limited returns the method that finds a front by playing under limits on the cost.
func Limited(name string, limiting search.Limiting, player search.Player) Method {
	front := func(ctx context.Context, instance envs.Instance, _ *rand.Rand) ([]envs.Solution, error) {
		if envs.Describe(instance).Limits == nil {
			return nil, ErrNotApplicable
		}
		return limiting.Fill(ctx, instance, player)
	}
	return Method{Name: name, Front: front}
}

// Front returns the [FrontMethod] of a front policy.
func (p *Policy) Front(limiting search.Limiting) Method {
	return Limited(FrontMethod, limiting, p.play)
}

// FrontPolicy loads the best front policy of a run, for instances that have a description.
func FrontPolicy(folder logs.Folder, d envs.Description) (*Policy, error) {
	if d.Limits == nil {
		return nil, fmt.Errorf("%s %w, since the episodes of its environment take no cost limit", folder, ErrNoFrontPolicy)
	}
	path := folder.Model(envs.FrontWeight.Code())
	checkpoint, _, err := models.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w: there is no %s; "+
			"ppotrain pareto trains it, unless it is given --weights or --front=false", folder, ErrNoFrontPolicy, path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nrun the training command again to restore it from the saved state", err)
	}
	policy, err := FrontPolicyOf(checkpoint, d)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return policy, nil
}

// FrontPolicyOf is [PolicyOf] for a front policy's checkpoint.
func FrontPolicyOf(checkpoint *models.Checkpoint, d envs.Description) (*Policy, error) {
	if d.Limits == nil {
		return nil, errors.New("it is a front policy, and these episodes take no cost limit")
	}
	return PolicyOf(checkpoint, d.Env, d.Limits().Shape)
}
