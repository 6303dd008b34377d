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
	// The most that a step offered.
	candidates, options int
}

// player is the chooser that makes random choices, and checks all that it is shown. A curious one also makes every
// call that the contract allows but does not require.
type player struct {
	transcript
	shape   envs.Shape
	episode envs.Episode
	rng     *rand.Rand
	curious bool
	asked   bool // the environment wants its graph to be seen
	nodes   int
	steps   int
}

func play(ctx context.Context, shape envs.Shape, instance envs.Instance, seed uint64, curious bool) (_ transcript, err error) {
	p := &player{shape: shape, rng: rand.New(rand.NewPCG(2, seed)), curious: curious, asked: true}
	p.result, err = envs.Play(ctx, p, envs.Game{Instance: instance, Goal: goalFor(instance)})
	if err != nil {
		return transcript{}, err
	}
	if sum := p.reward + p.result.Sum(); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return transcript{}, fmt.Errorf("the result %+v and the rewards' sum %g must be finite", p.result.Objectives, p.reward)
	}
	return p.transcript, nil
}

func (*player) View() string { return "" }

func (p *player) Begin(episode envs.Episode, _ envs.Game) (encodeEvery int, _ error) {
	p.episode = episode
	if p.curious {
		encodeEvery = 1
	}
	return encodeEvery, nil
}

func (p *player) See(g envs.Graph) error {
	if p.asked {
		p.nodes = g.Nodes
		p.features = append(p.features, g.Features...)
		for _, e := range g.Edges {
			p.indices = append(p.indices, e.From, e.To)
		}
	} else if g.Nodes != p.nodes {
		return fmt.Errorf("the graph went from %d to %d nodes without Reencode", p.nodes, g.Nodes)
	}
	return errors.Join(g.Check(p.shape), checkFeatures("node", g.Features))
}

func (p *player) Candidate(_ context.Context, c envs.Candidates) (int, error) {
	err := errors.Join(c.Check(p.shape, p.nodes), checkDistinct("candidate nodes", c.Nodes),
		checkFeatures("candidate", c.Features), checkFeatures("state", c.State))
	for candidate := 0; err == nil && p.curious && candidate < len(c.Nodes); candidate++ {
		err = p.check(p.episode.Options(candidate))
	}
	if err != nil {
		return 0, err
	}
	p.features = append(append(p.features, c.Features...), c.State...)
	p.indices = append(p.indices, c.Nodes...)
	p.candidates = max(p.candidates, len(c.Nodes))
	return p.rng.IntN(len(c.Nodes)), nil
}

func (p *player) Option(_ context.Context, _ int, o envs.Options) (int, error) {
	if err := p.check(o); err != nil {
		return 0, err
	}
	p.features = append(p.features, o.Features...)
	p.indices = append(p.indices, o.IDs...)
	p.options = max(p.options, len(o.IDs))
	return p.rng.IntN(len(o.IDs)), nil
}

func (p *player) Observe(outcome envs.Outcome) error {
	p.reward += outcome.Reward
	p.shaped = p.shaped || (outcome.Reward != 0 && !outcome.Done)
	p.asked = outcome.Reencode
	p.steps++
	if p.steps == maxSteps && !outcome.Done {
		return fmt.Errorf("the episode has not ended after %d steps", maxSteps)
	}
	if !outcome.Truncated {
		return nil
	}
	err := p.See(p.episode.Graph())
	reached := p.episode.Candidates()
	p.features = append(p.features, reached.State...)
	err = errors.Join(err, reached.CheckState(p.shape), checkFeatures("state", reached.State))
	if err != nil {
		return fmt.Errorf("where the episode was truncated: %w", err)
	}
	return nil
}

func (p *player) check(o envs.Options) error {
	return errors.Join(o.Check(p.shape), checkDistinct("option IDs", o.IDs), checkFeatures("option", o.Features))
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
