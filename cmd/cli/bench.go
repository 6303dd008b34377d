package cli

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"
	"gonum.org/v1/gonum/floats"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

type benchOptions struct{ updates, threads int }

func (o *benchOptions) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&o.updates), "updates", "`N` updates to time")
	threadsFlag(flags, &o.threads)
}

func benchCommand() *cli.Command {
	const example = "Example:\n  ppotrain bench train --jobs 20 --devices 10"
	options := &benchOptions{updates: 30}
	network := models.DefaultConfig()
	learning := ppo.DefaultConfig()
	return &cli.Command{
		Name: "bench", Usage: "measure speed", Description: example,
		Action: unknownCommand, OnUsageError: usageError,
		Subcommands: []*cli.Command{command(0, &cli.Command{
			Name:        "train",
			Usage:       "time PPO updates",
			Description: "It trains 5/5 from random parameters, times every update, and writes nothing.\n\n" + example,
			Flags: slices.Concat(declare("", options), []cli.Flag{jsonFlag()}, declareEnvironments(),
				declare(learningFlags, &network, &learning)),
			Action: options.train,
		}), rpcCommand()},
	}
}

type benchReport struct {
	Version        int     `json:"format_version"`
	Seconds        float64 `json:"seconds_per_update"`
	MedianSeconds  float64 `json:"median_seconds_per_update"`
	StepsPerSecond float64 `json:"steps_per_second"`
	Updates        int     `json:"updates"`
	Threads        int     `json:"threads"`
	Kernels        string  `json:"kernels"`
}

func (o *benchOptions) train(c *cli.Context) error {
	trainer, err := o.newTrainer(c)
	if err != nil {
		return err
	}
	var times []float64
	steps := 0
	beat := startHeartbeat()
	defer beat.stop()
	for update := range o.updates {
		beat.tellf("update %d/%d", update+1, o.updates)
		start := time.Now()
		stats, err := trainer.Update(c.Context)
		if err != nil {
			return err
		}
		times = append(times, max(time.Since(start).Seconds(), 1e-9))
		steps += stats.Steps
	}
	total := floats.Sum(times)
	slices.Sort(times)
	r := benchReport{
		Version: reportVersion, Seconds: total / float64(o.updates), MedianSeconds: times[len(times)/2],
		StepsPerSecond: float64(steps) / total, Updates: o.updates, Threads: parallel.Workers(o.threads), Kernels: kernel.Path(),
	}
	if c.Bool("json") {
		return printJSON(r)
	}
	_, err = fmt.Printf("%.4f s per update (median %.4f), %.0f steps a second; %s, %s, %s kernels\n",
		r.Seconds, r.MedianSeconds, r.StepsPerSecond, count(r.Updates, "update"), count(r.Threads, "thread"), r.Kernels)
	return err
}

func (o *benchOptions) newTrainer(c *cli.Context) (*ppo.Trainer, error) {
	s, err := chosenSettings(c)
	if err != nil {
		return nil, err
	}
	if err := apply(c, o, s); err != nil {
		return nil, err
	}
	problem, err := s.Check()
	err = errors.Join(err, setting.Within("updates", o.updates, 1, 1_000_000), parallel.Check(o.threads))
	if err != nil {
		return nil, fault.Input(err)
	}
	if err := envs.Prepare(c.Context, problem, o.threads); err != nil {
		return nil, err
	}
	if err := s.CheckMemory(c.Context, problem, o.threads); err != nil {
		return nil, err
	}
	model, err := models.New(s.Network, problem.Shape(), parallel.ParameterStream.Rand(s.PPO.Seed, 0, 0))
	if err != nil {
		return nil, err
	}
	if s.Network.Conditioned {
		return ppo.NewTrainer(problem, model, envs.Conditioned, s.PPO, o.threads)
	}
	return ppo.NewTrainer(problem, model, envs.At(envs.Even(len(envs.AboutOf(problem).Objectives))), s.PPO, o.threads)
}
