package main

import (
	"errors"
	"flag"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/distributed"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

const (
	temporalFlags = "Temporal" // a heading in the help
	maxParallel   = 1024
)

func noteLine(line string) { notef("%s", line) }

func workerCommand() *cli.Command {
	worker := &distributed.Worker{Connection: distributed.Connection{Address: distributed.FromEnvironment}, AtOnce: 1, Noted: noteLine}
	own := flagsFunc(func(flags *flag.FlagSet) {
		flags.Var(setting.Value(&worker.AtOnce), "parallel", "`N` weights or repeats at a time")
		flags.Var(setting.Value(&worker.Threads), "threads", "`N` threads for each weight; 0 is what the client asks for")
		flags.BoolVar(&worker.AllowCommands, "allow-commands", false, "run any program that a grid or a simulator names, and not only ppotrain")
	})
	return command(0, &cli.Command{
		Name:  "worker",
		Usage: "train the weights and run the repeats that pareto and grid hand to Temporal",
		Description: "It must see the run's folder, and every input, at the same paths as the client. It works until it is stopped.\n\n" +
			"Example:\n  ppotrain worker --temporal localhost:7233",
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

// temporalOptions are the flags of a command that can hand its work to workers.
type temporalOptions struct {
	distributed.Connection
	heartbeat string
}

func (o *temporalOptions) Flags(flags *flag.FlagSet) {
	o.Connection.Flags(flags)
	flags.StringVar(&o.heartbeat, "heartbeat", "1m", "`TIME` for which a worker may be silent before another takes its work")
}

func declareTemporal() []cli.Flag { return declare(temporalFlags, new(temporalOptions)) }

// temporalClient returns nil if the work is to be done in this process.
func temporalClient(c *cli.Context) (*distributed.Client, error) {
	var o temporalOptions
	if err := apply(c, &o); err != nil {
		return nil, err
	}
	if !c.IsSet("temporal") {
		for name := range setting.Text(&o) {
			if c.IsSet(name) {
				return nil, fault.Inputf("--%s needs --temporal", name)
			}
		}
		return nil, nil
	}
	seconds, err := setting.ParseSeconds(o.heartbeat)
	if err != nil || seconds < 1 || seconds > 86_400 {
		return nil, fault.Inputf("--heartbeat is %q; it must be a time from 1s to 24h", o.heartbeat)
	}
	return &distributed.Client{Connection: o.Connection, Heartbeat: time.Duration(seconds * float64(time.Second)), Noted: noteLine}, nil
}
