// Package serve is the agent: it answers other programs with a policy, and can learn from their episodes.
package serve

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
)

// Config holds the agent's batching and its limits. Times are in seconds.
type Config struct {
	Batch                       bool
	BatchSize                   int
	BatchWait                   setting.Seconds
	MaxEpisodes, MaxRequests    int
	MaxRequestMiB, MaxMemoryMiB int
	Idle, Timeout, Drain        setting.Seconds
	Threads                     int
}

// DefaultConfig returns limits that are well above what a few hundred observers need.
func DefaultConfig() Config {
	return Config{
		Batch: true, BatchSize: 32, BatchWait: 0.0002, MaxEpisodes: 1024, MaxRequests: 512, MaxRequestMiB: 8, MaxMemoryMiB: 1024,
		Idle: 30, Timeout: 30, Drain: 10,
	}
}

// Flags declares a flag for each field but Threads.
func (c *Config) Flags(flags *flag.FlagSet) {
	flags.BoolVar(&c.Batch, "batch", c.Batch, "score the steps of several observers in one pass; on unless --batch=false")
	flags.Var(setting.Value(&c.BatchSize), "batch-size", "at most `N` requests in a batch")
	flags.Var(&c.BatchWait, "batch-wait", "`TIME` that a batch may wait for other active observers")
	flags.Var(setting.Value(&c.MaxEpisodes), "max-episodes", "at most `N` open episodes")
	flags.Var(setting.Value(&c.MaxRequests), "max-requests", "at most `N` requests at once")
	flags.Var(setting.Value(&c.MaxRequestMiB), "max-request-size",
		"a request has at most this many `MIB`; all together may take 32 times that in memory, and at least 256")
	flags.Var(setting.Value(&c.MaxMemoryMiB), "max-memory", "episodes hold at most this many `MIB` in all")
	flags.Var(&c.Idle, "idle", "drop an episode that is silent for this `TIME`")
	flags.Var(&c.Timeout, "timeout", "`TIME` within which a request must arrive, and be answered")
	flags.Var(&c.Drain, "drain", "`TIME` that open episodes get to finish after a signal")
}

// Validate names each field that is out of range by its flag.
func (c *Config) Validate() error {
	const day = 86_400
	return errors.Join(
		setting.Within("batch-size", c.BatchSize, 1, 4096), setting.Within("batch-wait", float64(c.BatchWait), 0, 1),
		setting.Within("max-episodes", c.MaxEpisodes, 1, 1_000_000), setting.Within("max-requests", c.MaxRequests, 1, 100_000),
		setting.Within("max-request-size", c.MaxRequestMiB, 1, 1024), setting.Within("max-memory", c.MaxMemoryMiB, 1, 1<<20),
		setting.Within("idle", float64(c.Idle), 0.01, day), setting.Within("timeout", float64(c.Timeout), 0.01, day),
		setting.Within("drain", float64(c.Drain), 0, day), parallel.Check(c.Threads))
}

// Served is what an agent serves.
type Served struct {
	// Settings are the environment's alone.
	Settings    logs.Settings
	Problem     envs.Problem
	EncodeEvery int
	// Models answer the episodes that are not learnt from, by weight. There are none while it learns.
	Models envs.PolicySet[*models.Model]
	// Dir is the run that Solve takes its checkpoints from. Without one it takes the built-in ones, if BuiltIn allows.
	Dir     string
	BuiltIn bool
}

// policy is a model that no longer changes.
type policy struct {
	*models.Model
	scorers sync.Pool
}

// Agent implements [wire.AgentHandler].
type Agent struct {
	config      Config
	served      Served
	objectives  envs.ObjectiveList
	policies    atomic.Pointer[envs.PolicySet[*policy]]
	batcher     *batcher
	budget      *budget
	episodes    episodes
	ticketQueue ticketQueue
	solving     chan struct{} // a place for each Solve that is running
	draining    atomic.Bool
	metrics     *metrics
}

// NewAgent returns an agent that works until ctx is done. With no models to serve, it is to learn through
// [Agent.Play].
func NewAgent(ctx context.Context, config Config, served Served) (*Agent, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	a := &Agent{config: config, served: served, solving: make(chan struct{}, 2*parallel.Workers(config.Threads))}
	a.episodes.open = map[string]*episode{}
	a.ticketQueue.changed = make(chan struct{})
	a.objectives = envs.AboutOf(served.Problem).Objectives
	a.budget = newBudget(a.config.MaxRequestMiB)
	a.metrics = newMetrics(a)
	a.batcher = startBatcher(ctx, a)
	a.Serve(served.Models)
	go a.expire(ctx)
	return a, nil
}

// Serve sets the models that answer episodes from now on. With none, the agent learns.
func (a *Agent) Serve(all envs.PolicySet[*models.Model]) {
	policies := envs.PolicySet[*policy]{}
	for scope, model := range all {
		policies[scope] = &policy{Model: model}
	}
	a.policies.Store(&policies)
	a.ticketQueue.wake()
}

func (a *Agent) learning() bool { return len(*a.policies.Load()) == 0 }

// Describe implements [wire.AgentHandler].
func (a *Agent) Describe(context.Context, *wire.DescribeRequest) (*wire.DescribeResponse, error) {
	s := a.served.Problem.Shape()
	var named []*wire.Objective
	for _, objective := range a.objectives {
		named = append(named, &wire.Objective{Name: objective.Name, Unit: objective.Unit})
	}
	return &wire.DescribeResponse{
		Env: a.served.Settings.Env, Settings: a.served.Settings.Flags, Codes: a.codes(), Learning: a.learning(),
		Shape:       &wire.Shape{Node: int32(s.Node), Candidate: int32(s.Candidate), Option: int32(s.Option), State: int32(s.State)},
		EncodeEvery: int32(a.served.EncodeEvery), IdleSeconds: float64(a.config.Idle), Batching: a.config.Batch, Objectives: named,
	}, nil
}

func (a *Agent) codes() (codes []string) {
	for _, scope := range a.policies.Load().Scopes() {
		codes = append(codes, scope.Code())
	}
	return codes
}

// policyAt returns the policy for a request's weights, or for the most even ones if it gives none.
func (a *Agent) policyAt(r *wire.BeginRequest) (*policy, envs.Goal, error) {
	policies := *a.policies.Load()
	weight, err := a.goalOf(r)
	if err != nil {
		return nil, weight, err
	}
	if r.TimeWeight == nil && r.Weights == nil {
		weight = policies.Nearest(weight)
	}
	if p, found := policies.For(weight); found {
		return p, weight, nil
	}
	return nil, weight, invalid("there is no policy for the weight %s; there are %v", weight.Code(), a.codes())
}

func (a *Agent) goalOf(r *wire.BeginRequest) (envs.Goal, error) {
	goal := envs.TimeWeight(r.GetTimeWeight())
	switch {
	case r.TimeWeight == nil && r.Weights == nil:
		return envs.Even(len(a.objectives)), nil
	case r.TimeWeight == nil:
		goal, err := a.objectives.Weigh(r.GetWeights())
		if err != nil {
			return goal, invalid("weights: %v", err)
		}
		return goal, nil
	case r.Weights != nil:
		return goal, invalid("give time_weight or weights, not both")
	case !goal.Valid():
		return goal, invalid("time_weight is %v; it must be from 0 to 1", goal.Weights.Time)
	case len(a.objectives) > 2 || a.objectives.CheckWeights(goal) != nil:
		return goal, invalid("time_weight is for two objectives; for %s, give weights", a.objectives.Phrase())
	}
	return goal, nil
}

func failure(code connect.Code, format string, args ...any) error {
	return connect.NewError(code, fmt.Errorf(format, args...))
}

func invalid(format string, args ...any) error {
	return failure(connect.CodeInvalidArgument, format, args...)
}

// busy is the retryable error. The request has changed nothing.
func busy(why string) error {
	err := connect.NewError(connect.CodeUnavailable, errors.New(why+"; try again"))
	err.Meta().Set("Retry-After", "1")
	return err
}
