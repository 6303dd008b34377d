package cli

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/gym"
	"github.com/ppotrain/ppotrain/internal/fault"
)

func gymCommand() *cli.Command {
	options := &gym.Options{Envs: 1}
	data := &cli.StringFlag{Name: "data", Usage: "`FILE` of the instances (default: they are generated)"}
	return command(0, &cli.Command{
		Name:  "gym",
		Usage: "step environments for the Python package, over standard input and output",
		Description: "The Python package starts this command; docs/formats.md describes the protocol.\n\n" +
			"Example:\n  ppotrain gym --env workflow --envs 64",
		Flags: slices.Concat(declare("", options), []cli.Flag{data}, declareEnvironments()),
		Action: func(c *cli.Context) error {
			if err := apply(c, options); err != nil {
				return err
			}
			settings, problem, err := chosenProblem(c)
			if err != nil {
				return err
			}
			printNote(problem)
			source := gym.Source{Env: settings.Env, Problem: problem}
			if c.IsSet("data") {
				datasets, err := datasetsOf(problem, settings.Env)
				if err != nil {
					return err
				}
				source.Data, err = datasets.ReadDataset(c.String("data"))
				if err != nil {
					return fault.Input(err)
				}
			}
			return gym.Serve(c.Context, source, *options, os.Stdin, os.Stdout)
		},
	})
}
