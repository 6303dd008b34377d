package sweep

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/validate"
)

// Weights returns the eleven weights of a whole sweep, in the order of training.
//
// Deprecated: use [envs.Weights].
func Weights() []envs.Weight { return envs.Weights() }

// PolicyOf returns a checkpoint's policy.
//
// Deprecated: use [validate.PolicyOf].
func PolicyOf(checkpoint *models.Checkpoint, env string, shape envs.Shape) (*validate.Policy, error) {
	return validate.PolicyOf(checkpoint, env, shape)
}

// Policies loads a run's best checkpoints.
//
// Deprecated: use [validate.Policies].
func Policies(folder logs.Folder, env string, shape envs.Shape, weights ...envs.Weight) (map[envs.Weight]*validate.Policy, error) {
	return validate.Policies(folder, env, shape, weights...)
}
