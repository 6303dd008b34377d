package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"connectrpc.com/connect"
	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/observe"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

type observeOptions struct {
	agent, data, out string
	dialer           rpc.Dialer
	access           rpc.Access
	episodes         int
	seed             uint64
	weight           float64
	weights          []float64
	sample           bool
	patience         setting.Seconds
}

func (o *observeOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.agent, "agent", o.agent, "`ADDRESS` of the agent, as host:port or as a URL")
	o.dialer.Flags(flags)
	flags.Var(&o.patience, "patience", "`TIME` for which to keep trying an agent that does not answer")
	flags.Var(setting.Value(&o.episodes), "episodes", "`N` episodes; 0 is all that a learning agent wants, or those of --data, or else 10")
	flags.StringVar(&o.data, "data", o.data, "npz `FILE` of the instances to play (default: generated)")
	flags.Var(setting.Value(&o.seed), "seed", "`SEED` of the generated instances")
	flags.Var(setting.Value(&o.weight), "time-weight", "`WEIGHT` of time; if it is not given, the agent takes its nearest to the default")
	flags.Var(setting.List(&o.weights), "weight", "`WEIGHTS`, one for each objective, in place of --time-weight")
	flags.BoolVar(&o.sample, "sample", o.sample, "ask for sampled choices, and not the likeliest")
	flags.StringVar(&o.out, "out", o.out, "CSV `FILE` of the solutions, as eval writes it")
}

func (o *observeOptions) measuringFlags(flags *flag.FlagSet) { o.access.Flags(flags) }

func observeCommand() *cli.Command {
	options := &observeOptions{agent: rpc.DefaultAddress, seed: 1, weight: 0.5, patience: 120}
	flags := slices.Concat(declare("", options), declare("To wait for bench rpc instead", flagsFunc(options.measuringFlags)),
		declareEnvironments())
	findFlag(flags, "env").(*cli.StringFlag).DefaultText = "the agent's"
	return command(0, &cli.Command{
		Name:  "observe",
		Usage: "play an environment here, with the choices of an agent",
		Description: "The environment and its settings are the agent's, unless flags change them; files must be named here too.\n\n" +
			"Example:\n  ppotrain observe --agent 127.0.0.1:7171",
		Flags:  flags,
		Action: options.observe,
	})
}

func (o *observeOptions) observe(c *cli.Context) error {
	if err := apply(c, o, flagsFunc(o.measuringFlags)); err != nil {
		return err
	}
	client, err := o.dialer.Dial(o.agent)
	err = errors.Join(err, setting.Within("episodes", o.episodes, 0, 1_000_000_000), setting.Within("time-weight", o.weight, 0, 1),
		checkOutputs(c, []output.File{resultsFile.At(o.out)}, o.data))
	if err != nil {
		return fault.Input(err)
	}
	warnOfName(o.out, "CSV")
	observer := observe.New(client)
	observer.Weights = o.weights
	observer.Patience = o.patience.Duration()
	observer.Sample = o.sample
	if c.IsSet("time-weight") {
		observer.Weight = &o.weight
	}
	if o.access.Address != "" {
		return o.await(c, observer)
	}
	var noted time.Time
	observer.Troubled = func(err error) {
		if time.Since(noted) > 5*time.Second {
			noted = time.Now()
			notef("%s: %v; trying again", client.URL, err)
		}
	}
	err = o.play(c, observer)
	if code := connect.CodeOf(err); code == connect.CodeInvalidArgument || code == connect.CodeUnauthenticated {
		err = fault.Input(err)
	}
	if errors.As(err, new(*connect.Error)) {
		return fmt.Errorf("%s: %w", client.URL, err)
	}
	return err
}

func (o *observeOptions) play(c *cli.Context, observer *observe.Observer) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	agent, err := observer.Describe(c.Context)
	if err != nil {
		return err
	}
	source, err := o.source(c.Context, c, agent)
	if err != nil {
		return err
	}
	objectives := envs.AboutOf(source.problem).Objectives
	var answers []validate.Answer
	var sum envs.Objectives
	played := 0
	beat := startHeartbeat()
	defer beat.stop()
	for ; played < source.count || source.count == 0; played++ {
		if source.count > 0 {
			beat.tellf("episode %d/%d", played+1, source.count)
		}
		start := time.Now()
		episode, err := observer.Play(c.Context, agent, source.at(played))
		if errors.Is(err, observe.ErrFinished) {
			notef("%v", err)
			break
		} else if err != nil {
			return err
		}
		sum = sum.Plus(episode.Objectives)
		if o.out != "" {
			answers = append(answers, validate.Answer{Points: []validate.Point{{
				Solution: episode.Solution, Weight: episode.Weight, Scaled: episode.Over(source.latest.Scale()),
				Seconds: time.Since(start).Seconds(),
			}}})
		}
	}
	if o.out != "" {
		err = atomicfile.Write(o.out, func(w io.Writer) error {
			return validate.WriteCSV(w, objectives, []validate.Entry{{Method: solve.Policy, Runs: [][]validate.Answer{answers}}}, false)
		})
	}
	filesWritten()
	mean := sum.Divided(float64(max(played, 1)))
	_, printed := fmt.Printf("%s of %s: mean %s\n",
		count(played, "episode"), agent.GetEnv(), objectives.Format(mean, figure))
	return errors.Join(err, printed)
}

// await serves the coordinator until a signal.
func (o *observeOptions) await(c *cli.Context, observer *observe.Observer) error {
	const maxOrderBytes = 1 << 10
	instances := func(ctx context.Context, agent *wire.DescribeResponse) (observe.Source, error) {
		source, err := o.source(ctx, c, agent)
		if err != nil {
			return nil, err
		}
		return source.endless(), nil
	}
	mux := http.NewServeMux()
	mux.Handle(wire.NewObserverHandler(&observe.Measurer{Observer: *observer, Real: instances}, rpc.HandlerOptions(maxOrderBytes)))
	o.access.Token = o.dialer.Token
	server, err := o.access.Serve(mux, 2*time.Hour) // a measurement is one long request
	if err != nil {
		return err
	}
	announce(server)
	select {
	case err = <-server.Failed:
		return err
	case <-c.Done():
		return errors.Join(server.Close(c.Context), c.Err())
	}
}
