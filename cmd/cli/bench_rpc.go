package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/coordinate"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/observe"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/serve"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/models"
)

type rpcOptions struct {
	observers, episodes, steps, stateSize int
	duration                              setting.Seconds
	agent, running, dir, vary, out        string
	dialer                                rpc.Dialer
	plot                                  plotFlag

	// Of an agent that is started here:
	config  serve.Config
	network models.Config
}

func (o *rpcOptions) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&o.observers), "observers", "`N` observer processes to start")
	flags.Var(setting.Value(&o.episodes), "episodes", "`N` episodes for each observer")
	flags.Var(&o.duration, "duration", "play for this `TIME`, in place of a number of episodes")
	flags.Var(setting.Value(&o.steps), "steps", "`N` steps in an episode; a real one is cut off there")
	flags.Var(setting.Value(&o.stateSize), "state-size",
		"`N` nodes, candidates and options in a synthetic state; --env or --dir plays a real environment instead")
	flags.StringVar(&o.agent, "agent", o.agent, "`ADDRESS` of a running agent (default: one is started)")
	flags.StringVar(&o.running, "observers-at", o.running,
		"`ADDRESSES` of running observers that were given --listen, in place of starting some")
	flags.StringVar(&o.vary, "vary", o.vary, "measure batched and unbatched at each of `NAME=LIST`, for one of "+strings.Join(varied, ", "))
	flags.StringVar(&o.out, "out", o.out, "JSON `FILE` of the results")
	o.dialer.Flags(flags)
	o.plot.declare(flags, "what --vary shows, beside --out or in runs/rpc.png")
}

func (o *rpcOptions) agentFlags(flags *flag.FlagSet) {
	some(&o.config, "batch", "batch-size", "batch-wait")(flags)
	some(&o.network, "hidden", "gnn-layers")(flags)
	flags.StringVar(&o.dir, "dir", o.dir, "run `FOLDER` to serve (default: an untrained network)")
	threadsFlag(flags, &o.config.Threads)
}

var varied = []string{"observers", "state-size", "steps", "hidden", "gnn-layers", "batch-size", "threads"}

func rpcCommand() *cli.Command {
	options := &rpcOptions{
		observers: 1, episodes: 20, steps: 100, stateSize: 20,
		config: serve.DefaultConfig(), network: models.DefaultConfig(), plot: plotFlag{wanted: true},
	}
	flags := slices.Concat(declare("", options), declare("The agent that is started", flagsFunc(options.agentFlags)),
		[]cli.Flag{jsonFlag()}, declareEnvironments())
	findFlag(flags, "env").(*cli.StringFlag).DefaultText = "synthetic states"
	return command(anyNumber, &cli.Command{
		Name:        "rpc",
		Usage:       "time the steps between observers and an agent",
		Description: "Example:\n  ppotrain bench rpc --observers 8\n  ppotrain bench rpc --vary observers=1,8,64 --duration 5s",
		Flags:       flags,
		Action:      options.bench,
	})
}

func (o *rpcOptions) bench(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	report, err := o.plan(c)
	if err != nil {
		return fault.Input(err)
	}
	runtime.LockOSThread() // the children end with this thread
	defer runtime.UnlockOSThread()
	beat := startHeartbeat()
	defer beat.stop()
	for i := range report.Points {
		beat.tellf("measurement %d/%d", i+1, len(report.Points))
		p := &report.Points[i]
		p.Report, err = p.options.measure(c, p.given)
		if err != nil {
			return err
		}
	}
	report.Report = report.Points[0].Report
	err = report.write(o)
	filesWritten()
	if err := errors.Join(err, report.print(c.Bool("json"))); err != nil {
		return err
	}
	if slices.ContainsFunc(report.Points, func(p rpcPoint) bool { return p.Errors > 0 }) {
		return errors.New("some requests failed and were tried again, so the agent was overloaded or away")
	}
	return nil
}

// plan checks the flags, and returns a report with a point for each measurement.
func (o *rpcOptions) plan(c *cli.Context) (*rpcReport, error) {
	_, err := o.plot.take(c, 0)
	err = errors.Join(err, apply(c, o, flagsFunc(o.agentFlags)))
	if err != nil {
		return nil, err
	}
	o.plot.wanted = o.plot.wanted && o.vary != ""
	o.plot.beside(cmp.Or(o.out, filepath.Join(runsFolder, "rpc")), ".png")

	given := givenFlags(c, slices.Concat(declare("", flagsFunc(o.agentFlags)), declareEnvironments()))
	r := &rpcReport{Version: reportVersion, Points: []rpcPoint{{options: *o, given: given}}}
	if o.vary != "" {
		r.Varied, r.Points, err = o.variedPoints(given)
		if err != nil {
			return nil, err
		}
	}
	for _, p := range r.Points {
		err = cmp.Or(err, p.options.check(p.given))
	}
	warnOfName(o.out, "JSON")
	return r, errors.Join(err, checkOutputs(c, []output.File{benchFile.At(o.out), o.plot.file()}))
}

// variedPoints returns the setting of --vary, and a batched and an unbatched point for each of its values. given holds
// the flags that go to the agent.
func (o *rpcOptions) variedPoints(given map[string]string) (name string, points []rpcPoint, _ error) {
	const mostValues = 100
	name, list, _ := strings.Cut(strings.ToLower(o.vary), "=")
	name = strings.TrimSpace(name)
	values := setting.Fields(list)
	if !slices.Contains(varied, name) || len(values) == 0 || len(values) > mostValues || o.agent != "" {
		return "", nil, fmt.Errorf("--vary takes one of %s and up to %d values, as in observers=1,8,64; it starts its own agents",
			strings.Join(varied, ", "), mostValues)
	}
	ofAgent := setting.Bind(flagsFunc(o.agentFlags)).Lookup(name) != nil
	for _, value := range values {
		for _, batch := range []string{"true", "false"} {
			p := rpcPoint{options: *o, given: maps.Clone(given)}
			changes := map[string]string{name: value, "batch": batch}
			if err := setting.Apply(changes, &p.options, flagsFunc(p.options.agentFlags)); err != nil {
				return "", nil, err
			}
			p.given["batch"] = batch
			if ofAgent {
				p.given[name] = value
			}
			p.Value, _ = quantity.Whole[int](value) // it has been read as a whole number
			points = append(points, p)
		}
	}
	return name, points, nil
}

func (o *rpcOptions) check(given map[string]string) error {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), isEnvironmentFlag)
	switch {
	case o.running != "" && o.agent == "":
		return errors.New("--observers-at needs --agent, the agent that those observers were started for")
	case o.agent != "" && len(others) > 0:
		return fmt.Errorf("--%s is for an agent that is started here, and --agent names a running one", others[0])
	}
	const largest = 1_000_000
	err := errors.Join(setting.Within("observers", o.observers, 1, 256), setting.Within("episodes", o.episodes, 1, largest),
		setting.Within("steps", o.steps, 1, largest), setting.Within("state-size", o.stateSize, 1, largest),
		o.config.Validate(), o.network.Validate())
	return cmp.Or(err, observe.CheckMeasure(o.order(false)))
}

func isEnvironmentFlag(name string) bool { return findFlag(declareEnvironments(), name) != nil }

func (o *rpcOptions) order(isReal bool) *wire.MeasureRequest {
	order := &wire.MeasureRequest{Episodes: int32(o.episodes), Seconds: float64(o.duration), Steps: int32(o.steps)}
	if !isReal {
		order.StateSize = int32(o.stateSize)
	}
	return order
}

func (o *rpcOptions) measure(c *cli.Context, given map[string]string) (r coordinate.Report, err error) {
	if o.agent == "" {
		o.dialer.Token = rpc.Token(rand.Text())
	}
	children := coordinate.Children{Token: o.dialer.Token.Secret()}
	defer children.Stop()
	forAgent := []string{"serve"}
	forObservers := []string{"observe", "--patience=5s", "--tls-ca=" + o.dialer.Authority}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if isEnvironmentFlag(name) {
			forObservers = append(forObservers, "--"+name+"="+given[name])
		}
		if !isEnvironmentFlag(name) || o.dir == "" {
			forAgent = append(forAgent, "--"+name+"="+given[name])
		}
	}
	isReal := o.dir != "" || slices.ContainsFunc(slices.Collect(maps.Keys(given)), isEnvironmentFlag)
	if !isReal {
		forAgent = append(forAgent, "--env="+serve.External)
	}
	if o.dir == "" {
		forAgent = append(forAgent, "--untrained")
	}
	address := o.agent
	observers := setting.Fields(o.running)
	if address == "" {
		address, err = children.Start(c.Context, forAgent...)
	}
	for err == nil && o.running == "" && len(observers) < o.observers {
		var url string
		url, err = children.Start(c.Context, append(forObservers, "--agent="+address)...)
		observers = append(observers, url)
	}
	clients := make([]*rpc.Client, 1+len(observers))
	for i, at := range append([]string{address}, observers...) {
		if err == nil {
			clients[i], err = o.dialer.Dial(at)
		}
	}
	if err != nil {
		return r, err
	}
	return coordinate.Measure(c.Context, clients[0], clients[1:], o.order(isReal))
}
