package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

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
		s.data = folder.Validation()
		err = folder.CheckValidation()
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
	s.sources = append(s.sources, string(folder))
	s.trainedOn = cmp.Or(s.trainedOn, stored.Paths[sweep.PlatformPath])
	if first == nil {
		return nil
	}
	if first.Env != s.settings.Env || !maps.Equal(setting.Text(first.Problem), setting.Text(s.settings.Problem)) {
		return fmt.Errorf("%s and %s were trained on different problems, so they are not seeds of one method; "+
			"evaluate them one at a time, or use compare", s.sources[0], folder)
	}
	was := recipeOf(logs.Folder(s.sources[0]), first)
	now := recipeOf(folder, s.settings)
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
	recipe["base"] = stored.Flags["base"]
	recipe["data"] = stored.Flags["data"]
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
