package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

const defaultEnv = "placement"

// declareEnvironments returns --env and the flags of every registered environment. Where two share a flag, help
// shows the default environment's.
func declareEnvironments() []cli.Flag {
	flags := []cli.Flag{&cli.StringFlag{
		Name: "env", Category: environmentFlags, Value: defaultEnv, DefaultText: defaultEnv,
		Usage: "`NAME` of the environment: " + strings.Join(envs.Names(), ", "),
	}}
	for _, name := range slices.Concat([]string{defaultEnv}, envs.Names()) {
		settings, _ := envs.Defaults(name) // the name is registered
		flags = withNew(flags, declare(environmentFlags, settings))
	}
	return flags
}

// chosenSettings returns the defaults of the environment that --env names, after checking that no flag of another
// environment was given.
func chosenSettings(c *cli.Context) (*sweep.Settings, error) {
	settings, err := sweep.DefaultSettings(strings.ToLower(strings.TrimSpace(c.String("env"))))
	if err != nil {
		return nil, err
	}
	own := setting.Text(settings.Problem)
	for _, f := range declareEnvironments()[1:] {
		name := f.Names()[0]
		if _, found := own[name]; !found && c.IsSet(name) {
			return nil, fault.Inputf("--%s does not apply to the environment %s", name, settings.Env)
		}
	}
	return settings, nil
}

func datasetsOf(problem envs.Problem, env string) (envs.Datasets, error) {
	datasets, ok := problem.(envs.Datasets)
	if !ok {
		return nil, fault.Inputf("the environment %s has no datasets", env)
	}
	return datasets, nil
}
