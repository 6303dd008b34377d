package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/plain/python"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// defaultEnv is what --env defaults to. Main sets it before any command is built.
var defaultEnv = placement.Name

// declareEnvironments returns --env and the flags of every registered environment. Where two share a flag, help
// lists it under the first, with both meanings.
func declareEnvironments() []cli.Flag {
	flags := []cli.Flag{&cli.StringFlag{
		Name: "env", Value: defaultEnv, DefaultText: defaultEnv,
		Usage: "`NAME` of the environment: " + strings.Join(envs.Names(), ", ") +
			", or FILE.py:Class for your own; each has training defaults of its own",
	}}
	leading := slices.Compact([]string{defaultEnv, workflow.Name})
	others := slices.DeleteFunc(envs.Names(), func(name string) bool { return slices.Contains(leading, name) })
	for _, name := range slices.Concat(leading, others) {
		settings, _ := envs.Defaults(name) // the name is registered
		for _, f := range declare("Environment "+name, settings) {
			first, shared := findFlag(flags, f.Names()[0]).(*cli.StringFlag)
			if own, ok := f.(*cli.StringFlag); ok && shared {
				first.Usage += "; for " + name + ", " + strings.ReplaceAll(own.Usage, "`", "")
				first.DefaultText += "; for " + name + ", " + own.DefaultText
			}
			flags = withNew(flags, []cli.Flag{f})
		}
	}
	return withNew(flags, declare("Environment FILE.py:Class", pythonSettings()))
}

func chosenEnv(c *cli.Context) string { return strings.ToLower(strings.TrimSpace(c.String("env"))) }

// chosenSettings returns the defaults of the environment that --env names.
func chosenSettings(c *cli.Context) (*sweep.Settings, error) {
	settings, err := sweep.DefaultSettings(chosenEnv(c))
	if err != nil {
		return nil, err
	}
	return settings, checkOwnFlags(c, settings)
}

// chosenProblem applies the flags of the chosen environment, and checks them.
func chosenProblem(c *cli.Context) (*sweep.Settings, envs.Problem, error) {
	settings, err := chosenSettings(c)
	if err == nil {
		err = apply(c, settings.Problem)
	}
	if err != nil {
		return nil, nil, err
	}
	problem, err := settings.Check()
	return settings, problem, err
}

// printNote passes on what an environment wants the reader of its results to know.
func printNote(problem envs.Problem) {
	about := envs.AboutOf(problem)
	warnAll(about.Warnings)
	if about.Note != "" {
		noteLine(about.Note)
	}
}

// ruleFlags returns those of an environment's settings that still matter once the instances are given.
func ruleFlags(env string, settings envs.Settings) setting.Binder {
	return some(settings, envs.RuleFlags(env)...)
}

// declareRules returns the [ruleFlags] of every registered environment.
func declareRules() (flags []cli.Flag) {
	for _, name := range envs.Names() {
		settings, _ := envs.Defaults(name) // the name is registered
		flags = withNew(flags, declare("Environment, where it is not to be the run's", ruleFlags(name, settings)))
	}
	return withNew(flags, declare("Environment FILE.py:Class", some(pythonSettings(), python.RuleFlags()...)))
}

// checkOwnFlags refuses a flag of another environment.
func checkOwnFlags(c *cli.Context, settings *sweep.Settings) error {
	own := slices.Collect(maps.Keys(setting.Text(settings.Problem)))
	if name := firstGiven(c, declareEnvironments(), append(own, "env")...); name != "" {
		return fault.Inputf("--%s does not apply to the environment %s", name, settings.Env)
	}
	return nil
}

func datasetsOf(problem envs.Problem, env string) (envs.Datasets, error) {
	datasets := envs.DatasetsOf(problem)
	if datasets == nil {
		return nil, fault.Inputf("the environment %s has no datasets", env)
	}
	return datasets, nil
}
