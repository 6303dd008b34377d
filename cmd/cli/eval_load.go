package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo/sweep"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

// testbed is what eval and compare work on: the instances, their environment and the policies.
type testbed struct {
	sources   []string // the run folders, or the checkpoint
	folders   []logs.Folder
	isFront   bool // the source is a front policy's checkpoint
	data      string
	files     []string        // that data names
	platform  string          // the file of devices
	trainedOn string          // the runs' file of devices
	known     []owndata.Known // the instances with their names and identities, if they were read
	settings  *sweep.Settings
	problem   envs.Problem
	instances []envs.Instance
	weights   []envs.Goal
	policies  []*solve.Policies // one for each source
}

func (o *evalOptions) load(c *cli.Context) (*testbed, error) {
	s := &testbed{data: o.data, platform: o.platform, weights: o.weights}
	if err := o.loadSources(c, s); err != nil {
		return nil, err
	}
	if err := s.readInstances(c, s.folders); err != nil {
		return nil, err
	}
	if s.isFront && !c.IsSet("methods") {
		o.methods = solve.Methods{{Name: solve.FrontPolicy}}
	}
	s.loadPolicies()
	return s, nil
}

// loadSources gives a testbed its environment and any policies: a checkpoint's, a built-in one or some runs'.
func (o *evalOptions) loadSources(c *cli.Context, s *testbed) (err error) {
	withPolicies := o.needsWeighted()
	hasDir := len(o.dirs) > 0
	env := envFor(c, o.data, o.platform)
	runless := !hasDir && o.data != "" && noRuns(env)
	switch {
	case o.checkpoint != "" && hasDir:
		err = errors.New("--checkpoint takes the place of --dir; give one of them")
	case o.checkpoint != "" && o.data == "":
		err = errors.New("--checkpoint needs --data")
	case solve.IsBuiltin(o.checkpoint):
		err = s.fromBuiltin(c, cmp.Or(env, workflow.Name), o.checkpoint)
	case o.checkpoint != "":
		err = s.fromCheckpoint(c, o.checkpoint)
	case !withPolicies && !o.methods.Has(solve.FrontPolicy) && (runless || (!hasDir && o.data != "" && c.IsSet("env"))):
		// Baselines on a dataset need no run.
		err = s.configure(c, logs.Settings{Env: cmp.Or(env, defaultEnv)})
	case runless && (env == workflow.Name || env == shop.Name):
		err = s.fromBuiltin(c, env, solve.Builtin)
		if err == nil {
			notef("%s holds no run of the environment %s; using the built-in %s policy",
				runsFolder, env, strings.TrimPrefix(s.sources[0], models.BuiltinPrefix))
		}
	default:
		err = s.fromRuns(c, o.dirs, env, withPolicies)
	}
	return err
}

// needsWeighted reports whether the methods include ppo.
func (o *evalOptions) needsWeighted() bool {
	return o.methods.Has(solve.Policy) || o.methods.Has(solve.All)
}

// readInstances settles the weights too. With no data, it takes the validation instances of the first of some runs.
func (s *testbed) readInstances(c *cli.Context, folders []logs.Folder) error {
	if len(s.weights) == 0 {
		s.weights = envs.Goals(len(envs.AboutOf(s.problem).Objectives))
	}
	s.weights = slices.SortedFunc(slices.Values(s.weights), envs.Goal.Compare)
	for _, weight := range s.weights {
		if err := envs.AboutOf(s.problem).Objectives.CheckWeights(weight); err != nil {
			return err
		}
	}
	if s.data == "" {
		if err := s.useValidation(c, folders[0]); err != nil {
			return err
		}
	}
	if s.instances != nil {
		return nil
	}
	return s.readData()
}

// loadPolicies follows the reading of the instances.
func (s *testbed) loadPolicies() {
	target := solve.Target{Env: s.settings.Env, Shape: s.problem.Shape(), Instance: s.instances[0], Weights: s.weights}
	for _, source := range s.sources {
		s.policies = append(s.policies, solve.Load(source, target))
	}
}

func noRuns(env string) bool {
	_, err := logs.Latest(runsFolder, env)
	return err != nil
}

// fromBuiltin takes a built-in policy, under its environment's default rules.
func (s *testbed) fromBuiltin(c *cli.Context, env, name string) error {
	if err := s.configure(c, logs.Settings{Env: env}); err != nil {
		return err
	}
	if err := s.readData(); err != nil {
		return err
	}
	return s.useBuiltin(name)
}

func (s *testbed) useBuiltin(name string) error {
	name, err := builtinFor(name, s.instances)
	if err != nil {
		return fmt.Errorf("%s: %w", s.data, err)
	}
	s.sources = []string{name}
	return nil
}

// configure takes the environment from stored settings, and from any of its flags that are given.
func (s *testbed) configure(c *cli.Context, stored logs.Settings) (err error) {
	s.settings, err = sweep.StoredSettings(stored)
	if err != nil {
		return err
	}
	if c.IsSet("env") && chosenEnv(c) != stored.Env {
		return fmt.Errorf("--env is %s, but the environment there is %s", chosenEnv(c), stored.Env)
	}
	if own, isShop := s.settings.Problem.(*shop.Settings); isShop && stored.Flags == nil {
		own.Objectives = cmp.Or(objectivesOfData(c, s.data), own.Objectives)
	}
	if err := errors.Join(checkOwnFlags(c, s.settings), apply(c, s.settings.Problem)); err != nil {
		return err
	}
	s.problem, err = s.settings.Check()
	return err
}

func (s *testbed) fromCheckpoint(c *cli.Context, path string) error {
	checkpoint, _, err := models.Load(path)
	if err != nil {
		return err
	}
	if err := s.configure(c, logs.Settings{Env: checkpoint.Env, Flags: checkpoint.Settings}); err != nil {
		return err
	}
	s.sources = []string{path}
	s.isFront = checkpoint.Code == envs.Front.Code()
	return nil
}

// rules returns the text of the flags that are rules of the environment.
func (s *testbed) rules() map[string]string {
	return setting.Text(ruleFlags(s.settings.Env, s.settings.Problem))
}

// unusualRules returns those of the rules that are not the defaults.
func (s *testbed) unusualRules() map[string]string {
	defaults, _ := envs.Defaults(s.settings.Env) // the name is registered
	usual := setting.Text(defaults)
	rules := s.rules()
	maps.DeleteFunc(rules, func(name, value string) bool { return value == usual[name] })
	return rules
}

// objectives returns those of the instances, with their units.
func (s *testbed) objectives() envs.ObjectiveList {
	return validate.Evaluation{Instances: s.instances}.Objectives()
}

// evaluation returns what methods are run on.
func (s *testbed) evaluation(weights []envs.Goal, seed uint64, threads int) validate.Evaluation {
	e := validate.Evaluation{Instances: s.instances, Weights: weights, Seed: seed, Threads: threads}
	for _, k := range s.known {
		e.Identities = append(e.Identities, k.Identity)
	}
	return e
}
