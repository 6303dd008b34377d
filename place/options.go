package place

import (
	"errors"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// Options say how to search. Start from [DefaultOptions].
type Options struct {
	// Dir is a run whose checkpoints take the place of the built-in ones.
	Dir string
	// Methods holds "ppo" for the policy, the names of baselines, or "all" for all that apply. If it is empty, the
	// policy's schedules are merged with those of the quick heuristics.
	Methods []string
	// Billing is "lease" or "busy". If it is empty, it is the run's, or lease.
	Billing string
	// Weight, unless it is nil, asks for the one schedule that is best at it, in place of a front.
	Weight *envs.Weight
	// Episodes and Samples count the policy's greedy and sampled episodes, as in [search.Filling].
	Episodes, Samples int
	Seed              uint64
	Threads           int // zero means all cores; the result does not depend on it
	// Search sets the effort of the methods random, ga and nsga2.
	Search baseline.Config
}

// Auto stands for a number of episodes that suits the instance's size.
const Auto = -1

// DefaultOptions returns the built-in policies, merged with the quick heuristics.
func DefaultOptions() Options {
	return Options{Episodes: Auto, Samples: Auto, Seed: 1, Search: baseline.DefaultConfig()}
}

const policyMethod, everyMethod = "ppo", "all"

// validate names each option that is out of range by its flag. Methods are checked once the instance is known.
func (o *Options) validate() error {
	const most = 1_000_000
	errs := []error{o.Search.Validate(), parallel.Check(o.Threads)}
	if o.Weight != nil {
		errs = append(errs, setting.Within("time-weight", o.Weight.Time(), 0, 1))
	}
	if o.Episodes != Auto {
		errs = append(errs, setting.Within("episodes", o.Episodes, 1, most))
	}
	if o.Samples != Auto {
		errs = append(errs, setting.Within("samples", o.Samples, 0, most))
	}
	return errors.Join(errs...)
}
