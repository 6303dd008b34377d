package sweep

import (
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/ppo"
)

// frontStretch is how many times as many updates the front policy gets as a weight, and between its validations.
const frontStretch = 4

// possible leaves the front policy out of the jobs of a run that can have none.
func (r *run) possible(jobs []*job) []*job {
	if r.validation != nil && r.options.Remote == nil && envs.Describe(r.validation[0]).Limits != nil {
		return jobs
	}
	return slices.DeleteFunc(jobs, func(j *job) bool { return j.weight == envs.FrontWeight })
}

// frontConfig adapts a run's hyperparameters to episodes under a limit. There an early choice decides what the last
// ones can afford, so nothing is discounted, and what can be reached varies too much for a critic to foresee.
func frontConfig(c ppo.Config) ppo.Config {
	c.Group, c.Gamma, c.Lambda, c.NormalizeAdvantages = min(10, c.Envs), 1, 0.93, true
	// Many offers are nearly as good as one another, so a bonus for entropy would drown their differences.
	c.EntropyCoef, c.ValueCoef = 0, 5*c.ValueCoef
	c.LearningRate *= 0.6
	c.DecayEvery *= frontStretch / 2
	c.Imitation = 0        // a search's placement is no sequence of offers
	c.LeastProbability = 0 // a step has only a few offers, so leaving some out saves little
	return c
}

// limitedProblem draws a problem's instances, each under a limit.
type limitedProblem struct {
	plain envs.Problem
	shape envs.Shape
}

func (p limitedProblem) Shape() envs.Shape { return p.shape }

func (p limitedProblem) Generate(rng *rand.Rand) (envs.Instance, error) {
	const draws = 8                     // after which an instance whose front is one point will do
	const lowest, highest = -0.03, 1.07 // as shares of the range of costs, so that both ends are met
	for draw := 1; ; draw++ {
		instance, err := p.plain.Generate(rng)
		if err != nil {
			return nil, err
		}
		if l := envs.Describe(instance).Limits(); l.Most > l.Least || draw == draws {
			return l.Within(l.Least + (l.Most-l.Least)*(lowest+(highest-lowest)*rng.Float64())), nil
		}
	}
}
