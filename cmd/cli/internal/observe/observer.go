// Package observe is the observer: it plays an environment here, with the choices of an agent somewhere else.
package observe

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"connectrpc.com/connect"
	"github.com/cenkalti/backoff/v5"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// ErrFinished is what Play returns once the agent has finished learning.
var ErrFinished = errors.New("the agent has finished learning")

// requestLimit is how long an answer may take before the agent counts as unreachable.
const requestLimit = time.Minute

// Observer plays one episode at a time.
type Observer struct {
	// Patience is how long it keeps trying to reach the agent.
	Patience time.Duration
	// Weight, Weights and Sample are as in Begin.
	Weight  *float64
	Weights []float64
	Sample  bool
	// MaxSteps, unless it is 0, is where an episode is given up.
	MaxSteps int
	// Troubled and Stepped, unless they are nil, are told of each failed request and of each step.
	Troubled func(error)
	Stepped  func(latency time.Duration, agentSeconds float64)

	agent wire.AgentClient
}

// New returns an observer of the agent behind a client.
func New(client *rpc.Client) *Observer {
	const maxAnswer = 64 << 20
	return &Observer{Patience: time.Minute, agent: wire.NewAgentClient(client, client.URL, connect.WithReadMaxBytes(maxAnswer))}
}

// transient reports whether the same request may succeed later.
func transient(err error) bool {
	code := connect.CodeOf(err)
	broken := errors.As(err, new(*connect.Error)) && !connect.IsWireError(err) && !errors.As(err, new(*tls.CertificateVerificationError))
	return broken || (connect.IsWireError(err) && (code == connect.CodeUnavailable || code == connect.CodeDeadlineExceeded))
}

// lost reports whether an episode is gone, so that a new one must begin. A step whose answer was lost on the way is
// refused when it is sent again.
func lost(err error) bool {
	code := connect.CodeOf(err)
	return connect.IsWireError(err) &&
		(code == connect.CodeNotFound || code == connect.CodeAborted || code == connect.CodeFailedPrecondition)
}

// call sends a request, and again with a growing, jittered delay while the agent is away or busy. Only time without
// any answer counts against the observer's patience.
func call[Request, Response any](
	ctx context.Context, o *Observer, method func(context.Context, *Request) (*Response, error), request *Request,
) (*Response, error) {
	delays := backoff.ExponentialBackOff{
		InitialInterval: 20 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 1.6, MaxInterval: 2 * time.Second,
	}
	for heard := time.Now(); ; {
		asked := time.Now()
		limited, cancel := context.WithTimeout(ctx, requestLimit)
		response, err := method(limited, request)
		cancel()
		if err == nil || ctx.Err() != nil || !transient(err) {
			return response, cmp.Or(ctx.Err(), err)
		}
		if connect.IsWireError(err) {
			heard = time.Now()
			if time.Since(asked) > time.Second { // the agent has already made it wait
				continue
			}
		} else if time.Since(heard) > o.Patience {
			return nil, fmt.Errorf("the agent has not answered for %s: %w", o.Patience, err)
		}
		if o.Troubled != nil {
			o.Troubled(err)
		}
		select {
		case <-time.After(delays.NextBackOff()):
		case <-ctx.Done():
		}
	}
}

// Describe asks the agent what it serves.
func (o *Observer) Describe(ctx context.Context) (*wire.DescribeResponse, error) {
	return call(ctx, o, o.agent.Describe, new(wire.DescribeRequest))
}

// Source gives an episode its instance. The generator is a learning agent's, or nil if the observer may choose.
type Source func(*rand.Rand) (envs.Instance, error)

// Played is an episode's result.
type Played struct {
	envs.Solution
	Weight envs.Goal
}

// Play plays one episode to its end. If the agent loses it, another begins.
func (o *Observer) Play(ctx context.Context, agent *wire.DescribeResponse, source Source) (Played, error) {
	const maxLosses = 1000 // in a row; so many mean a fault, and no bad luck
	for losses := 0; ; losses++ {
		played, err := o.play(ctx, agent, source)
		if !lost(err) || losses == maxLosses {
			return played, err
		}
		if o.Troubled != nil && connect.CodeOf(err) != connect.CodeAborted {
			o.Troubled(err)
		}
	}
}

// goalOf also understands an agent that sends only time_weight.
func goalOf(begun *wire.BeginResponse) envs.Goal {
	weights := begun.GetWeights()
	if len(weights) <= 2 {
		return envs.TimeWeight(begun.GetTimeWeight())
	}
	return envs.Goal{Weights: envs.ObjectivesOf(weights[:min(len(weights), envs.MaxObjectives)]...)}
}

func (o *Observer) play(ctx context.Context, agent *wire.DescribeResponse, source Source) (Played, error) {
	begun, err := call(ctx, o, o.agent.Begin, &wire.BeginRequest{TimeWeight: o.Weight, Weights: o.Weights, Sample: o.Sample})
	if err != nil {
		return Played{}, err
	}
	if begun.GetFinished() || (agent.GetLearning() && begun.GetInstanceSeed() == "") {
		o.abandon(ctx, begun.GetEpisode())
		return Played{}, ErrFinished
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go o.keepAlive(ctx, begun.GetEpisode(), time.Duration(agent.GetIdleSeconds()/3*float64(time.Second)))

	g := &game{Observer: o, id: begun.GetEpisode(), encodeEvery: int(agent.GetEncodeEvery())}
	var rng *rand.Rand
	if begun.GetInstanceSeed() != "" {
		rng, err = parallel.ParseStream(begun.GetInstanceSeed())
	}
	var instance envs.Instance
	if err == nil {
		instance, err = source(rng)
	}
	var played Played
	if err == nil {
		played, err = g.run(ctx, instance, goalOf(begun))
	}
	if err != nil {
		o.abandon(ctx, g.id)
	}
	return played, err
}

// abandon frees an episode sooner than the agent would by itself, so a failure does no harm.
func (o *Observer) abandon(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if id != "" {
		_, _ = o.agent.End(ctx, &wire.EndRequest{Episode: id})
	}
}

func (o *Observer) keepAlive(ctx context.Context, id string, interval time.Duration) {
	ticker := time.NewTicker(max(interval, time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_, _ = o.agent.KeepAlive(ctx, &wire.KeepAliveRequest{Episode: id}) // the next step meets any fault too
		case <-ctx.Done():
			return
		}
	}
}
