package ppo

import (
	"errors"
	"flag"
	"math"

	"github.com/ppotrain/ppotrain/internal/setting"
)

// Config holds the hyperparameters. A step is one choice of a candidate and an option, and an update is one round of
// collecting episodes and learning from them.
type Config struct {
	// Seed is where the instances, the actions and the minibatches come from, so that a run can be repeated.
	Seed uint64
	// Envs is the episodes of an update. More give a steadier gradient, for time and memory in proportion.
	Envs int
	// Group is the episodes that share an instance. Above 1 they are judged against one another, which helps where
	// the critics cannot foresee how hard an instance is. The last group takes what is left of Envs, except that a
	// single episode, which would have none to be judged against, joins the group before.
	Group int
	// Epochs is the passes over an update's episodes. More learn more from each, but stray further from the policy
	// that played them.
	Epochs int
	// Minibatches is the optimiser steps of an epoch, or fewer if the episodes have too few encodings to go round.
	// More make each step noisier.
	Minibatches int
	// EncodeEvery is the most steps between two encodings of the graph, or 0 to encode only when the environment asks.
	// Fresh embeddings see the decisions so far, but each costs a pass over the whole graph.
	EncodeEvery int

	// LearningRate is about how far a parameter can move in one optimiser step, at first. Too high a rate diverges.
	LearningRate float64
	// DecayFactor, from 0 to 1, multiplies the learning rate at each step down, so that a good policy can settle.
	DecayFactor float64
	// DecayEvery is the updates between two steps down, or 0 for none. It does not depend on a run's length, so a
	// run can be extended.
	DecayEvery int

	// Gamma, from 0 to 1, discounts a reward for each step that it lies ahead. Well below 1 suits rewards that
	// already price a choice's later effects.
	Gamma float64
	// Lambda, from 0 to 1, moves the advantages from trusting the critic, which is biased, to trusting the rewards,
	// which are noisy.
	Lambda float64
	// NormalizeAdvantages measures advantages in standard deviations, not in the reward's units. That evens out
	// rewards of different sizes, but magnifies noise once nearly all advantages are zero.
	NormalizeAdvantages bool

	// Clip is the fraction by which an action's probability may change in an update before it earns no more. It
	// keeps the policy near the one that played the episodes.
	Clip float64
	// ValueCoef is the weight of the critics' loss, where the policy's has 1. They share the encoder with the actors,
	// so this sets how much of it serves them.
	ValueCoef float64
	// EntropyCoef is the bonus for a nat of entropy, in units of advantage. It keeps the policy trying other actions.
	EntropyCoef float64
	// Imitation is the weight of the loss for not repeating each group's example, where the policy's has 1, or 0 for no
	// examples. An example is the group's best episode, or what search makes of that.
	Imitation float64
	// ImitationMoves is the moves of that search for each step of the episode, in environments that have an [envs.Walker].
	ImitationMoves int
	// ImitationUpdates is the updates over which the weight falls evenly to 0, or 0 to keep it. Examples teach far faster
	// than rewards at first, but only rewards show how to recover from the policy's own mistakes.
	ImitationUpdates int
	// LeastProbability is that below which an option that was not taken is left out of an update's learning. Its gradient
	// is in proportion to its probability, and a trained policy gives most options next to none.
	LeastProbability float64
	// QuietAdvantage is the root mean square below which an episode's advantages have next to nothing to teach. One in
	// ten of such episodes is learnt from, and counts for them all. If an update's first quarter are all such, it plays
	// no more. With 0 every episode is played and learnt from.
	QuietAdvantage float64
	// LimitShare, from 0 to 1, is the share of the instances that are played under limits, if they have an [envs.Aiming].
	// A conditioned policy that has learnt those can be aimed at any point of a front.
	LimitShare float64
	// MaxGradNorm is the greatest Euclidean norm of the whole gradient, or 0 for no limit. It keeps one odd minibatch
	// from swamping Adam's averages.
	MaxGradNorm float64

	// Beta1 and Beta2, from 0 to below 1, are the shares of Adam's averages of the gradient and of its square that
	// outlast an optimiser step. Higher ones are smoother, and slower to follow a change.
	Beta1, Beta2 float64
	// Epsilon, in the gradient's units, is added to Adam's denominator, so that a vanishing gradient moves nothing.
	Epsilon float64
}

// DefaultConfig returns the hyperparameters that the documented figures use.
func DefaultConfig() Config {
	return Config{
		Seed: 1, Envs: 40, Group: 1, Epochs: 2, Minibatches: 4,
		LearningRate: 0.005, DecayFactor: 0.5, DecayEvery: 20,
		Gamma: 0.9, Lambda: 0.9, Clip: 0.25, ValueCoef: 0.1, EntropyCoef: 0.01, MaxGradNorm: 1,
		Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8,
	}
}

// Flags declares a flag for each field.
func (c *Config) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&c.Seed), "seed", "`SEED` of the parameters, the instances and the actions")
	flags.Var(setting.Value(&c.Envs), "envs", "`N` episodes an update, on fresh instances")
	flags.Var(setting.Value(&c.Group), "group", "`N` episodes share each instance, and are judged against one another")
	flags.Var(setting.Value(&c.Epochs), "epochs", "`N` passes over an update's episodes")
	flags.Var(setting.Value(&c.Minibatches), "minibatches", "`N` optimiser steps an epoch")
	flags.Var(setting.Value(&c.EncodeEvery), "encode-every",
		"also encode the graph every `K` steps; 0 is only when the environment asks")
	flags.Var(setting.Value(&c.LearningRate), "lr", "Adam's learning `RATE` at first")
	flags.Var(setting.Value(&c.DecayFactor), "lr-decay", "`FACTOR` by which the learning rate steps down")
	flags.Var(setting.Value(&c.DecayEvery), "lr-decay-every", "`N` updates between steps down; 0 is never")
	flags.Var(setting.Value(&c.Gamma), "gamma", "discount `FACTOR`")
	flags.Var(setting.Value(&c.Lambda), "lambda", "`FACTOR` of generalised advantage estimation")
	flags.BoolVar(&c.NormalizeAdvantages, "normalize-advantages", c.NormalizeAdvantages,
		"divide the centred advantages by their standard deviation")
	flags.Var(setting.Value(&c.Clip), "clip", "`RANGE` within which the probability ratio may move")
	flags.Var(setting.Value(&c.ValueCoef), "value-coef", "`WEIGHT` of the critics' loss")
	flags.Var(setting.Value(&c.EntropyCoef), "entropy-coef", "`WEIGHT` of the entropy bonus")
	flags.Var(setting.Value(&c.Imitation), "imitation",
		"`WEIGHT` of the loss for not repeating the best episode of each --group")
	flags.Var(setting.Value(&c.ImitationMoves), "imitation-moves",
		"before imitating an episode, improve it by a search of `N` moves for each of its steps")
	flags.Var(setting.Value(&c.ImitationUpdates), "imitation-updates",
		"let the weight of imitation fall to 0 over `N` updates; 0 keeps it")
	flags.Var(setting.Value(&c.LeastProbability), "least-probability",
		"to save time, learn nothing about an option whose probability was below `P`, unless it was taken")
	flags.Var(setting.Value(&c.QuietAdvantage), "quiet-advantage",
		"to save time, play and learn from fewer episodes while their advantages' root mean square is below `SIZE`")
	flags.Var(setting.Value(&c.LimitShare), "deadline-share",
		"`SHARE` of the instances that get a limit, such as a deadline, so that a --conditioned policy learns to aim at one")
	flags.Var(setting.Value(&c.MaxGradNorm), "max-grad-norm", "clip the gradient to this `NORM`; 0 is no clipping")
	flags.Var(setting.Value(&c.Beta1), "adam-beta1", "decay `FACTOR` of Adam's first moment")
	flags.Var(setting.Value(&c.Beta2), "adam-beta2", "decay `FACTOR` of Adam's second moment")
	flags.Var(setting.Value(&c.Epsilon), "adam-epsilon", "`AMOUNT` added to Adam's denominator")
}

// Validate names each field that is out of range by its flag.
func (c *Config) Validate() error {
	const many, large, belowOne = 1_000_000_000, 1e6, 0.999999
	return errors.Join(
		setting.Within("least-probability", c.LeastProbability, 0, 0.01),
		setting.Within("quiet-advantage", c.QuietAdvantage, 0, large),
		setting.Within("deadline-share", c.LimitShare, 0, 1),
		setting.Within("envs", c.Envs, 1, 10_000),
		setting.Within("group", c.Group, 1, 10_000),
		setting.Within("epochs", c.Epochs, 1, 1000),
		setting.Within("minibatches", c.Minibatches, 1, 10_000),
		setting.Within("encode-every", c.EncodeEvery, 0, many),
		setting.Within("lr", c.LearningRate, 0, 1e38),
		setting.Within("lr-decay", c.DecayFactor, 0, 1),
		setting.Within("lr-decay-every", c.DecayEvery, 0, many),
		setting.Within("gamma", c.Gamma, 0, 1),
		setting.Within("lambda", c.Lambda, 0, 1),
		setting.Within("clip", c.Clip, 1e-6, large),
		setting.Within("value-coef", c.ValueCoef, 0, large),
		setting.Within("entropy-coef", c.EntropyCoef, 0, large),
		setting.Within("imitation", c.Imitation, 0, large),
		setting.Within("imitation-moves", c.ImitationMoves, 0, large),
		setting.Within("imitation-updates", c.ImitationUpdates, 0, many),
		setting.Within("max-grad-norm", c.MaxGradNorm, 0, large),
		setting.Within("adam-beta1", c.Beta1, 0, belowOne),
		setting.Within("adam-beta2", c.Beta2, 0, belowOne),
		setting.Within("adam-epsilon", c.Epsilon, 1e-30, 1))
}

// groups returns the number of an update's instances.
func (c *Config) groups() int {
	count := c.Envs / c.Group
	if c.Envs%c.Group > 1 {
		count++
	}
	return max(count, 1)
}

func (c *Config) groupOf(env int) int { return min(env/c.Group, c.groups()-1) }

// rate returns the learning rate of the update that follows done updates.
func (c *Config) rate(done int) float64 {
	if c.DecayEvery == 0 {
		return c.LearningRate
	}
	return c.LearningRate * math.Pow(c.DecayFactor, float64(done/c.DecayEvery))
}

// imitation returns the weight of imitation in the update that follows done updates.
func (c *Config) imitation(done int) float64 {
	if c.ImitationUpdates == 0 {
		return c.Imitation
	}
	return c.Imitation * max(1-float64(done)/float64(c.ImitationUpdates), 0)
}
