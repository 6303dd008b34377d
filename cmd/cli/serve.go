package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/serve"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

type serveOptions struct {
	config                 serve.Config
	access                 rpc.Access
	learn, stay, untrained bool
	weight                 weightFlags
	weights                weightList
}

func (o *serveOptions) Flags(flags *flag.FlagSet) {
	o.config.Flags(flags)
	o.access.Flags(flags)
	o.access.Token.Flags(flags)
	flags.BoolVar(&o.learn, "learn", o.learn, "train on the observers' episodes; it takes the flags of train, and ends when training does")
	flags.BoolVar(&o.stay, "stay", o.stay, "after --learn, go on serving the best checkpoints")
	flags.BoolVar(&o.untrained, "untrained", o.untrained,
		"answer steps with random parameters, to measure speed; it takes the flags of the environment and the network")
}

func (o *serveOptions) learningFlags(flags *flag.FlagSet) {
	o.weight.Flags(flags)
	flags.Var(&o.weights, "weights", "`CODES` to learn as pareto does, in place of one weight")
}

func serveCommand() *cli.Command {
	options := &serveOptions{config: serve.DefaultConfig(), access: rpc.Access{Address: rpc.DefaultAddress}}
	options.weight.first = sweep.BaseWeight
	flags := slices.Concat(declare("Serving", options), declareTraining(flagsFunc(options.learningFlags)))
	findFlag(flags, "dir").(*cli.StringFlag).Usage = "run `FOLDER` to serve (default: the built-in policies), or to learn in"
	return command(0, &cli.Command{
		Name:  "serve",
		Usage: "answer other programs with a policy over gRPC and JSON, or learn from their episodes",
		Description: "SIGTERM or Ctrl-C lets open episodes finish. " +
			"GET /healthz, grpc.health.v1 and GET /metrics are for monitoring.\n\n" +
			"Example:\n  ppotrain serve --dir runs/default_20_10\n  ppotrain serve --learn --jobs 6 --devices 10",
		Flags:  flags,
		Action: options.serve,
	})
}

func (o *serveOptions) serve(c *cli.Context) error {
	// A SIGTERM that follows another signal, as from a supervisor, does not cut the drain short.
	repeated := make(chan os.Signal, 1)
	signal.Notify(repeated, syscall.SIGTERM)
	if err := apply(c, o); err != nil {
		return err
	}
	t, err := parseTraining(c, flagsFunc(o.learningFlags))
	if err != nil {
		return err
	}
	o.config.Threads = t.options.Threads
	served, err := o.served(c, t)
	if err != nil {
		return fault.Input(err)
	}

	// The agent outlasts the signal, to drain.
	working, stop := context.WithCancel(context.WithoutCancel(c.Context))
	defer stop()
	agent, err := serve.NewAgent(working, o.config, served)
	if err != nil {
		return fault.Input(err)
	}
	server, err := agent.Listen(o.access)
	if err != nil {
		return err
	}
	announce(server)
	if o.learn {
		err = o.train(c, t, agent)
		if err != nil || !o.stay {
			return errors.Join(err, agent.Drain(server))
		}
	}
	select {
	case err = <-server.Failed:
		return err
	case <-c.Done():
	}
	if err := agent.Drain(server); err != nil || errors.Is(context.Cause(c.Context), errTerminated) || len(repeated) > 0 {
		return err
	}
	return c.Err()
}

// announce gives the address on stdout, where a script can wait for it.
func announce(server *rpc.Server) {
	fmt.Println("listening on", server.URL)
	if server.Exposed {
		notef("warning: without --tls-cert, the token and the data cross the network in the clear")
	}
}

func (o *serveOptions) train(c *cli.Context, t *training, agent *serve.Agent) error {
	t.options.Remote = agent.Play
	notef("learning goes on while observers are connected")
	err := t.run(c.Context, func(ctx context.Context, settings *sweep.Settings, options sweep.Options) (*logs.Run, error) {
		if len(o.weights) > 0 {
			return sweep.Pareto(ctx, settings, options, envs.AtEach(o.weights)...)
		}
		return o.weight.train(ctx, c, settings, options)
	})
	if err != nil {
		return err
	}
	agent.Finish()
	if !o.stay {
		return nil
	}
	trained, err := trainedModels(t.options.Dir, t.settings.Env, t.problem)
	if err == nil {
		agent.Serve(trained)
	}
	return err
}
