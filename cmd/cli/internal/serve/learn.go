package serve

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

const (
	// stall is how long a ticket's holder may be silent before an idle observer gets the ticket too. Both would play the
	// same episode, so taking the first to finish favours no episode over another.
	stall = 250 * time.Millisecond
	// patience is how long Begin waits for a ticket.
	patience = 2 * time.Second
)

// ticket is an episode that the trainer is waiting for.
type ticket struct {
	ppo.Ticket
	policy *policy
	done   atomic.Bool // it was handed in, or is no longer wanted

	holder *episode // the latest
	issued time.Time
	result envs.Instance
}

// ticketQueue hands tickets out and takes them in.
type ticketQueue struct {
	mutex    sync.Mutex
	tickets  []*ticket
	missing  int
	finished bool
	changed  chan struct{} // closed and replaced at each change
}

func (d *ticketQueue) wake() { d.change(func() {}) }

func (d *ticketQueue) change(do func()) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	do()
	close(d.changed)
	d.changed = make(chan struct{})
}

func (d *ticketQueue) isFinished() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.finished
}

// Finish tells the observers that learning is over.
func (a *Agent) Finish() { a.ticketQueue.change(func() { a.ticketQueue.finished = true }) }

// Play is a [ppo.Remote]. It returns once the observers have played every ticket.
func (a *Agent) Play(ctx context.Context, model *models.Model, wanted []ppo.Ticket) (played []envs.Instance, err error) {
	d, frozen := &a.ticketQueue, &policy{Model: &models.Model{Config: model.Config, Shape: model.Shape, Params: slices.Clone(model.Params)}}
	tickets := make([]*ticket, len(wanted))
	for i, t := range wanted {
		tickets[i] = &ticket{Ticket: t, policy: frozen}
	}
	d.change(func() { d.tickets, d.missing = tickets, len(tickets) })
	for missing := len(tickets); missing > 0 && err == nil; err = ctx.Err() {
		d.mutex.Lock()
		changed := d.changed
		missing = d.missing
		d.mutex.Unlock()
		if missing > 0 {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
	d.change(func() {
		for _, t := range tickets {
			t.done.Store(true)
			played, t.result, t.holder = append(played, t.result), nil, nil
		}
		d.tickets = nil
	})
	a.metrics.rounds.Inc()
	return played, err
}

// take waits for a ticket that nobody is playing, or else for the one that was issued longest ago of those that
// seem stuck: whose holder is silent, or has had it for far longer than that.
func (d *ticketQueue) take(ctx context.Context, e *episode) (t *ticket, finished bool, err error) {
	for start := time.Now(); time.Since(start) < patience && ctx.Err() == nil; {
		d.mutex.Lock()
		for _, other := range d.tickets {
			if stuck := other.holder == nil || other.holder.silence() > stall || time.Since(other.issued) > 20*stall; stuck && !other.done.Load() && (t == nil || other.issued.Before(t.issued)) {
				t = other
			}
		}
		changed := d.changed
		finished = d.finished
		if t != nil {
			e.touch()
			t.holder, t.issued = e, time.Now()
		}
		d.mutex.Unlock()
		if t != nil || finished {
			return t, finished, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(stall / 4):
		}
	}
	return nil, false, busy("the agent has no episode to give out just now")
}

// hand reports whether an episode is the first for its ticket.
func (d *ticketQueue) hand(t *ticket, result envs.Instance) (first bool) {
	d.change(func() {
		first = !t.done.Swap(true)
		if first {
			t.result, d.missing = result, d.missing-1
		}
	})
	return first
}
