package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/plain"
	"github.com/ppotrain/ppotrain/solve"
)

// inferEnv sets --env from the user's own instances, or from a built-in base.
func inferEnv(c *cli.Context, paths, platform string) error {
	env := ""
	if paths != "" {
		env = envFor(c, paths, platform)
	} else if !c.IsSet("env") && solve.IsBuiltin(c.String("base")) {
		env = workflow.Name
	}
	if env == "" {
		return nil
	}
	if env == shop.Name {
		if objectives := objectivesOfData(c, paths); objectives != "" {
			return errors.Join(c.Set("env", env), c.Set(place.ObjectivesRule, objectives))
		}
	}
	return c.Set("env", env)
}

// adoptDefaults gives an environment what its settings alone cannot hold: its own number of updates, and the instances
// on which to measure its scales. One that is conditioned by default is not if the command names weights.
func (t *training) adoptDefaults(c *cli.Context) error {
	plain.MeasureOn(t.settings.Problem, c.String("data"))
	if err := apply(c, t.settings.Problem); err != nil { // its settings may change its defaults
		return err
	}
	if err := setting.Apply(envs.TrainingDefaults(t.settings.Problem), t, t.settings); err != nil {
		return err
	}
	if t.settings.ConditionedByDefault() && slices.ContainsFunc([]string{"weights", "weight", "time-weight", "chain"}, c.IsSet) {
		t.settings.Network.Conditioned = false
	}
	return nil
}

// adoptBase takes the architecture and the features from --base, which later flags may contradict. It returns the
// base's full name.
func (t *training) adoptBase(c *cli.Context) (name string, err error) {
	name = c.String("base")
	if name == "" {
		return "", nil
	}
	builtin := solve.IsBuiltin(name)
	if builtin {
		instances, err := someInstances(c)
		if err != nil {
			return "", err
		}
		name, err = builtinFor(name, instances)
		if err != nil {
			return "", fmt.Errorf("--base: %w", err)
		}
	}
	base, _, err := models.Open(name)
	if err != nil {
		return "", fmt.Errorf("--base: %w", err)
	}
	t.settings.Network = base.Model.Config
	adopted := map[string]string{}
	if view := base.Model.Shape.View; view != "" && base.Env == t.settings.Env && !c.IsSet(envs.ViewFlag) {
		adopted[envs.ViewFlag] = view
	}
	if builtin {
		adopted["lr"] = fineTuningRate
		adopted["entropy-coef"] = fineTuningEntropy
		adopted["encode-every"] = cmp.Or(base.Settings["encode-every"], "0")
		adopted["deadline-share"] = cmp.Or(base.Settings["deadline-share"], "0")
	}
	if err := setting.Apply(adopted, t.settings); err != nil {
		return "", fmt.Errorf("--base: %s: %w", name, err)
	}
	return name, nil
}

// condition sets the defaults of one policy for all weights, if that is asked for or is the only way to a front.
func (t *training) condition(c *cli.Context) {
	problem, err := t.settings.Problem.Problem()
	if err != nil {
		return // it is reported with every other fault in the settings
	}
	objectives := len(envs.AboutOf(problem).Objectives)
	needed := objectives > 2 && c.Command.Name == "pareto"
	if needed || c.Bool("conditioned") || t.settings.Network.Conditioned {
		t.settings.Condition(&t.options, objectives)
	}
}

// The defaults from a built-in policy. Its own training ended at a low learning rate, and a larger entropy bonus than
// it had would undo more than fine-tuning gains.
const fineTuningRate, fineTuningEntropy = "0.001", "0.002"

// someInstances returns those of --data, or else one that is generated.
func someInstances(c *cli.Context) ([]envs.Instance, error) {
	_, problem, err := chosenProblem(c)
	if err != nil {
		return nil, err
	}
	if c.String("data") != "" {
		set, _, err := owndata.Read(problem, c.String("data"), c.String("platform")) // training gives the warnings
		if err != nil {
			return nil, fault.Inputf("--data: %w", err)
		}
		return set.Instances(), nil
	}
	if envs.AboutOf(problem).Prepare != nil {
		return nil, errors.New("--base: this environment has no built-in policy")
	}
	instance, err := problem.Generate(rand.New(rand.NewPCG(1, 1)))
	return []envs.Instance{instance}, err
}
