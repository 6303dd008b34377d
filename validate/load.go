package validate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
)

// PolicyOf returns a checkpoint's policy, which reads episodes as it was trained to, if it fits an environment.
func PolicyOf(checkpoint *models.Checkpoint, env string, shape envs.Shape) (*Policy, error) {
	if err := checkpoint.Fits(env, shape); err != nil {
		return nil, err
	}
	encodeEvery, err := checkpoint.EncodeEvery()
	if err != nil {
		return nil, err
	}
	policy := NewPolicy(checkpoint.Model, encodeEvery)
	policy.aims = cmp.Or(checkpoint.Settings["deadline-share"], "0") != "0"
	return policy, nil
}

// Policies loads a run's best checkpoints for the given weights, or all that it has. A conditioned run gives its one
// policy, for [envs.Conditioned], and so does a run of one policy whose features show the goal.
func Policies(folder logs.Folder, env string, shape envs.Shape, weights ...envs.Goal) (PolicySet, error) {
	scopes := envs.AtEach(weights)
	trained := folder.Trained()
	if len(scopes) == 0 || slices.Contains(trained, envs.Conditioned) || (len(trained) == 1 && shape.ShowsGoal) {
		scopes = trained
	}
	if len(scopes) == 0 {
		return nil, fmt.Errorf("%s has no checkpoint; train it first", folder)
	}
	policies := PolicySet{}
	for _, scope := range scopes {
		path := folder.Model(scope.Code())
		checkpoint, _, err := models.Load(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s has no checkpoint for weight %s: there is no %s", folder, scope.Code(), path)
		case err != nil:
			return nil, fmt.Errorf("%w\nrun the training command again to restore it from the saved state", err)
		case checkpoint.Code != scope.Code():
			return nil, fmt.Errorf("%s holds the checkpoint of weight %s; to use that one at every weight, give eval --checkpoint",
				path, checkpoint.Code)
		}
		if len(trained) == 1 && checkpoint.Model.Shape.ShowsGoal {
			scope = envs.Conditioned
		}
		policies[scope], err = PolicyOf(checkpoint, env, shape)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return policies, nil
}
