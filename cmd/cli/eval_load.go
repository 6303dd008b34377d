package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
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
	hasDir, env := len(o.dirs) > 0, envFor(c, o.data, o.platform)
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
	_, err := logs.LatestOf(runsFolder, env)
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

func (s *testbed) fromRuns(c *cli.Context, dirs []string, env string, withPolicies bool) error {
	_, folders, err := runsIn(dirs, env)
	s.folders = folders
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if err := s.addRun(c, folder); err != nil {
			return err
		}
	}
	if withPolicies && len(s.weights) == 0 {
		s.weights, err = sharedWeights(folders, len(envs.AboutOf(s.problem).Objectives))
	}
	return err
}

// useValidation takes a run's validation instances. Those of an environment without datasets are drawn again.
func (s *testbed) useValidation(c *cli.Context, folder logs.Folder) (err error) {
	if envs.DatasetsOf(s.problem) != nil {
		s.data, err = folder.Validation(), folder.CheckValidation()
	} else {
		if err := envs.Prepare(c.Context, s.problem, 0); err != nil {
			return err
		}
		s.data = "the validation instances of " + string(folder)
		s.instances, err = s.settings.ValidationInstances(s.problem)
	}
	if err == nil {
		notef("using %s; the checkpoints were picked on it, so give --data for a fair test", s.data)
	}
	return err
}

// addRun refuses a run of another problem than the first's, since one mean over both would mean nothing.
func (s *testbed) addRun(c *cli.Context, folder logs.Folder) error {
	stored, err := folder.ReadSettings()
	if err != nil {
		return err
	}
	first := s.settings
	if err := s.configure(c, stored); err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	s.sources, s.trainedOn = append(s.sources, string(folder)), cmp.Or(s.trainedOn, stored.Paths[sweep.PlatformPath])
	if first == nil {
		return nil
	}
	if first.Env != s.settings.Env || !maps.Equal(setting.Text(first.Problem), setting.Text(s.settings.Problem)) {
		return fmt.Errorf("%s and %s were trained on different problems, so they are not seeds of one method; evaluate them one at a time, or use compare", s.sources[0], folder)
	}
	was, now := recipeOf(logs.Folder(s.sources[0]), first), recipeOf(folder, s.settings)
	maps.DeleteFunc(now, func(name, value string) bool { return name == "seed" || was[name] == value })
	if len(now) > 0 {
		notef("warning: %s counts as another seed of the same method, but it also differs in --%s; "+
			"to test one against the other, use ppotrain compare a=%s b=%[1]s",
			folder, strings.Join(slices.Sorted(maps.Keys(now)), ", --"), s.sources[0])
	}
	return nil
}

// recipeOf returns how a run was trained: its settings, the hashes of its base and its data, and its updates.
func recipeOf(folder logs.Folder, settings *sweep.Settings) map[string]string {
	recipe := setting.Text(settings)
	stored, _ := folder.ReadSettings() // they have been read before
	recipe["base"], recipe["data"] = stored.Flags["base"], stored.Flags["data"]
	updates := 0
	for _, weight := range folder.Trained() {
		progress, _ := folder.ReadProgress(weight.Code()) // a damaged file costs only this warning
		updates = max(updates, progress.Updates)
	}
	recipe["updates"] = strconv.Itoa(updates)
	return recipe
}

// sharedWeights returns the weights that every run has a checkpoint for.
func sharedWeights(folders []logs.Folder, objectives int) ([]envs.Goal, error) {
	served := func(folder logs.Folder) []envs.Goal {
		var goals []envs.Goal
		for _, scope := range folder.Trained() {
			goal, single := scope.Goal()
			if !single {
				return envs.Goals(objectives)
			}
			goals = append(goals, goal)
		}
		return goals
	}
	shared := served(folders[0])
	for _, folder := range folders {
		trained := served(folder)
		if len(trained) == 0 {
			return nil, fmt.Errorf("%s has no checkpoint to evaluate; train it first", folder)
		}
		shared = slices.DeleteFunc(shared, func(w envs.Goal) bool { return !slices.Contains(trained, w) })
		if len(shared) == 0 {
			return nil, fmt.Errorf("%s shares no weight with the runs before it; evaluate them one at a time", folder)
		}
	}
	if len(shared) < len(envs.Goals(objectives)) {
		notef("only these weights have a checkpoint: %s", (*weightList)(&shared))
	}
	return shared, nil
}

// rules returns the text of the flags that are rules of the environment.
func (s *testbed) rules() map[string]string {
	return setting.Text(ruleFlags(s.settings.Env, s.settings.Problem))
}

// unusualRules lists the rules that are not the defaults, as in "--capacity 4".
func (s *testbed) unusualRules() string {
	defaults, _ := envs.Defaults(s.settings.Env) // the name is registered
	usual, rules := setting.Text(defaults), s.rules()
	var words []string
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		if rules[name] != usual[name] {
			words = append(words, "--"+name, rules[name])
		}
	}
	return strings.Join(words, " ")
}
