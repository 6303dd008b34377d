package ppo

import (
	"errors"
	"flag"
	"math"

	"github.com/ppotrain/ppotrain/internal/setting"
)

// Config holds the hyperparameters. [Config.Flags] describes each.
type Config struct {
	Seed                uint64
	Envs                int
	Group               int
	Epochs              int
	Minibatches         int
	EncodeEvery         int
	LearningRate        float64
	DecayFactor         float64
	DecayEvery          int
	Gamma, Lambda       float64
	NormalizeAdvantages bool
	Clip                float64
	ValueCoef           float64
	EntropyCoef         float64
	MaxGradNorm         float64
	Beta1, Beta2        float64
	Epsilon             float64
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
	flags.Var(setting.Value(&c.EncodeEvery), "encode-every", "also encode the graph every `K` steps; 0 is only when the environment asks")
	flags.Var(setting.Value(&c.LearningRate), "lr", "Adam's learning `RATE` at first")
	flags.Var(setting.Value(&c.DecayFactor), "lr-decay", "`FACTOR` by which the learning rate steps down")
	flags.Var(setting.Value(&c.DecayEvery), "lr-decay-every", "`N` updates between steps down; 0 is never")
	flags.Var(setting.Value(&c.Gamma), "gamma", "discount `FACTOR`")
	flags.Var(setting.Value(&c.Lambda), "lambda", "`FACTOR` of generalised advantage estimation")
	flags.BoolVar(&c.NormalizeAdvantages, "normalize-advantages", c.NormalizeAdvantages, "divide the centred advantages by their standard deviation")
	flags.Var(setting.Value(&c.Clip), "clip", "`RANGE` within which the probability ratio may move")
	flags.Var(setting.Value(&c.ValueCoef), "value-coef", "`WEIGHT` of the critics' loss")
	flags.Var(setting.Value(&c.EntropyCoef), "entropy-coef", "`WEIGHT` of the entropy bonus")
	flags.Var(setting.Value(&c.MaxGradNorm), "max-grad-norm", "clip the gradient to this `NORM`; 0 is no clipping")
	flags.Var(setting.Value(&c.Beta1), "adam-beta1", "decay `FACTOR` of Adam's first moment")
	flags.Var(setting.Value(&c.Beta2), "adam-beta2", "decay `FACTOR` of Adam's second moment")
	flags.Var(setting.Value(&c.Epsilon), "adam-epsilon", "`AMOUNT` added to Adam's denominator")
}

// Validate names each field that is out of range by its flag.
func (c *Config) Validate() error {
	const many, large, belowOne = 1_000_000_000, 1e6, 0.999999
	return errors.Join(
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
		setting.Within("max-grad-norm", c.MaxGradNorm, 0, large),
		setting.Within("adam-beta1", c.Beta1, 0, belowOne),
		setting.Within("adam-beta2", c.Beta2, 0, belowOne),
		setting.Within("adam-epsilon", c.Epsilon, 1e-30, 1))
}

// rate returns the learning rate of the update that follows done updates.
func (c *Config) rate(done int) float64 {
	if c.DecayEvery == 0 {
		return c.LearningRate
	}
	return c.LearningRate * math.Pow(c.DecayFactor, float64(done/c.DecayEvery))
}
