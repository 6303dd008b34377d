package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
	"github.com/ppotrain/ppotrain/solve"
)

type simulateOptions struct {
	workload, out, dir string
	policies           []string
	code               weightList
	seed               uint64
	plot               plotFlag
}

func (o *simulateOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.workload, "workload", "", "CSV `FILE` of the jobs (default: one that is made up from --seed, --jobs and --load)")
	flags.Var(setting.Names(&o.policies), "policy", "`LIST` of schedulers to compare: "+strings.Join(schedulerNames(), ", "))
	flags.StringVar(&o.dir, "dir", "",
		"run `FOLDER` of the policy ppo, whose traces and cluster become the defaults (default: the latest run)")
	flags.Var(&o.code, "code", "`CODE` of the policy's weight (default: the run's fastest)")
	flags.Var(setting.Value(&o.seed), "seed", "`SEED` of a made-up workload")
	flags.StringVar(&o.out, "out", "", "CSV `FILE` to write each job's times to; it takes one --policy")
	o.plot.declare(flags, "the allocations over time, as SVG beside --out or in runs/simulation.svg")
}

func schedulerNames() []string { return append(sim.Baselines(), solve.Policy) }

func simulatedSettings(s *cluster.Settings) flagsFunc {
	return some(s, "traces", "applications", "nodes", "gpus-per-node", "delays", "jobs", "load")
}

func simulateCommand() *cli.Command {
	options := &simulateOptions{policies: []string{"tiresias"}, seed: 1, plot: plotFlag{wanted: true}}
	return command(anyNumber, &cli.Command{
		Name:  "simulate",
		Usage: "run a workload under FIFO, Tiresias, Optimus or a trained policy",
		Description: "A workload has the columns name, time, application, num_replicas and batch_size.\n\n" +
			"Example:\n  ppotrain cluster simulate --workload examples/workload.csv --policy fifo,tiresias,optimus",
		Flags:  append(declare("", options, simulatedSettings(cluster.DefaultSettings())), jsonFlag()),
		Action: options.simulate,
	})
}

func (o *simulateOptions) simulate(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	settings, err := o.parse(c)
	if err != nil {
		return fault.Input(err)
	}
	keepsRequests := func(name string) bool { return sim.KeepsRequests(sim.Baseline(name)) }
	settings.Cluster.Elastic = o.workload != "" && !slices.ContainsFunc(o.policies, keepsRequests)
	problem, err := cluster.NewProblem(*settings)
	if err != nil {
		return fault.Input(err)
	}
	printNote(problem)
	report := simulateReport{Version: reportVersion, Workload: o.workload, Synthetic: settings.Traces == "", GPUs: settings.Cluster.GPUs()}
	var workload []sim.Request
	if o.workload == "" {
		workload = problem.Workload(parallel.DatasetStream.Rand(o.seed, 0, 0))
		report.Workload = fmt.Sprintf("a made-up workload (seed %d)", o.seed)
	} else {
		var warnings []string
		workload, warnings, err = sim.ReadWorkload(o.workload, problem.Traces(), settings.Cluster)
		if err != nil {
			return fault.Input(err)
		}
		warnAll(warnings)
	}
	beat := startHeartbeat()
	defer beat.stop()
	for _, name := range o.policies {
		run := simulated{Policy: name}
		watch := watchJobs(beat, name, len(workload))
		if name == solve.Policy {
			run.result, run.Code, err = o.play(c, problem, workload, watch)
		} else {
			run.result, err = sim.Run(c.Context, settings.Cluster, workload, watched{sim.Baseline(name), watch})
		}
		if errors.Is(err, traces.ErrUnmeasured) || errors.Is(err, sim.ErrTooLong) {
			return fault.Inputf("%s under %s: %w", report.Workload, name, err)
		} else if err != nil {
			return err
		}
		run.Summary = run.result.Summary()
		report.Results = append(report.Results, run)
	}
	beat.tellf("writing the results")
	err = o.write(report)
	filesWritten()
	return errors.Join(err, report.print(c.Bool("json")))
}

// watchJobs returns a function that tells how far a simulation has come.
func watchJobs(beat *heartbeat, policy string, jobs int) func(*sim.Simulation) {
	told := -1
	return func(s *sim.Simulation) {
		if _, finished := s.Count(); finished != told {
			told = finished
			beat.tellf("%s: %d/%d jobs finished", policy, finished, jobs)
		}
	}
}

// watched is a scheduler whose simulation is shown to watch in every round.
type watched struct {
	sim.Scheduler
	watch func(*sim.Simulation)
}

func (w watched) Schedule(s *sim.Simulation) error {
	w.watch(s)
	return w.Scheduler.Schedule(s)
}

// parse returns the cluster's settings: the run's, if there is one, overridden by the flags.
func (o *simulateOptions) parse(c *cli.Context) (settings *cluster.Settings, err error) {
	if err := errors.Join(apply(c, o), o.check(c)); err != nil {
		return nil, err
	}
	settings = cluster.DefaultSettings()
	if o.dir == "" && slices.Contains(o.policies, solve.Policy) {
		o.dir, err = latestRun(cluster.Name)
		if err != nil {
			return nil, err
		}
	}
	if o.dir != "" {
		trained, err := sweep.ReadSettings(logs.Folder(o.dir))
		if err != nil {
			return nil, fmt.Errorf("--dir: %w", err)
		}
		var isCluster bool
		settings, isCluster = trained.Problem.(*cluster.Settings)
		if !isCluster {
			return nil, fmt.Errorf("%s is a run of the environment %s; name one of %s with --dir", o.dir, trained.Env, cluster.Name)
		}
	}
	return settings, apply(c, simulatedSettings(settings))
}

func (o *simulateOptions) check(c *cli.Context) error {
	if (o.dir != "" || len(o.code) > 0) && !c.IsSet("policy") {
		o.policies = []string{solve.Policy}
	}
	_, err := o.plot.take(c, 0)
	err = errors.Join(err, setting.Among("policy", o.policies, schedulerNames()))
	o.plot.beside(cmp.Or(o.out, filepath.Join(runsFolder, "simulation")), ".svg")
	switch {
	case err != nil:
		return err
	case o.workload != "" && slices.ContainsFunc([]string{"seed", "jobs", "load"}, c.IsSet):
		return errors.New("--seed, --jobs and --load describe a made-up workload, so they do not go with --workload")
	case len(o.code) > 1:
		return errors.New("--code takes one weight")
	case o.out != "" && len(o.policies) > 1:
		return errors.New("--out holds one simulation, so give it one --policy")
	}
	warnOfName(o.out, "CSV")
	return checkOutputs(c, []output.File{jobsFile.At(o.out), o.plot.file()}, o.workload, c.String("applications"))
}

func (o *simulateOptions) play(c *cli.Context, problem *cluster.Problem, workload []sim.Request,
	watch func(*sim.Simulation)) (result *sim.Result, code string, err error) {
	policies, err := solve.Load(o.dir, solve.Target{Env: cluster.Name, Shape: problem.Shape(), Weights: o.code}).Weighted()
	if err != nil {
		return nil, "", fault.Input(err)
	}
	wanted := envs.Only(0)
	if len(o.code) > 0 {
		wanted = o.code[0]
	}
	weight := policies.Nearest(wanted)
	policy, _ := policies.For(weight)
	instance, err := problem.NewInstance(workload)
	if err != nil {
		return nil, "", fault.Input(err)
	}
	result, err = instance.Watched(watch).Record(func(recorded envs.Instance) error {
		_, err := policy.Solve(c.Context, recorded, weight, 0, nil)
		return err
	})
	return result, weight.Code(), err
}
