package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Improving says what a search aims at, and how long it goes on.
type Improving struct {
	// Moves is how many moves are weighed, or [Auto]. The result then depends on neither the threads nor the machine.
	Moves int
	// Deadline, unless it is zero, ends the search in place of Moves.
	Deadline time.Time
	// Goal, unless it is nil, aims at the one solution that is [Best] for it, and not at a whole front.
	Goal *envs.Goal
	// Players help to finish the episodes of an instance that has no walker. It may be nil.
	Players Players
	Threads int // zero means all cores
	// Progress, unless it is nil, is told now and then what share of the search is done, and the front so far. Its
	// calls do not overlap.
	Progress func(done float64, front []envs.Objectives)
}

// walksInARound is how many walks are planned at once, and so how many threads can help a search that counts moves.
const walksInARound = 8

// surveys is how many random episodes show how the decisions of an instance without a walker hang together.
const surveys = 4

// improver is one search.
type improver struct {
	Improving
	instance  envs.Instance
	newWalker func() envs.Walker // nil if the instance has none
	decisions *Decisions         // takes its place, unless the nodes are renumbered
	walkers   []envs.Walker      // by worker
	began     time.Time
	usual     envs.Effort

	mu       sync.Mutex // guards the rest
	rng      *rand.Rand
	front    archive
	moves    int
	walks    int
	shown    []envs.Objectives
	reported time.Time
	solved   atomic.Bool // a walker has found the optimum of the only objective
}

// Improve searches from at least one solution, and returns the non-dominated ones among those and all that it passed,
// in lexical order. If ctx ends first, it returns the best so far, and the context's error.
func (im Improving) Improve(ctx context.Context, instance envs.Instance, starts []envs.Solution, rng *rand.Rand) ([]Found, error) {
	if len(starts) == 0 {
		return nil, errors.New("there is no solution to search from")
	}
	d := envs.Describe(instance)
	usual := DefaultEffort(d)
	if im.Moves == Auto {
		im.Moves = usual.Moves
	}
	r := &improver{
		Improving: im, instance: instance, newWalker: d.Walker, walkers: make([]envs.Walker, parallel.Workers(im.Threads)),
		began: time.Now(), usual: usual, rng: rng,
	}
	given := archive{objectives: len(d.Objectives)}
	for i, s := range starts {
		given.add(&Found{Solution: s, From: i})
	}
	r.front = given.clone()
	if im.Goal == nil {
		r.front.limit = frontLimit(d)
	}
	run := r.inRounds
	if r.timed() {
		run = r.untilDeadline
	}
	var err error
	if d.Walker == nil && !d.Renumbers && (im.Moves > 0 || r.timed()) {
		r.decisions, err = Survey(ctx, instance, surveys, rng)
	}
	if err == nil {
		err = run(ctx)
	}
	// A start that was thinned out comes back, so that a search never loses what it was given.
	for _, s := range r.front.solutions {
		given.add(s)
	}
	front := make([]Found, len(given.solutions))
	for i, s := range given.solutions {
		front[i] = *s
	}
	return front, err
}

func (r *improver) timed() bool { return !r.Deadline.IsZero() }

// inRounds plans each round of walks from what the rounds before it found, whichever threads take them.
func (r *improver) inRounds(ctx context.Context) (err error) {
	for err == nil && r.moves < r.Moves && !r.solved.Load() {
		left := r.Moves - r.moves
		round := make([]*walk, min(walksInARound, left))
		for i := range round {
			round[i] = r.plan()
			round[i].most = left / len(round)
		}
		err = parallel.Each(ctx, len(r.walkers), len(round), func(ctx context.Context, worker, i int) error {
			return r.take(ctx, worker, round[i])
		})
		for _, w := range round {
			r.merge(w)
		}
	}
	return err
}

// untilDeadline lets no thread wait for another, since the result cannot be repeated anyway.
func (r *improver) untilDeadline(ctx context.Context) error {
	return parallel.Each(ctx, len(r.walkers), len(r.walkers), func(ctx context.Context, worker, _ int) (err error) {
		for err == nil && time.Now().Before(r.Deadline) && !r.solved.Load() {
			w := r.plan()
			err = r.take(ctx, worker, w)
			r.merge(w)
		}
		return err
	})
}

func (r *improver) merge(w *walk) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range w.found.solutions {
		if s.walk == w.number {
			r.front.add(s)
		}
	}
	r.moves += max(w.moves, 1)
	if w.moves == 0 && r.front.objectives == 1 && r.newWalker != nil {
		r.solved.Store(true)
	}
}

// report tells of the progress if that is due. It takes a walk's points, since one walk may last the whole search.
func (r *improver) report(now time.Time, w *walk) {
	const period = 250 * time.Millisecond
	if r.Progress == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.reported) < period {
		return
	}
	done := float64(r.moves+w.moves) / float64(r.Moves)
	if r.timed() {
		done = now.Sub(r.began).Seconds() / r.Deadline.Sub(r.began).Seconds()
	}
	r.reported = now
	r.shown = pareto.NonDominated(slices.Concat(r.shown, r.front.points, w.found.points))
	r.Progress(min(done, 1), r.shown)
}
