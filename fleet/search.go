package fleet

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/replay"
)

// Options say how to search.
type Options struct {
	Seed    uint64
	Threads int // zero means all cores; the result does not depend on it
	// Effort multiplies the length of the search. With zero, it takes the best of the plans that it would start from.
	Effort float64
	// Brief leaves out the rest of the front, and looks only for the chosen plan and the fleet of one type.
	Brief bool
	// Progress, unless it is nil, is told when a stage begins.
	Progress func(stage string)
}

// DefaultOptions returns a search that takes some seconds for a thousand tasks.
func DefaultOptions() Options { return Options{Seed: 1, Effort: 1} }

// search is one under way.
type search struct {
	*Problem
	Options
	draws   draws
	players []*player // by worker
	walked  int       // counts the walks, each of which has a random stream

	// allowed holds the plans that may be chosen, and fixed the fleets of one type that are rented throughout.
	allowed, fixed archive
	// seen also has plans that others beat, from which a walk may still reach better ones.
	seen []estimate
	// safeTimes and points remember the trials, which take far longer than an estimate.
	safeTimes []safeTime
	points    []*Point
}

// Search finds a front of plans, and chooses one. If the context ends once there is a plan, it returns the best so far
// beside the context's error.
func (p *Problem) Search(ctx context.Context, o Options) (*Result, error) {
	if err := parallel.Check(o.Threads); err != nil {
		return nil, err
	}
	s := &search{Problem: p, Options: o, draws: p.newDraws(o.Seed)}
	for range parallel.Workers(o.Threads) {
		s.players = append(s.players, p.newPlayer())
	}
	s.tell("every type of machine")
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	if len(s.allowed) == 0 {
		return nil, s.whyNone()
	}
	if err := s.aimAtLimits(ctx); err != nil {
		return nil, err
	}
	if !o.Brief {
		s.tell("the search of the front")
		s.take(ctx, s.frontWalks())
	}
	s.tell("the replays of the best plans")
	result, err := s.result(ctx)
	if err != nil {
		return nil, err
	}
	return result, ctx.Err()
}

func (s *search) whyNone() error {
	switch {
	case s.Rules.Executor == Local:
		return errors.New("--executor local needs one machine that holds every task, and there is none")
	case s.Rules.MaxCores > 0:
		return errors.New("--max-cores is too low for one machine of each kind that the tasks need")
	}
	return errEndless
}

func (s *search) tell(stage string) {
	if s.Progress != nil {
		s.Progress(stage)
	}
}

func (s *search) trialOptions() replay.Trial { return replay.Trial{Seed: s.Seed, Threads: s.Threads} }

// keep adds some estimates to the archives.
func (s *search) keep(estimates []estimate) {
	var allowed, fixed []estimate
	for _, e := range estimates {
		if e.isFixed() {
			fixed = append(fixed, e)
		}
		if s.mayChoose(e.layout) {
			allowed = append(allowed, e)
		}
	}
	s.allowed = s.allowed.with(allowed...)
	s.fixed = s.fixed.with(fixed...)
	s.seen = append(s.seen, estimates...)
}

func (p *Problem) mayChoose(l layout) bool {
	return l.renting == p.Rules.Way() || l.isFixed() && p.Rules.mayFix()
}

// aimAtLimits walks in rounds. With a deadline, each aims at the time that the best plan so far leaves room for.
func (s *search) aimAtLimits(ctx context.Context) error {
	s.tell("the search for the best plan")
	for round := range 3 {
		g, err := s.aim(context.WithoutCancel(ctx), s.allowed)
		if err != nil {
			return err
		}
		walks := s.walksTo(g, sameKinds, 2, 1)
		if round == 0 {
			walks = s.walksTo(g, sameBreadth, 4, 1)
		}
		if round < 2 && len(s.fixed) > 0 {
			g, err = s.aim(context.WithoutCancel(ctx), s.fixed)
			if err != nil {
				return err
			}
			for _, from := range g.best(s.fixed, sameKinds, 2) {
				walks = append(walks, walk{goal: g, from: from, fixed: true, effort: 0.3})
			}
		}
		s.take(ctx, walks)
	}
	return nil
}

// aim returns the goal at which the plans of an archive would meet the limits.
func (s *search) aim(ctx context.Context, a archive) (goal, error) {
	switch {
	case s.Rules.Deadline == 0 && s.Rules.Budget > 0:
		return goal{quick: true, limit: s.Rules.Budget}, nil
	case s.Rules.Deadline == 0:
		return goal{limit: math.Inf(1)}, nil
	}
	e, safe, err := s.cheapestSafe(ctx, a)
	if math.IsInf(safe, 1) {
		return goal{quick: true, limit: safe}, err
	}
	// A plan that is nearer to the deadline seldom needs less margin than one that is far within it.
	return goal{limit: s.Rules.Deadline * min((e.Time+tiny)/(safe+tiny), 1)}, err
}

// walksTo returns walks from the best plans that are rented in the rules' own way.
func (s *search) walksTo(g goal, alike likeness, count int, effort float64) (walks []walk) {
	if s.Rules.Executor == Local {
		return nil // all its plans have been tried
	}
	starts := slices.DeleteFunc(slices.Clone(s.seen), func(e estimate) bool { return e.renting != s.Rules.Way() })
	if len(starts) == 0 {
		starts = s.allowed
	}
	for _, from := range g.best(starts, alike, count) {
		walks = append(walks, walk{goal: g, from: from, effort: effort})
	}
	return walks
}

// frontWalks go to both ends of the front, and to some times between them.
func (s *search) frontWalks() []walk {
	const between, effort = 4, 0.5
	fastest := s.allowed[0].Time + tiny
	slowest := s.allowed[len(s.allowed)-1].Time + tiny
	walks := s.walksTo(goal{quick: true, limit: math.Inf(1)}, sameKinds, 1, effort)
	for i := range between + 1 {
		share := float64(i+1) / (between + 1)
		walks = append(walks, s.walksTo(goal{limit: fastest * math.Pow(slowest/fastest, share*share)}, sameKinds, 1, effort)...)
	}
	return walks
}

// take takes some walks side by side, and keeps what they pass. They end early with the context.
func (s *search) take(ctx context.Context, walks []walk) {
	const stream = -6
	// A large workflow gets fewer moves, but not in proportion.
	const usualSteps, usualTasks, growth = 5e7, 1500, 0.8
	steps := usualSteps * math.Pow(max(float64(len(s.Workflow.Tasks))/usualTasks, 1), growth)
	if s.Effort <= 0 {
		return
	}
	passed := make([]archive, len(walks))
	_ = parallel.Each(ctx, len(s.players), len(walks), func(ctx context.Context, worker, i int) error {
		w := walker{walks[i], s.players[worker], parallel.EvaluationStream.Rand(s.Seed, s.walked+i, stream)}
		w.effort *= s.Effort
		passed[i] = w.take(ctx, s.draws, steps)
		return nil
	})
	s.walked += len(walks)
	s.keep(slices.Concat(passed...))
}

// safeTime is what a layout meets with the confidence. It is infinite if that is clearly past the deadline.
type safeTime struct {
	layout
	seconds float64
}

func (s *search) safeTimeOf(ctx context.Context, l layout) (float64, error) {
	if i := slices.IndexFunc(s.safeTimes, func(t safeTime) bool { return t.equal(l) }); i >= 0 {
		return s.safeTimes[i].seconds, nil
	}
	seconds, err := s.safeTime(ctx, l, s.trialOptions(), s.Rules.Deadline)
	s.safeTimes = append(s.safeTimes, safeTime{l, seconds})
	return seconds, err
}

// cheapestSafe returns an archive's cheapest plan that meets the deadline with the confidence, and the time that it so
// meets. That is infinite if there is none. After a plan that is late, it tries only a clearly faster one.
func (s *search) cheapestSafe(ctx context.Context, a archive) (estimate, float64, error) {
	const clearlyFaster, lowConfidence = 0.993, 1.3
	bar := s.Rules.Deadline
	if s.Rules.Confidence < 0.5 {
		bar *= lowConfidence
	}
	for i, e := range slices.Backward(a) {
		if !replay.Within(e.Time, bar) && i > 0 {
			continue
		}
		safe, err := s.safeTimeOf(ctx, e.layout)
		if err != nil || replay.Within(safe, s.Rules.Deadline) {
			return e, safe, err
		}
		bar = e.Time * clearlyFaster
	}
	return a[0], math.Inf(1), nil
}

func (s *search) pointOf(ctx context.Context, l layout) (*Point, error) {
	if i := slices.IndexFunc(s.points, func(p *Point) bool { return p.layout.equal(l) }); i >= 0 {
		return s.points[i], nil
	}
	point, err := s.point(ctx, l, s.trialOptions())
	if err == nil {
		s.points = append(s.points, point)
	}
	return point, err
}

func byTime(a, b *Point) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Cost, b.Cost)) }

func byCost(a, b *Point) int { return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Time, b.Time)) }
