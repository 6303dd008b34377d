// Package gym steps a batch of episodes for the program that started this one, such as the Python package.
//
// The parent gets a greeting, and then a reply for each of its requests. A request is a line of JSON. A reply is a line
// of JSON with the sizes of the arrays, and then their bytes. The first error ends the exchange.
package gym

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// version rises when a parent that knows only the last one would misread a message. New keys and arrays leave it.
const version = 1

const (
	maxEnvs         = 10_000
	maxRequestBytes = 4 << 20
	maxReplyBytes   = 1 << 30
)

// Source is where the episodes come from.
type Source struct {
	Env     string
	Problem envs.Problem
	Data    []envs.Instance // or nil, to generate them
}

// Options are the settings of a batch.
type Options struct {
	Envs, Threads int
	Graph         bool
	Limited       bool
	EncodeEvery   int
}

// Flags declares a flag for each field.
func (o *Options) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&o.Envs), "envs", "`N` episodes side by side")
	flags.Var(setting.Value(&o.Threads), "threads", "`N` threads; 0 is all cores")
	flags.BoolVar(&o.Graph, "graph", o.Graph, "send the graph at an episode's start, and when the environment asks")
	flags.BoolVar(&o.Limited, "limited", o.Limited, "play under a budget and not a weight, as the front policy does")
	flags.Var(setting.Value(&o.EncodeEvery), "encode-every", "also send the graph every `K` steps")
}

func (o *Options) validate() error {
	var unused error
	if o.EncodeEvery != 0 && !o.Graph {
		unused = errors.New("--encode-every needs --graph")
	}
	return errors.Join(unused, setting.Within("envs", o.Envs, 1, maxEnvs), parallel.Check(o.Threads),
		setting.Within("encode-every", o.EncodeEvery, 0, 1_000_000_000))
}

// Serve answers requests until they end.
func Serve(ctx context.Context, source Source, options Options, in io.Reader, out io.Writer) error {
	if err := options.validate(); err != nil {
		return fault.Input(err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	requests := listen(ctx, in, cancel)
	if err := envs.Prepare(ctx, source.Problem, options.Threads); err != nil {
		return err
	}
	b := &batch{Source: source, Options: options, slots: make([]slot, options.Envs)}
	b.objectives = envs.AboutOf(source.Problem).Objectives
	hello, err := b.greet()
	if err != nil {
		return err
	}
	b.shape = hello.Shape
	buffered := bufio.NewWriterSize(out, 1<<16)
	if err := errors.Join(json.NewEncoder(buffered).Encode(hello), buffered.Flush()); err != nil {
		return err
	}
	for count := 1; ; count++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case next, open := <-requests:
			if !open {
				return nil
			}
			if err := b.answer(ctx, next, buffered); err != nil {
				return fmt.Errorf("request %d: %w", count, err)
			}
		}
	}
}

// batch is the episodes in progress.
type batch struct {
	Source
	Options
	objectives envs.ObjectiveList
	shape      envs.Shape
	slots      []slot
}

func (b *batch) answer(ctx context.Context, r request, out *bufio.Writer) error {
	orders, err := r.check(len(b.slots))
	if err != nil {
		return fault.Input(err)
	}
	var size atomic.Int64
	workers := parallel.Workers(b.Threads)
	err = parallel.Each(ctx, workers, len(b.slots), func(ctx context.Context, _, i int) (err error) {
		s := &b.slots[i]
		switch {
		case orders[i].start != nil:
			err = b.start(ctx, s, orders[i].start)
		case !orders[i].held:
			err = s.step(ctx, r.Steps[2*i], r.Steps[2*i+1])
		case s.episode == nil:
			err = fault.Inputf("it has no episode to hold; start one")
		}
		if err == nil && !orders[i].held {
			err = b.show(s)
		}
		if err != nil {
			return fmt.Errorf("environment %d: %w", i, err)
		}
		if size.Add(s.shown.size()) > maxReplyBytes {
			return fault.Inputf("the reply passes the limit of %d GiB; use fewer environments", maxReplyBytes>>30)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if r.Dataset != nil {
		s := &b.slots[*r.Dataset]
		defer func() { s.shown[datasetArray] = nil }() // or a later request that holds the environment would get it too
		if err := s.showInstance(b.Problem); err != nil {
			return err
		}
	}
	return writeReply(out, b.slots)
}
