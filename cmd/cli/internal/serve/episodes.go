package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/models"
)

// episode is an observer's episode in progress. A request holds its mutex from beginning to end.
type episode struct {
	mutex   sync.Mutex
	id      string
	touched atomic.Int64 // in nanoseconds since 1970
	closed  bool
	bytes   int64 // that it holds

	policy    *policy
	weight    envs.Goal
	sampler   *mathrand.Rand
	embedding *models.Embedding
	nodes     int
	steps     int32 // that are finished
	chosen    int32 // the node that awaits its options, or -1
	candidate int32 // its index

	// Of an episode that is learnt from:
	ticket *ticket
	played recording
}

func (e *episode) touch() { e.touched.Store(time.Now().UnixNano()) }

func (e *episode) silence() time.Duration { return time.Since(time.Unix(0, e.touched.Load())) }

// episodes are those that are open.
type episodes struct {
	mutex sync.RWMutex
	open  map[string]*episode
	bytes atomic.Int64
}

// count returns how many have been heard from within some time.
func (s *episodes) count(within time.Duration) (n int) {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	for _, e := range s.open {
		if e.silence() <= within {
			n++
		}
	}
	return n
}

// Begin implements [wire.AgentHandler].
func (a *Agent) Begin(ctx context.Context, r *wire.BeginRequest) (_ *wire.BeginResponse, err error) {
	if a.draining.Load() && !a.ticketQueue.isFinished() {
		return nil, busy("the agent is shutting down")
	}
	e := &episode{id: rand.Text(), chosen: -1}
	response := new(wire.BeginResponse)
	e.touch()
	if a.learning() {
		e.ticket, response.Finished, err = a.ticketQueue.take(ctx, e)
		if e.ticket == nil {
			return response, err
		}
		e.policy = e.ticket.policy
		e.weight = e.ticket.Goal
		response.InstanceSeed = e.ticket.InstanceSeed
		if e.ticket.NewSampler != nil {
			e.sampler = e.ticket.NewSampler()
		}
	} else {
		e.policy, e.weight, err = a.policyAt(r)
		if err != nil {
			return nil, err
		}
		if r.GetSample() {
			e.sampler = mathrand.New(mathrand.NewPCG(mathrand.Uint64(), mathrand.Uint64()))
		}
	}
	a.episodes.mutex.Lock()
	defer a.episodes.mutex.Unlock()
	if len(a.episodes.open) >= a.config.MaxEpisodes {
		return nil, busy("the agent has as many open episodes as it takes")
	}
	a.episodes.open[e.id] = e
	response.Episode = e.id
	response.TimeWeight = new(e.weight.Weights.Time)
	weights := e.weight.Weights.Array()
	response.Weights = weights[:len(a.objectives)]
	return response, nil
}

func (a *Agent) find(id string) (*episode, error) {
	a.episodes.mutex.RLock()
	defer a.episodes.mutex.RUnlock()
	e := a.episodes.open[id]
	if e == nil {
		return nil, failure(connect.CodeNotFound,
			"there is no open episode %.40q: it has ended or was silent too long, or the agent has restarted; call Begin", id)
	}
	e.touch()
	return e, nil
}

// with runs a request on an episode, which it has to itself.
func (a *Agent) with(id string, do func(*episode) error) error {
	e, err := a.find(id)
	if err != nil {
		return err
	}
	if !e.mutex.TryLock() {
		return failure(connect.CodeFailedPrecondition, "the episode is busy with another request")
	}
	defer e.mutex.Unlock()
	if e.closed {
		return failure(connect.CodeNotFound, "the episode has just ended; call Begin")
	}
	return do(e)
}

// close frees an episode whose mutex is held.
func (a *Agent) close(e *episode, outcome string) {
	a.episodes.mutex.Lock()
	delete(a.episodes.open, e.id)
	a.episodes.mutex.Unlock()
	a.episodes.bytes.Add(-e.bytes)
	e.closed = true
	e.bytes = 0
	e.embedding = nil
	e.played = recording{}
	if e.ticket != nil {
		e.touched.Store(0) // so that its ticket, if unfinished, goes to another at once
		a.ticketQueue.wake()
	}
	a.metrics.episodes.WithLabelValues(outcome).Inc()
}

// reserve accounts for memory that an episode is about to hold.
func (a *Agent) reserve(e *episode, bytes int64) error {
	limit := int64(a.config.MaxMemoryMiB) << 20
	if e.bytes+bytes > limit {
		a.close(e, "refused")
		return failure(connect.CodeResourceExhausted, "the episode alone passes the agent's limit of %d MiB, and is dropped",
			a.config.MaxMemoryMiB)
	}
	if a.episodes.bytes.Add(bytes) > limit && bytes > 0 {
		a.episodes.bytes.Add(-bytes)
		return busy("the agent's open episodes take all of its memory")
	}
	e.bytes += bytes
	return nil
}

// KeepAlive implements [wire.AgentHandler].
func (a *Agent) KeepAlive(_ context.Context, r *wire.KeepAliveRequest) (*wire.KeepAliveResponse, error) {
	_, err := a.find(r.GetEpisode())
	return new(wire.KeepAliveResponse), err
}

// End implements [wire.AgentHandler].
func (a *Agent) End(_ context.Context, r *wire.EndRequest) (*wire.EndResponse, error) {
	response := new(wire.EndResponse)
	return response, a.with(r.GetEpisode(), func(e *episode) error {
		if r.GetResult() == nil && r.GetTruncated() {
			return invalid("a truncated episode needs a result, which is its totals so far")
		} else if r.GetResult() == nil {
			a.close(e, "abandoned")
			return nil
		}
		if e.steps == 0 || e.chosen >= 0 {
			return failure(connect.CodeFailedPrecondition,
				"an episode with a result needs at least one step, and the last must be finished")
		}
		reached, err := readFinalState(r, e.policy.Model)
		err = cmp.Or(checkEnd(r), err)
		if err != nil {
			return err
		}
		outcome := "finished"
		if reached != nil {
			outcome = "truncated"
		}
		if e.ticket != nil {
			response.Used = a.ticketQueue.hand(e.ticket, e.played.finish(r, reached))
			if !response.Used {
				outcome = "outdated"
			}
		}
		a.close(e, outcome)
		return nil
	})
}

// expire frees the episodes of observers that have died.
func (a *Agent) expire(ctx context.Context) {
	idle := a.config.Idle.Duration()
	ticker := time.NewTicker(idle / 4)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		a.episodes.mutex.RLock()
		open := slices.Collect(maps.Values(a.episodes.open))
		a.episodes.mutex.RUnlock()
		for _, e := range open {
			if e.silence() > idle && e.mutex.TryLock() {
				if !e.closed {
					a.close(e, "expired")
				}
				e.mutex.Unlock()
			}
		}
	}
}
