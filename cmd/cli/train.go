package cli

import (
	"context"
	"flag"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

func trainCommand() *cli.Command {
	weight := sweep.BaseWeight
	own := flagsFunc(func(flags *flag.FlagSet) {
		flags.Var(setting.Value(&weight), "time-weight", "`WEIGHT` of time, from 0 to 1; cost has the rest")
	})
	return command(0, &cli.Command{
		Name:  "train",
		Usage: "train one weight",
		Description: "It starts from --base or from random parameters. Run it again to continue after any stop.\n\n" +
			"Example:\n  ppotrain train --jobs 20 --devices 10 --time-weight 0.7 --name one",
		Flags: declareTraining(own),
		Action: func(c *cli.Context) error {
			return trainingAction(own, func(ctx context.Context, settings *sweep.Settings, options sweep.Options) (*logs.Run, error) {
				if settings.Network.Conditioned && !c.IsSet("time-weight") {
					return sweep.Train(ctx, settings, options, envs.Conditioned)
				}
				return sweep.Train(ctx, settings, options, envs.At(envs.TimeWeight(weight)))
			})(c)
		},
	})
}
