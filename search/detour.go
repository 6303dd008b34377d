package search

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// detour is the chooser that follows a path until it has a choice of options, and takes another there. The path's nodes
// then no longer mean what they did, so it goes on greedily.
type detour struct {
	rest    []envs.Step // what is left of the path
	episode envs.Episode
	rng     *rand.Rand
	turned  bool
	wanted  int32 // the ID of the path's option for the chosen candidate, or -1
}

func (*detour) View() string { return "" }

func (d *detour) Begin(episode envs.Episode, game envs.Game) (int, error) {
	d.episode = episode
	d.rng = game.Rand
	return 0, nil
}

func (*detour) See(envs.Graph) error { return nil }

func (*detour) Observe(envs.Outcome) error { return nil }

func (d *detour) Candidate(_ context.Context, candidates envs.Candidates) (candidate int, _ error) {
	d.wanted = -1
	if len(d.rest) == 0 {
		return 0, nil
	}
	step := d.rest[0]
	d.rest = d.rest[1:]
	candidate = slices.Index(candidates.Nodes, step.Node)
	if candidate >= 0 {
		d.wanted = step.Option
	}
	return max(candidate, 0), nil
}

func (d *detour) Option(_ context.Context, candidate int, options envs.Options) (int, error) {
	count := len(options.IDs)
	wanted := slices.Index(options.IDs, d.wanted)
	switch {
	case !d.turned && count > 1:
		d.turned = true
		d.rest = nil
		if wanted < 0 {
			return d.rng.IntN(count), nil
		}
		return otherThan(wanted, count, d.rng), nil
	case wanted >= 0:
		return wanted, nil
	}
	return greedyOrRandom(envs.Turn{Episode: d.episode, Candidate: candidate, Options: options}, d.rng)
}
