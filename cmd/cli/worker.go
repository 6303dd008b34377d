package cli

import (
	"errors"
	"flag"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/distributed"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

const maxParallel = 1024

func workerCommand() *cli.Command {
	worker := &distributed.Worker{Connection: distributed.Connection{Address: distributed.FromEnvironment}, AtOnce: 1, Noted: noteLine}
	own := flagsFunc(func(flags *flag.FlagSet) {
		flags.Var(setting.Value(&worker.AtOnce), "parallel", "`N` weights or repeats at a time")
		flags.Var(setting.Value(&worker.Threads), "threads", "`N` threads for each weight; 0 is what the client asks for")
		flags.BoolVar(&worker.AllowCommands, "allow-commands", false,
			"run any program that a grid or a simulator names, and not only ppotrain")
	})
	return command(0, &cli.Command{
		Name:  "worker",
		Usage: "train the weights and run the repeats that pareto and grid hand to Temporal",
		Description: "It must see the run's folder, and every input, at the same paths as the client. It works until it is stopped.\n\n" +
			"Example:\n  ppotrain worker --temporal head:7233",
		Flags: append(declare("", own), declare(temporalFlags, &worker.Connection)...),
		Action: func(c *cli.Context) error {
			if err := apply(c, own, &worker.Connection); err != nil {
				return err
			}
			if err := errors.Join(setting.Within("parallel", worker.AtOnce, 1, maxParallel), parallel.Check(worker.Threads)); err != nil {
				return fault.Input(err)
			}
			return worker.Run(c.Context)
		},
	})
}
