package cli

import (
	"context"
	"flag"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

func paretoCommand() *cli.Command {
	var weights weightList
	front := true
	own := flagsFunc(func(flags *flag.FlagSet) {
		flags.Var(&weights, "weights", "`CODES` to train, as in 73,100,t0.25, with any that they start from (default: all eleven)")
		flags.BoolVar(&front, "front", front,
			"train the front policy last; --front=false skips it, and so does --weights unless --front is given")
	})
	return command(0, &cli.Command{
		Name:  "pareto",
		Usage: "train the 5/5 base, then fine-tune ten more weights and a policy for the whole front",
		Description: "Run it again to continue after any stop. With --base, that checkpoint is the policy for 5/5.\n" +
			"With --conditioned, or three or four --objectives, one policy learns every weight at once.\n\n" +
			"Example:\n  ppotrain pareto --jobs 20 --devices 10\n  ppotrain pareto --env workflow --objectives time,cost,energy",
		Flags: append(declareTraining(own), declareTemporal()...),
		Action: func(c *cli.Context) error {
			client, err := temporalClient(c)
			if err != nil {
				return err
			}
			return runTraining(c, own, func(ctx context.Context, settings *sweep.Settings, options sweep.Options) (*logs.Run, error) {
				options.Front = front && (len(weights) == 0 || c.IsSet("front"))
				if client != nil {
					return client.Pareto(ctx, settings, options, envs.AtEach(weights)...)
				}
				return sweep.Pareto(ctx, settings, options, envs.AtEach(weights)...)
			})
		},
	})
}
