package sweep

import (
	"cmp"
	"errors"
	"flag"
	"fmt"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// Settings decide what a run learns. They are stored with it, and cannot change when it is resumed.
type Settings struct {
	Env     string
	Problem envs.Settings
	Network models.Config
	PPO     ppo.Config
	// Chain starts each weight from its neighbour nearer to the base, not from the base itself.
	Chain           bool
	ValidateEvery   int
	ValidationCount int // instances to generate when no validation file is given, and the most to hold out
	// ValidationSeed, unless it is nil, generates them in the place of the training seed.
	ValidationSeed *uint64
	// Jitter is the most by which a drawn instance's amounts of work and data are varied, as a share of each.
	// GeneratedShare is the chance that an instance is generated instead. Both need [Options.Data].
	Jitter, GeneratedShare float64
}

// DefaultSettings returns the defaults for a registered environment.
func DefaultSettings(env string) (*Settings, error) {
	problem, err := envs.Defaults(env)
	if err != nil {
		return nil, fault.Input(err)
	}
	s := &Settings{
		Env: env, Problem: problem, Network: models.DefaultConfig(), PPO: ppo.DefaultConfig(),
		ValidateEvery: 10, ValidationCount: 50,
	}
	return s, setting.Apply(envs.TrainingDefaults(problem), s)
}

// conditionedStretch is how many times as many updates a conditioned policy gets as one weight of a sweep. It is
// less than eleven, so that the policy takes no longer to train than the whole sweep.
const conditionedStretch = 8

// Condition turns the settings and options of a sweep into those of one policy for all weights: it multiplies the
// updates, and the intervals that are counted in updates. With more than two objectives no front policy follows, so
// this one also learns to aim at limits.
func (s *Settings) Condition(options *Options, objectives int) {
	s.Network.Conditioned = true
	if s.ConditionedByDefault() {
		return
	}
	if objectives > 2 {
		s.PPO.LimitShare = cmp.Or(s.PPO.LimitShare, usualLimitShare)
	}
	for _, count := range []*int{&options.Updates, &s.ValidateEvery, &s.PPO.DecayEvery} {
		*count *= conditionedStretch
	}
}

// ConditionedByDefault reports whether the environment's own defaults are already those of one policy for all weights.
func (s *Settings) ConditionedByDefault() bool {
	return envs.TrainingDefaults(s.Problem)["conditioned"] == "true"
}

// Flags declares a flag for every setting but Env.
func (s *Settings) Flags(flags *flag.FlagSet) {
	s.Problem.Flags(flags)
	s.Network.Flags(flags)
	s.PPO.Flags(flags)
	flags.BoolVar(&s.Chain, "chain", s.Chain, "start each weight from its neighbour's best checkpoint, not the base's")
	flags.Var(setting.Value(&s.ValidateEvery), "validate-every", "validate after every `N` updates, and before the first and after the last")
	flags.Var(setting.Value(&s.ValidationCount), "validation-count", "`N` instances to generate when there is no --validation file")
	flags.Var(optionalSeed{&s.ValidationSeed}, "validation-seed",
		"`SEED` of the generated validation instances (default: --seed, or 1 for all of --seeds)")
	flags.Var(setting.Value(&s.Jitter), "jitter",
		"vary each amount of work and data in an instance of --data by up to this `SHARE`")
	flags.Var(setting.Value(&s.GeneratedShare), "generated-share",
		"`SHARE` of the training instances that are generated, beside --data")
}

// optionalSeed is a flag whose empty text stands for nil.
type optionalSeed struct{ seed **uint64 }

func (o optionalSeed) String() string {
	if o.seed == nil || *o.seed == nil {
		return ""
	}
	return fmt.Sprint(**o.seed)
}

func (o optionalSeed) Set(text string) error {
	*o.seed = nil
	if text == "" {
		return nil
	}
	*o.seed = new(uint64)
	return setting.Value(*o.seed).Set(text)
}

func (s *Settings) validationSeed() uint64 { return *cmp.Or(s.ValidationSeed, &s.PPO.Seed) }

// Check names every setting that is out of range, or returns the problem that the settings describe.
func (s *Settings) Check() (envs.Problem, error) {
	problem, err := s.Problem.Problem()
	if s.Chain && s.Network.Conditioned {
		err = errors.Join(err, errors.New("--chain does not apply with --conditioned, which trains one policy"))
	}
	return problem, fault.Input(errors.Join(err, s.Network.Validate(), s.PPO.Validate(),
		setting.Within("validate-every", s.ValidateEvery, 1, maxUpdates),
		setting.Within("jitter", s.Jitter, 0, 1), setting.Within("generated-share", s.GeneratedShare, 0, 1),
		setting.Within("validation-count", s.ValidationCount, 1, 10_000)))
}
