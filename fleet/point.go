package fleet

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/replay"
)

// Point is a plan, and how it fares.
type Point struct {
	Spec *Spec
	// Run is typical of the replays, and its totals are the plan's time and bill. It is the run at the recorded runtimes
	// if that is within 4% of their medians and within their 95th percentiles, and else the replay nearest to the medians.
	*Run
	// Recorded is the totals at the recorded runtimes, with no interruption.
	Recorded envs.Objectives
	Spread   *replay.Spread
	// Late says that it does not meet the deadline with the confidence, and OverBudget that its bill passes the budget.
	Late, OverBudget bool

	layout layout
}

// Meets reports whether the point is within the limits.
func (p *Point) Meets() bool { return !p.Late && !p.OverBudget }

// On gives a workflow's tasks the plan's requests, checks that each fits a machine that it is routed to, and replays
// the engine's run. The workflow may have other runtimes, or more tasks, than the plan was made for. The trial takes its
// noise and its deadline from the rules.
func (p *Spec) On(ctx context.Context, w *gen.Workflow, rules Rules, t replay.Trial) (*Point, error) {
	problem, err := prepare(w, rules, p)
	if err != nil {
		return nil, err
	}
	l, err := problem.layoutOf(p)
	if err != nil {
		return nil, err
	}
	return problem.point(ctx, l, t)
}

var errEndless = errors.New("the machines are interrupted so often that a run does not end; see --interruptions")

func (p *Problem) point(ctx context.Context, l layout, t replay.Trial) (*Point, error) {
	const near = 0.04
	player := p.newPlayer()
	if err := player.use(l); err != nil {
		return nil, err
	}
	totals := player.play(nil, nil)
	point := &Point{Spec: p.specOf(l), Recorded: totals, layout: l}
	var retries atomic.Int64
	replayable := p.replayable(l, player.steps, &retries)
	t = p.trial(t, replayable)
	spread, err := t.Spread(ctx, replayable)
	if err != nil {
		return nil, err
	}
	if math.IsInf(spread.Time.Max, 1) {
		return nil, errEndless
	}
	spread.Retries = float64(retries.Load()) / float64(spread.Replays)
	point.Spread = spread
	if spread.OffMedians(totals) > near || totals.Time > spread.Time.P95 || totals.Cost > spread.Cost.P95 {
		totals = t.Typical(replayable, spread, player.play)
	}
	point.Run = player.run(totals)
	point.Late = spread.OnTime != nil && (*spread.OnTime < p.Rules.Confidence || !replay.Within(totals.Time, t.Deadline))
	point.OverBudget = p.Rules.Budget > 0 && !replay.Within(totals.Cost, p.Rules.Budget)
	return point, nil
}

// trial fills in the rules' part of a trial.
func (p *Problem) trial(t replay.Trial, s replay.Replayable) replay.Trial {
	const fewest, most, steps = 200, 2000, 20_000_000
	t.Noise = p.Rules.Noise
	t.Deadline = p.Rules.Deadline
	if p.Rules.Certain() {
		t.Replays = cmp.Or(t.Replays, 1)
	}
	t.Replays = cmp.Or(t.Replays, min(max(steps/s.Steps, fewest), most))
	return t
}

// replayable takes a layout that has been played in some steps. Its players add their retries to a count.
func (p *Problem) replayable(l layout, steps int, retries *atomic.Int64) replay.Replayable {
	newPlayer := func() replay.Player {
		another := p.newPlayer()
		_ = another.use(l) // it has worked before
		return func(factors []float64, chance *rand.Rand) envs.Objectives {
			totals := another.play(factors, chance)
			retries.Add(int64(another.outcome.Retries))
			return totals
		}
	}
	return replay.Replayable{Tasks: len(p.Workflow.Tasks), Steps: steps, OnEngine: true, NewPlayer: newPlayer}
}

// safeTime is [replay.Trial.SafeTime] for a layout. It gives up past a deadline, unless that is zero.
func (p *Problem) safeTime(ctx context.Context, l layout, t replay.Trial, deadline float64) (float64, error) {
	player := p.newPlayer()
	if err := player.use(l); err != nil {
		return 0, err
	}
	recorded := player.play(nil, nil)
	if p.Rules.Certain() {
		return recorded.Time, nil
	}
	replayable := p.replayable(l, player.steps, new(atomic.Int64))
	t = p.trial(t, replayable)
	t.Deadline = deadline
	return t.SafeTime(ctx, replayable, p.Rules.Confidence)
}
