package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/serve"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo/sweep"
	"github.com/ppotrain/ppotrain/solve"
)

// served returns what the agent serves: a run in training, random parameters, a trained run or the built-in policies.
func (o *serveOptions) served(c *cli.Context, t *training) (s serve.Served, err error) {
	if err := o.checkMode(c, t); err != nil {
		return s, err
	}
	settings := t.settings
	s.Problem = t.problem
	switch {
	case o.learn:
		s.Dir = t.options.Dir
	case o.untrained:
		model, err := models.New(settings.Network, s.Problem.Shape(), parallel.ParameterStream.Rand(settings.PPO.Seed, 0, 0))
		if err != nil {
			return s, err
		}
		s.Models = envs.PolicySet[*models.Model]{envs.Conditioned: model}
		notef("warning: the policy is untrained, so its choices mean nothing")
	case c.String("dir") == "":
		settings, err = loadBuiltIn(&s)
	default:
		settings, err = loadTrained(c.String("dir"), &s)
	}
	if err != nil {
		return s, err
	}
	s.Settings = sweep.Stored(settings.Env, settings.Problem, s.Problem)
	s.EncodeEvery = settings.PPO.EncodeEvery
	return s, nil
}

// checkMode refuses the flags that would have no effect.
func (o *serveOptions) checkMode(c *cli.Context, t *training) error {
	switch {
	case o.learn && o.untrained, o.untrained && c.IsSet("dir"):
		return errors.New("--untrained goes with neither --learn nor --dir")
	case c.IsSet("seeds"):
		return errors.New("an agent learns with one --seed")
	case c.IsSet("weights") && o.weight.given(c):
		return errors.New("give --weights or --time-weight (or --weight), and not both")
	case o.learn:
		return nil
	}
	allowed := setting.Text(o)
	delete(allowed, "stay")
	if o.untrained {
		allowed = setting.Text(o, t.settings)
	}
	// A run of a Python class is served only if the command names that class.
	if o.untrained || strings.HasPrefix(chosenEnv(c), envs.PythonPrefix) && c.IsSet("dir") {
		allowed["env"] = ""
	}
	for _, name := range c.LocalFlagNames() {
		if _, found := allowed[name]; !found && !slices.Contains([]string{"dir", "threads", "config"}, name) {
			return fmt.Errorf("--%s applies only with --learn; a run that is served has its own settings", name)
		}
	}
	return nil
}

// loadBuiltIn fills in the built-in policy.
func loadBuiltIn(s *serve.Served) (*sweep.Settings, error) {
	settings, err := sweep.DefaultSettings(workflow.Name)
	if err != nil {
		return nil, err
	}
	checkpoint, err := models.Builtin(workflow.Name)
	if err != nil {
		return nil, err
	}
	if err := setting.Apply(map[string]string{envs.ViewFlag: checkpoint.Model.Shape.View}, settings); err != nil {
		return nil, err
	}
	s.Problem, err = settings.Check()
	if err != nil {
		return nil, err
	}
	s.BuiltIn = true
	s.Models = envs.PolicySet[*models.Model]{envs.Conditioned: checkpoint.Model}
	return settings, nil
}

// loadTrained fills in a run's policies.
func loadTrained(dir string, s *serve.Served) (*sweep.Settings, error) {
	settings, err := sweep.ReadSettings(logs.Folder(dir))
	if err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	s.Problem, err = settings.Check()
	if err != nil {
		return nil, err
	}
	s.Dir = dir
	s.Models, err = trainedModels(dir, settings.Env, s.Problem)
	return settings, err
}

func trainedModels(dir, env string, problem envs.Problem) (envs.PolicySet[*models.Model], error) {
	policies, err := solve.Load(dir, solve.Target{Env: env, Shape: problem.Shape()}).Weighted()
	all := envs.PolicySet[*models.Model]{}
	for weight, policy := range policies {
		all[weight] = policy.Model()
	}
	return all, err
}
