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

func (q *ticketQueue) wake() { q.change(func() {}) }

func (q *ticketQueue) change(do func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	do()
	close(q.changed)
	q.changed = make(chan struct{})
}

func (q *ticketQueue) isFinished() bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.finished
}

// Finish tells the observers that learning is over.
func (a *Agent) Finish() { a.ticketQueue.change(func() { a.ticketQueue.finished = true }) }

// Play is a [ppo.Remote]. It returns once the observers have played every ticket.
func (a *Agent) Play(ctx context.Context, model *models.Model, wanted []ppo.Ticket) (played []envs.Instance, err error) {
	q := &a.ticketQueue
	frozen := &policy{Model: &models.Model{Config: model.Config, Shape: model.Shape, Params: slices.Clone(model.Params)}}
	tickets := make([]*ticket, len(wanted))
	for i, t := range wanted {
		tickets[i] = &ticket{Ticket: t, policy: frozen}
	}
	q.change(func() {
		q.tickets = tickets
		q.missing = len(tickets)
	})
	for missing := len(tickets); missing > 0 && err == nil; err = ctx.Err() {
		q.mutex.Lock()
		changed := q.changed
		missing = q.missing
		q.mutex.Unlock()
		if missing > 0 {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
	q.change(func() {
		for _, t := range tickets {
			t.done.Store(true)
			played = append(played, t.result)
			t.result, t.holder = nil, nil
		}
		q.tickets = nil
	})
	a.metrics.rounds.Inc()
	return played, err
}

// needsPlayer reports whether a ticket is not done, and has no holder or one that seems stuck: it is silent, or has had
// the ticket for far longer than that.
func (t *ticket) needsPlayer() bool {
	return !t.done.Load() && (t.holder == nil || t.holder.silence() > stall || time.Since(t.issued) > 20*stall)
}

// take waits for a ticket that needs a player. It prefers one that nobody has had, and then the one issued longest ago.
func (q *ticketQueue) take(ctx context.Context, e *episode) (t *ticket, finished bool, err error) {
	for start := time.Now(); time.Since(start) < patience && ctx.Err() == nil; {
		q.mutex.Lock()
		for _, other := range q.tickets {
			if other.needsPlayer() && (t == nil || other.issued.Before(t.issued)) {
				t = other
			}
		}
		changed := q.changed
		finished = q.finished
		if t != nil {
			e.touch()
			t.holder = e
			t.issued = time.Now()
		}
		q.mutex.Unlock()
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
func (q *ticketQueue) hand(t *ticket, result envs.Instance) (first bool) {
	q.change(func() {
		first = !t.done.Swap(true)
		if first {
			t.result = result
			q.missing--
		}
	})
	return first
}
