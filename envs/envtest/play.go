package envtest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

const (
	maxSteps = 100_000
	// maxFeature is far above the order of one, and far below what unscaled seconds or bytes tend to be.
	maxFeature = 100
)

// transcript is all that an episode showed.
type transcript struct {
	features []float32
	indices  []int32
	reward   float64
	shaped   bool // some step before the last was rewarded
	result   envs.Solution
}

// player makes random choices. A curious one also makes every call that the contract allows but does not require.
type player struct {
	transcript
	shape   envs.Shape
	episode envs.Episode
	rng     *rand.Rand
	curious bool
	nodes   int
}

func play(ctx context.Context, shape envs.Shape, instance envs.Instance, seed uint64, curious bool) (transcript, error) {
	episode, err := instance.Start(ctx, weight)
	if err != nil {
		return transcript{}, err
	}
	p := player{shape: shape, episode: episode, rng: rand.New(rand.NewPCG(2, seed)), curious: curious}
	outcome := envs.Outcome{Reencode: true}
	for step := 1; !outcome.Done; step++ {
		if step > maxSteps {
			return transcript{}, fmt.Errorf("the episode has not ended after %d steps", maxSteps)
		}
		if err = p.encode(outcome.Reencode); err == nil {
			outcome, err = p.step(ctx)
		}
		if err != nil {
			return transcript{}, fmt.Errorf("step %d: %w", step, err)
		}
	}
	p.result.Finish(episode)
	if sum := p.reward + p.result.Time + p.result.Cost; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return transcript{}, fmt.Errorf("the result %+v and the rewards' sum %g must be finite", p.result.Objectives, p.reward)
	}
	return p.transcript, nil
}

func (p *player) encode(asked bool) error {
	if !asked && !p.curious {
		return nil
	}
	g := p.episode.Graph()
	if asked {
		p.nodes, p.features = g.Nodes, append(p.features, g.Features...)
		for _, e := range g.Edges {
			p.indices = append(p.indices, e.From, e.To)
		}
	} else if g.Nodes != p.nodes {
		return fmt.Errorf("the graph went from %d to %d nodes without Reencode", p.nodes, g.Nodes)
	}
	return errors.Join(g.Check(p.shape), checkFeatures("node", g.Features))
}

func (p *player) step(ctx context.Context) (envs.Outcome, error) {
	c := p.episode.Candidates()
	err := errors.Join(c.Check(p.shape, p.nodes), checkDistinct("candidate nodes", c.Nodes), checkFeatures("candidate", c.Features), checkFeatures("state", c.State))
	if err != nil {
		return envs.Outcome{}, err
	}
	if p.curious {
		for candidate := range c.Nodes {
			if _, err := p.options(candidate); err != nil {
				return envs.Outcome{}, err
			}
		}
	}
	candidate := p.rng.IntN(len(c.Nodes))
	o, err := p.options(candidate)
	if err != nil {
		return envs.Outcome{}, err
	}
	for _, features := range [][]float32{c.Features, c.State, o.Features} {
		p.features = append(p.features, features...)
	}
	p.indices = append(append(p.indices, c.Nodes...), o.IDs...)
	option := p.rng.IntN(len(o.IDs))
	p.result.Choose(c.Nodes[candidate], o.IDs[option])
	outcome, err := p.episode.Step(ctx, candidate, option)
	p.reward, p.shaped = p.reward+outcome.Reward, p.shaped || (outcome.Reward != 0 && !outcome.Done)
	return outcome, err
}

func (p *player) options(candidate int) (envs.Options, error) {
	o := p.episode.Options(candidate)
	return o, errors.Join(o.Check(p.shape), checkDistinct("option IDs", o.IDs), checkFeatures("option", o.Features))
}

func checkDistinct(what string, indices []int32) error {
	if sorted := slices.Sorted(slices.Values(indices)); len(slices.Compact(sorted)) < len(indices) || (len(sorted) > 0 && sorted[0] < 0) {
		return fmt.Errorf("the %s %v must be distinct and not negative", what, indices)
	}
	return nil
}

func checkFeatures(what string, features []float32) error {
	if i := slices.IndexFunc(features, func(v float32) bool { return !(v >= -maxFeature && v <= maxFeature) }); i >= 0 {
		return fmt.Errorf("%s feature %d is %g; features must be finite and of the order of one", what, i, features[i])
	}
	return nil
}
