package python

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/ppotrain/ppotrain/plain/internal/raw"
)

// The kinds of episode, as host.py has them.
const (
	chosenOptions = iota
	everyOption
	featureless
)

// session is an episode as a child holds it.
type session struct {
	worker *worker
	handle int32
	left   atomic.Bool
}

func (c *Class) newSession() *session {
	s := &session{worker: c.idlest(), handle: c.handles.Add(1)}
	s.worker.episodes.Add(1)
	return s
}

// leave follows an episode's end, at which the child forgets it unasked. It reports whether the session was still held.
func (s *session) leave() bool {
	held := !s.left.Swap(true)
	if held {
		s.worker.episodes.Add(-1)
	}
	return held
}

// abandon is for an episode that has not ended. The contract has no call for that, so the collector finds most of them.
func (s *session) abandon() {
	if s.leave() {
		_ = s.worker.send(request{operation: dropOperation, handle: s.handle}, nil) // a dead child holds nothing
	}
}

func (s *session) call(ctx context.Context, r request) (*reader, error) {
	r.handle = s.handle
	got, err := s.worker.call(ctx, r)
	if err != nil {
		s.abandon()
	}
	return got, err
}

// episode takes an exchange for each step, and another for the chosen candidate's options unless all come with the step.
type episode struct {
	*session
	every   bool
	state   raw.State
	options []raw.Offers // by candidate; without IDs if they have not come
}

func (in *instance) Start(ctx context.Context, needs raw.Needs) (raw.Episode, error) {
	if needs.Featureless {
		e := &speculative{instance: in}
		if needs.Forecast != nil {
			e.expected = needs.Forecast()
		}
		return e, e.restart(ctx)
	}
	e := &episode{session: in.class.newSession(), every: needs.EveryOption}
	runtime.AddCleanup(e, (*session).abandon, e.session)
	r := request{operation: startOperation, first: in.key, second: chosenOptions, instance: in}
	if e.every {
		r.second = everyOption
	}
	return e, e.advance(ctx, r)
}

func (e *episode) State() *raw.State { return &e.state }

// advance reads the totals, the rewards, the candidates, and then each one's options if they come along.
func (e *episode) advance(ctx context.Context, r request) error {
	got, err := e.call(ctx, r)
	if err != nil {
		return err
	}
	e.state.Totals = got.totals(e.state.Totals)
	e.state.Rewards = got.totals(e.state.Rewards)
	e.state.Candidates = got.offers()
	e.options = e.options[:0]
	for range e.state.Candidates.IDs {
		var options raw.Offers
		if e.every {
			options = got.offers()
		}
		e.options = append(e.options, options)
	}
	if len(e.options) == 0 {
		e.leave()
	}
	return got.err
}

func (e *episode) Options(ctx context.Context, candidate int) (*raw.Offers, error) {
	options := &e.options[candidate]
	if e.every || options.IDs != nil {
		return options, nil
	}
	got, err := e.call(ctx, request{operation: optionsOperation, first: e.state.Candidates.IDs[candidate]})
	if err != nil {
		return nil, err
	}
	*options = got.offers()
	return options, got.err
}

func (e *episode) Step(ctx context.Context, candidate, option int) error {
	node, id := e.state.Candidates.IDs[candidate], e.options[candidate].IDs[option]
	return e.advance(ctx, request{operation: stepOperation, first: node, second: id})
}
