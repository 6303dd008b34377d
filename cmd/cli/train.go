package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

func trainCommand() *cli.Command {
	weight := &weightFlags{first: sweep.BaseWeight}
	return command(0, &cli.Command{
		Name:  "train",
		Usage: "train one weight",
		Description: "It starts from --base or from random parameters. Run it again to continue after any stop.\n\n" +
			"Example:\n  ppotrain train --jobs 20 --devices 10 --time-weight 0.7 --name one",
		Flags: declareTraining(weight),
		Action: func(c *cli.Context) error {
			return runTraining(c, weight, func(ctx context.Context, settings *sweep.Settings, options sweep.Options) (*logs.Run, error) {
				return weight.train(ctx, c, settings, options)
			})
		},
	})
}

// weightFlags name one goal.
type weightFlags struct {
	first   float64
	amounts []float64
}

func (w *weightFlags) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&w.first), "time-weight", "`WEIGHT` of the first of two objectives, from 0 to 1; the second has the rest")
	flags.Var(setting.List(&w.amounts), "weight", "`WEIGHTS`, one for each objective, as in 1,3 (default: even)")
}

func (*weightFlags) given(c *cli.Context) bool { return c.IsSet("time-weight") || c.IsSet("weight") }

// goal returns even weights unless a flag is given.
func (w *weightFlags) goal(c *cli.Context, objectives envs.ObjectiveList) (envs.Goal, error) {
	switch {
	case !w.given(c):
		return envs.Even(len(objectives)), nil
	case c.IsSet("time-weight") && c.IsSet("weight"):
		return envs.Goal{}, errors.New("give --weight or --time-weight, not both")
	case c.IsSet("time-weight") && len(objectives) > 2:
		return envs.Goal{}, fmt.Errorf("--time-weight is for two objectives; for %s, give --weight", objectives.Phrase())
	case c.IsSet("time-weight"):
		goal := envs.TimeWeight(w.first)
		return goal, cmp.Or(setting.Within("time-weight", w.first, 0, 1), objectives.CheckWeights(goal))
	}
	goal, err := objectives.Weigh(w.amounts)
	if err != nil {
		return goal, fmt.Errorf("--weight: %w", err)
	}
	return goal, nil
}

// train trains at the goal or, if none is given to a conditioned network, at all.
func (w *weightFlags) train(ctx context.Context, c *cli.Context, settings *sweep.Settings, options sweep.Options) (*logs.Run, error) {
	if settings.Network.Conditioned && !w.given(c) {
		return sweep.Train(ctx, settings, options, envs.Conditioned)
	}
	problem, err := settings.Check()
	if err != nil {
		return nil, err
	}
	goal, err := w.goal(c, envs.AboutOf(problem).Objectives)
	if err != nil {
		return nil, fault.Input(err)
	}
	return sweep.Train(ctx, settings, options, envs.At(goal))
}
