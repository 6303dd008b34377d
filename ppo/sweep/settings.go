package sweep

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/internal/tensorfile"
	"github.com/ppotrain/ppotrain/logs"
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

// Stored returns some settings as a run records them, with the files of their problem as hashes.
func Stored(env string, settings interface{ Flags(*flag.FlagSet) }, problem envs.Problem) logs.Settings {
	stored := logs.Settings{Env: env, Flags: setting.Text(settings), Paths: map[string]string{}}
	stored.Objectives = envs.AboutOf(problem).Objectives
	for name, file := range envs.AboutOf(problem).Files {
		stored.Flags[name] = ""
		if file.Digest != "" {
			stored.Flags[name] = setting.HashPrefix + file.Digest
		}
		if file.Path != "" {
			stored.Paths[name] = file.Path
		}
	}
	return stored
}

// StoredSettings returns the settings that a run or a checkpoint recorded. A file with no path is left out.
func StoredSettings(stored logs.Settings) (*Settings, error) {
	s, err := DefaultSettings(stored.Env)
	if err != nil {
		return nil, err
	}
	return s, fault.Input(stored.Apply(s))
}

// ReadSettings returns the settings of the run in a folder.
func ReadSettings(folder logs.Folder) (*Settings, error) {
	stored, err := folder.ReadSettings()
	if err != nil {
		return nil, err
	}
	s, err := StoredSettings(stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return s, nil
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

// Files are settings by their content, so these are stored as hashes.
const (
	baseSetting       = "base"
	dataSetting       = "data"
	validationSetting = "validation"
)

// PlatformPath is the key of [Options.Platform] among a run's stored paths.
const PlatformPath = "platform"

// adopt gives each setting that is newer than a stored run the value that the run had, unless it was moved from its default.
// So the command that began the run also resumes it.
func (s *Settings) adopt(stored logs.Settings) error {
	defaults, err := DefaultSettings(s.Env)
	if err != nil {
		return err
	}
	usual, now := setting.Text(defaults), setting.Text(s)
	lacking := stored.Lacking()
	maps.DeleteFunc(lacking, func(name, _ string) bool { return now[name] != usual[name] })
	return setting.Apply(lacking, s)
}

// checkUnchanged names each setting that differs from what was stored at a place.
func checkUnchanged(place string, stored, now logs.Settings) error {
	var changes []string
	if stored.Env != now.Env {
		changes = append(changes, fmt.Sprintf("  --env was %s, now %s", stored.Env, now.Env))
	} else {
		defaults, err := DefaultSettings(now.Env)
		if err != nil {
			return err
		}
		was, is := setting.Text(defaults), now.Flags
		maps.Copy(was, stored.Migrated())
		names := maps.Clone(was)
		maps.Copy(names, is)
		for _, name := range slices.Sorted(maps.Keys(names)) {
			if was[name] != is[name] {
				changes = append(changes, fmt.Sprintf("  --%s was %s, now %s", name, describe(was[name]), describe(is[name])))
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return fault.Inputf("%s was trained with other settings:\n%s\nrepeat its settings to continue it, choose another --dir, or add --fresh to set it aside and start over",
		place, strings.Join(changes, "\n"))
}

func describe(value string) string {
	if hash, isFile := strings.CutPrefix(value, setting.HashPrefix); isFile {
		return fmt.Sprintf("a file with SHA-256 %.12s", hash)
	}
	if strings.HasPrefix(value, `{"version"`) {
		return fmt.Sprintf("scales with SHA-256 %.12s, as measured on the problem's code, settings and data", tensorfile.Hash([]byte(value)))
	}
	if value == "" {
		return "not given"
	}
	return value
}
