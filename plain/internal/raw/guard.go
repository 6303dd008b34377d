package raw

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/internal/fault"
)

const (
	// maxCandidateID bounds the nodes of a graph, since each number up to the greatest takes memory and time.
	maxCandidateID = 99_999
	maxWidth       = 100
	// unknown stands for a width that has not been seen yet, and unread for one that does not matter.
	unknown, unread = -1, -2
)

// guarded is an episode whose every answer is checked.
type guarded struct {
	Episode
	source                      *Source
	candidateWidth, optionWidth int
	steps                       int
}

func guard(ctx context.Context, source *Source, instance Instance, needs Needs, candidateWidth, optionWidth int) (*guarded, error) {
	episode, err := instance.Start(ctx, needs)
	if err != nil {
		return nil, err
	}
	g := &guarded{Episode: episode, source: source, candidateWidth: candidateWidth, optionWidth: optionWidth}
	if g.done() {
		return nil, fault.Inputf("candidates() is empty at the start; an episode needs at least one step")
	}
	return g, g.checkState()
}

func (g *guarded) done() bool { return len(g.State().Candidates.IDs) == 0 }

func (g *guarded) Step(ctx context.Context, candidate, option int) error {
	node := g.State().Candidates.IDs[candidate]
	if err := g.Episode.Step(ctx, candidate, option); err != nil {
		return err
	}
	g.steps++
	if g.steps >= g.source.MaxSteps && !g.done() {
		return fault.Inputf("the episode has not ended after %d steps, of which the last took candidate %d; "+
			"candidates() must become empty whatever is chosen, and a longer episode needs a higher max_steps", g.steps, node)
	}
	return g.checkState()
}

func (g *guarded) checkState() error {
	state := g.State()
	if g.candidateWidth != unread || g.done() {
		if err := g.source.checkTotals("totals()", state.Totals); err != nil {
			return err
		}
	}
	if g.source.HasRewards && g.candidateWidth != unread && g.steps > 0 {
		if err := g.source.checkTotals("rewards()", state.Rewards); err != nil {
			return err
		}
	}
	if err := checkOffers(&state.Candidates, "candidate", maxCandidateID, &g.candidateWidth); err != nil {
		return fault.Inputf("candidates() %w", err)
	}
	return nil
}

func (g *guarded) Options(ctx context.Context, candidate int) (*Offers, error) {
	options, err := g.Episode.Options(ctx, candidate)
	if err != nil {
		return nil, err
	}
	node := g.State().Candidates.IDs[candidate]
	if len(options.IDs) == 0 {
		return nil, fault.Inputf("options(%d) is empty; leave such a candidate out of candidates(), or give it a last resort", node)
	}
	if err := checkOffers(options, "option", math.MaxInt32, &g.optionWidth); err != nil {
		return nil, fault.Inputf("options(%d) %w", node, err)
	}
	return options, nil
}

func (s *Source) checkTotals(method string, totals []float64) error {
	if len(totals) != len(s.Objectives) {
		return fault.Inputf("%s gives %d numbers, but the objectives are %d: %v", method, len(totals), len(s.Objectives), s.Objectives)
	}
	for i, total := range totals {
		if !finite(total) {
			return fault.Inputf("%s gives %v for %s; it must be finite, so give a bad choice a finite penalty", method, total, s.Objectives[i])
		}
	}
	return nil
}

// finite is false for the infinities and NaN, none of which gives 0 when multiplied by it.
func finite[T float32 | float64](v T) bool { return v*0 == 0 }

// checkOffers sets the width if that is unknown.
func checkOffers(o *Offers, kind string, greatest int32, width *int) error {
	for _, id := range o.IDs {
		if id < 0 || id > greatest {
			return fmt.Errorf("gives the %s %d; it must be from 0 to %d", kind, id, greatest)
		}
	}
	if len(o.IDs) == 0 || *width == unread {
		return nil
	}
	if *width == unknown {
		*width = o.width()
	}
	switch {
	case o.width() != *width:
		return fmt.Errorf("gives %d features for each %s, where there were %d; their number must never change", o.width(), kind, *width)
	case *width > maxWidth:
		return fmt.Errorf("gives %d features for each %s; the limit is %d", *width, kind, maxWidth)
	}
	at := slices.IndexFunc(o.Features, func(v float32) bool { return !finite(v) })
	if at >= 0 {
		return fmt.Errorf("gives %v as feature %d of %s %d, counting features from 0; it must be finite, and below 3e38",
			o.Features[at], at%*width, kind, o.IDs[at / *width])
	}
	return nil
}
