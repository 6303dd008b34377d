package place

import (
	"errors"
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/replay"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// Options say how to search. Start from [DefaultOptions].
type Options struct {
	// Dir is a run whose checkpoints take the place of the built-in ones.
	Dir string
	// Methods holds "ppo" for the policy, "ppo-front" for the run's front policy, the names of baselines, any of those
	// followed by "+search", or "all" for all that apply without search. If it is empty, one search starts from the
	// policies' and the quick heuristics' schedules.
	Methods []string
	// Billing is "lease" or "busy". If it is empty, it is the run's, or lease.
	Billing string
	// Cost is "money" or "energy", which counts watt-hours. If it is empty, it is the run's, or money.
	Cost string
	// Overhead is the seconds that are added to every task of a workflow. If it is nil, it is the run's, or none.
	Overhead *float64
	// Weight, unless it is nil, asks for the one schedule that is best at it, in place of a front.
	Weight *envs.Goal
	// Budgets are costs at which the front policy plays an episode besides, so that the front is at its best there.
	Budgets []float64
	// Deadline, unless it is zero, is a time at which a search goes on once it has covered the front. Without one, it
	// goes on at the Budgets.
	Deadline float64
	// Confidence, unless it is zero, asks for [Result.Safest]: the cheapest schedule of a workflow that meets the
	// Deadline in this share of the replays of a [Trial] with the Noise.
	Confidence, Noise float64
	// Engine, unless it is nil, asks for [Result.Fleets]. The search at the limit then looks for machines and routes
	// on which that engine does well, and not for a timetable, and the Confidence applies to its runs.
	Engine *replay.Engine
	// Episodes and Samples count the policy's greedy and sampled episodes, as in [search.Decoding].
	// Unless Episodes is [Auto], the rule greedy gets as many.
	Episodes, Samples int
	Seed              uint64
	Threads           int // zero means all cores; the result does not depend on it
	// Moves is the length of a search, as in [search.Improving].
	Moves int
	// Search sets the effort of the methods random, ga and nsga2. Its Seconds also take the place of Moves, and then
	// cover both a search and the methods that it starts from.
	Search baseline.Config
	// Progress, unless it is nil, is told when a method begins, and now and then during a search. Its calls do not overlap.
	Progress func(Progress)
}

// Progress is how far a method has come.
type Progress struct {
	Method string
	// Done is the share of its search that is over, and Front is the best so far. Both are zero before a search.
	Done  float64
	Front []envs.Objectives
}

// Auto stands for a number of episodes or moves that suits the instance's size.
const Auto = search.Auto

// DefaultOptions returns the built-in policies and the quick heuristics, followed by a short search.
func DefaultOptions() Options {
	return Options{Episodes: Auto, Samples: Auto, Moves: Auto, Seed: 1, Search: baseline.DefaultConfig()}
}

const policyMethod, everyMethod = "ppo", "all"

// SharedSearch names the effort of the default search, which starts from several methods' schedules.
const SharedSearch = "search"

// validate names each option that is out of range by its flag. Methods are checked once the instance is known.
func (o *Options) validate() error {
	const most = 1_000_000
	errs := []error{o.Search.Validate(), parallel.Check(o.Threads)}
	if o.Weight != nil {
		errs = append(errs, setting.Within("time-weight", o.Weight.Weights.Time, 0, 1))
	}
	for _, budget := range o.Budgets {
		errs = append(errs, setting.Within("budget", budget, 0, math.MaxFloat64))
	}
	errs = append(errs, setting.Within("deadline", o.Deadline, 0, math.MaxFloat64),
		setting.Within("confidence", o.Confidence, 0, 1), setting.Within("noise", o.Noise, 0, 1))
	if o.Confidence > 0 && (o.Deadline == 0 || o.Noise == 0 || o.Weight != nil) {
		errs = append(errs, errors.New("--confidence needs a --deadline and a --noise, as in --deadline 1h --confidence 0.95 --noise 0.3"))
	}
	if o.Episodes != Auto {
		errs = append(errs, setting.Within("episodes", o.Episodes, 1, most))
	}
	if o.Samples != Auto {
		errs = append(errs, setting.Within("samples", o.Samples, 0, most))
	}
	if o.Moves != Auto {
		errs = append(errs, setting.Within("moves", o.Moves, 0, math.MaxInt))
	}
	return errors.Join(errs...)
}
