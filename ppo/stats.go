package ppo

import "github.com/ppotrain/ppotrain/envs"

// Stats describe one update. Results are means over its episodes, and losses means over the decisions of both
// actors in all its epochs.
type Stats struct {
	Update int // counted from 1
	Steps  int
	// A return starts from minus the initial objective and gains each drop in it, so it ends at minus the final one.
	InitialReturn, Return float64
	Initial, Final        envs.Objectives

	PolicyLoss, ValueLoss, Entropy float64
	ApproxKL, ClipFraction         float64
	// ExplainedVariance is the share of the variance of the targets that the candidate critic foresaw. It stops
	// at -1, as it has no lower bound once a policy is so good that the targets hardly vary.
	ExplainedVariance float64
	LearningRate      float64
}

// result is how one episode began and ended.
type result struct {
	goal                  envs.Goal
	initial, final, scale envs.Objectives
}

func (t *Trainer) stats(sum terms) Stats {
	s := Stats{
		Update: t.optimizer.Updates + 1, LearningRate: t.config.rate(t.optimizer.Updates),
		PolicyLoss: sum.policy / sum.decisions, ValueLoss: sum.value / sum.decisions,
		Entropy: sum.entropy / sum.decisions, ApproxKL: sum.kl / sum.decisions, ClipFraction: sum.clipped / sum.decisions,
	}
	var targets, misses moments
	for i, r := range t.results {
		s.InitialReturn -= r.goal.Objective(r.initial.Over(r.scale))
		s.Return -= r.goal.Objective(r.final.Over(r.scale))
		s.Initial, s.Final = s.Initial.Plus(r.initial), s.Final.Plus(r.final)
		for _, step := range t.episodes[i].steps {
			targets.add(step.target)
			misses.add(step.target - step.decisions[candidateActor].value)
		}
	}
	n := float64(len(t.results))
	s.InitialReturn, s.Return = s.InitialReturn/n, s.Return/n
	s.Initial, s.Final, s.Steps = s.Initial.Divided(n), s.Final.Divided(n), int(targets.count)
	if targets.variance() > 0 {
		s.ExplainedVariance = max(1-misses.variance()/targets.variance(), -1)
	}
	return s
}
