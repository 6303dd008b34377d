package validate

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/search"
)

// FrontMethod names the method in which the front policy makes every choice.
const FrontMethod = "ppo-front"

// ErrNoFrontPolicy is wrapped by the error for a run that has not trained one.
var ErrNoFrontPolicy = errors.New("has no front policy")

// Front returns the [FrontMethod] of a front policy.
func (p *Policy) Front(decoding search.Decoding) Method {
	return Decoded(FrontMethod, decoding, search.Players{envs.Front: p.play})
}

// FrontPolicy loads the best front policy of a run, for instances like a given one.
func FrontPolicy(folder logs.Folder, env string, shape envs.Shape, instance envs.Instance) (*Policy, error) {
	path := folder.Model(envs.Front.Code())
	checkpoint, _, err := models.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w: there is no %s; "+
			"ppotrain pareto trains it, unless it is given --weights or --front=false", folder, ErrNoFrontPolicy, path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nrun the training command again to restore it from the saved state", err)
	}
	policy, err := FrontPolicyOf(checkpoint, env, shape, instance)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return policy, nil
}

// FrontPolicyOf is [PolicyOf] for a front policy's checkpoint. Under limits, an instance may have other features.
func FrontPolicyOf(checkpoint *models.Checkpoint, env string, shape envs.Shape, instance envs.Instance) (*Policy, error) {
	d := envs.Describe(instance)
	d.Shape = shape
	return PolicyOf(checkpoint, env, d.Aim(instance, envs.Front).Shape)
}
