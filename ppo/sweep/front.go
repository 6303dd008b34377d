package sweep

import (
	"cmp"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// frontStretch is how many times as many updates the front policy gets as a weight, and between its validations.
const frontStretch = 4

// usualLimitShare is the share of the instances that get limits, where a policy is to learn to aim by default.
const usualLimitShare = 0.5

// possible leaves the front policy out of the jobs of a run that can have none.
func (r *run) possible(jobs []*job) []*job {
	if r.hasFronts() && len(r.objectives) == 2 {
		return jobs
	}
	return slices.DeleteFunc(jobs, func(j *job) bool { return j.scope == envs.Front })
}

func (r *run) frontAiming() envs.Aiming {
	d := envs.Describe(r.validation[0])
	d.Shape = r.problem.Shape()
	return d.Aim(r.validation[0], envs.Front)
}

// frontModel returns the base's model with the inputs that tell it a goal: the features of an episode under a strict
// limit, or else the weights.
func (r *run) frontModel(base *models.Model) (*models.Model, error) {
	if aiming := r.frontAiming(); aiming.Strict {
		return base.Widened(aiming.Shape)
	}
	return base.Conditioned(0), nil
}

// frontConfig adapts a run's hyperparameters to the front policy's longer training. Under a strict limit they change
// more: an early choice decides what the last ones can afford, so nothing is discounted, and what can be reached varies
// too much for a critic to foresee.
func frontConfig(c ppo.Config, strict bool) ppo.Config {
	c.DecayEvery *= frontStretch / 2
	if !strict {
		c.LimitShare = cmp.Or(c.LimitShare, usualLimitShare)
		return c
	}
	c.Group = min(10, c.Envs)
	c.Gamma = 1
	c.Lambda = 0.93
	c.NormalizeAdvantages = true
	// Many offers are nearly as good as one another, so a bonus for entropy would drown their differences.
	c.EntropyCoef = 0
	c.ValueCoef = 5 * c.ValueCoef
	c.LearningRate *= 0.6
	c.Imitation = 0        // a search's placement is no sequence of offers
	c.LeastProbability = 0 // a step has only a few offers, so leaving some out saves little
	return c
}
