package place

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/replay"
)

type (
	// Trial replays a plan many times, with runtimes that are off.
	Trial = replay.Trial
	// Spread is how a plan fares in a [Trial].
	Spread = replay.Spread
)

// Spread runs a trial of a timetable, in which each device starts its tasks in the plan's order. At no seed are its draws
// those by which [Options.Confidence] chooses.
func (p *Plan) Spread(ctx context.Context, t Trial) (*Spread, error) {
	if p.timetable == nil {
		return nil, errors.New("a plan for an engine has its spread in its Point")
	}
	return t.Spread(ctx, p.replayable())
}

// safeTime is [Trial.SafeTime] for a timetable.
func (p *Plan) safeTime(ctx context.Context, t Trial, confidence float64) (float64, error) {
	return t.SafeTime(ctx, p.replayable(), confidence)
}

func (p *Plan) replayable() replay.Replayable {
	newPlayer := func() replay.Player {
		follower := p.timetable.NewFollower()
		return func(factors []float64, _ *rand.Rand) envs.Objectives { return follower.Follow(factors) }
	}
	return replay.Replayable{Tasks: len(p.Tasks), Steps: len(p.Tasks) + len(p.Workflow.Dependencies), NewPlayer: newPlayer}
}
