package place

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/solve"
)

// Options say how to search. Start from [DefaultOptions].
type Options struct {
	solve.Settings
	// Dir is a run whose checkpoints take the place of the built-in ones.
	Dir string
	// Methods holds "ppo" for the policy, "ppo-front" for the run's front policy, the names of baselines, any of those
	// followed by "+search", or "all" for all that apply without search. If it is empty, one search starts from the
	// policies' and the quick heuristics' schedules.
	Methods []string
	// Rules holds the text of the environment's flags by name, as in "billing": "busy". The others are the run's, or
	// the defaults.
	Rules map[string]string
	// Weights, unless it is empty, asks for the one schedule that is best at them, in place of a front. It has one for
	// each objective, in any proportion.
	Weights []float64
	// Limits holds the most that an objective may be, by its name. A search goes on at the limits once it has covered
	// the front.
	Limits map[string]float64
	// Deadline, unless it is zero, is a limit on the time or the makespan. Budget, unless it is nil, is one on the cost.
	Deadline float64
	Budget   *float64
	// Confidence, unless it is zero, asks for [Result.Safest]: the cheapest schedule of a workflow that meets the
	// Deadline in this share of the replays of a [Trial] with the Noise.
	Confidence, Noise float64
	// Progress is as in [solve.Request].
	Progress func(solve.Progress)
}

// DefaultOptions returns the built-in policies and the quick heuristics, followed by a short search.
func DefaultOptions() Options { return Options{Settings: solve.DefaultSettings()} }

// validate names each option that is out of range by its flag. Methods are checked once the instance is known.
func (o *Options) validate() error {
	errs := []error{
		o.Validate(), setting.Within("deadline", o.Deadline, 0, math.MaxFloat64),
		setting.Within("confidence", o.Confidence, 0, 1), setting.Within("noise", o.Noise, 0, 1),
	}
	if o.Episodes == 0 {
		errs = append(errs, errors.New("--episodes is 0; it must be at least 1"))
	}
	if o.Confidence > 0 && (o.Deadline == 0 || o.Noise == 0 || o.Weights != nil) {
		errs = append(errs, errors.New("--confidence needs a --deadline and a --noise, and no weight, "+
			"as in --deadline 1h --confidence 0.95 --noise 0.3"))
	}
	return errors.Join(errs...)
}

// stored returns the settings of the run.
func (o *Options) stored() (logs.Settings, error) {
	stored, err := logs.Folder(o.Dir).ReadSettings()
	if err != nil {
		return stored, fmt.Errorf("--dir: %w", err)
	}
	return stored, nil
}

// EnvSettings returns those of an environment: the run's or else the defaults, with the Rules applied.
func (o *Options) EnvSettings(env string) (envs.Settings, error) {
	settings, err := o.trainedSettings(env)
	if err != nil {
		return nil, err
	}
	own := setting.Text(settings)
	for _, name := range slices.Sorted(maps.Keys(o.Rules)) {
		if _, found := own[name]; !found {
			return nil, fmt.Errorf("--%s does not apply to the environment %s", name, env)
		}
	}
	return settings, setting.Apply(o.Rules, settings)
}

func (o *Options) trainedSettings(env string) (envs.Settings, error) {
	if o.Dir == "" {
		return envs.Defaults(env)
	}
	stored, err := o.stored()
	if err != nil {
		return nil, err
	}
	if stored.Env != env {
		return nil, o.otherEnv(stored.Env, env)
	}
	settings, err := stored.Problem()
	if err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	return settings, nil
}

func (o *Options) otherEnv(trained, needed string) error {
	return fmt.Errorf("--dir %s is a run of the environment %s, but this instance needs one of %s", o.Dir, trained, needed)
}
