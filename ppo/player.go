package ppo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/models"
)

// ErrNonFinite is wrapped by the error for a score, a loss or a parameter that is NaN or infinite.
var ErrNonFinite = errors.New("not finite")

func finite[T float32 | float64](v T) bool { return v*0 == 0 }

// maxSteps ends an episode that would never end by itself.
const maxSteps = 1 << 22

// Player plays episodes with a model. It serves one goroutine.
type Player struct {
	shape       envs.Shape
	model       *models.Model
	scorer      *models.Scorer
	encodeEvery int

	// The episode in progress.
	episode envs.Episode
	weight  envs.Weight
	opening envs.Solution // the steps that are yet to be repeated
	rng     *rand.Rand
	record  *trajectory // nil when only the result is wanted
	nodes   int

	shortlist     shortlist
	rows          [actors]gnn.Rows
	logits, probs []float32
	widened       []float32
}

// NewPlayer returns a player that reads the model's parameters in place. encodeEvery is as in [Config], and
// should be what the model was trained with.
func NewPlayer(model *models.Model, encodeEvery int) *Player {
	return &Player{shape: model.Shape, model: model, scorer: model.NewScorer(), encodeEvery: encodeEvery, shortlist: shortlist{width: model.Shape.Candidate}}
}

// Play runs one episode. It samples the actions with rng, or takes the likeliest ones if rng is nil.
func (p *Player) Play(ctx context.Context, instance envs.Instance, weight envs.Weight, rng *rand.Rand) (envs.Solution, error) {
	return p.Continue(ctx, instance, envs.Solution{}, weight, rng)
}

// Continue is Play after repeating the steps of an opening, which is a solution whose order has been cut short. It
// stops repeating at a choice that is not on offer.
func (p *Player) Continue(ctx context.Context, instance envs.Instance, opening envs.Solution, weight envs.Weight, rng *rand.Rand) (envs.Solution, error) {
	episode, err := instance.Start(ctx, weight)
	if err != nil {
		return envs.Solution{}, err
	}
	p.opening = opening
	return p.play(ctx, episode, weight, rng, nil)
}

func (p *Player) play(ctx context.Context, episode envs.Episode, weight envs.Weight, rng *rand.Rand, record *trajectory) (solution envs.Solution, err error) {
	p.episode, p.weight, p.rng, p.record = episode, weight, rng, record
	outcome, age := envs.Outcome{Reencode: true}, 0
	for count := 0; !outcome.Done; count++ {
		if count == maxSteps {
			return solution, fmt.Errorf("the episode passed the limit of %d steps", maxSteps)
		}
		if outcome.Reencode || age == p.encodeEvery {
			age, err = 0, p.encode()
		}
		if err == nil {
			outcome, err = p.step(ctx, &solution)
		}
		if err != nil {
			return solution, fmt.Errorf("step %d: %w", count+1, err)
		}
		age++
	}
	p.judge()
	solution.Finish(episode)
	if !finite(solution.Time) || !finite(solution.Cost) {
		return solution, fmt.Errorf("the environment's result %+v is %w", solution.Objectives, ErrNonFinite)
	}
	return solution, nil
}

func (p *Player) encode() error {
	g := p.episode.Graph()
	if err := g.Check(p.shape); err != nil {
		return err
	}
	g = p.model.AtWeight(g, p.weight, &p.widened)
	p.judge()
	p.scorer.Encode(g)
	p.nodes = g.Nodes
	p.shortlist.reset(g.Nodes)
	if t := p.record; t != nil {
		t.encodings = append(t.encodings, encoding{graph: t.graphs.add(g), steps: span{len(t.steps), len(t.steps)}})
	}
	return nil
}

func (p *Player) step(ctx context.Context, solution *envs.Solution) (outcome envs.Outcome, err error) {
	if err := ctx.Err(); err != nil {
		return outcome, err
	}
	candidates := p.episode.Candidates()
	if err := candidates.Check(p.shape, p.nodes); err != nil {
		return outcome, err
	}
	if candidate, option, found := p.repeat(candidates, solution); found {
		return p.episode.Step(ctx, candidate, option)
	}
	candidate := p.choose(p.scoreCandidates(candidates))
	node := candidates.Nodes[candidate.action]

	options := p.episode.Options(candidate.action)
	if err := options.Check(p.shape); err != nil {
		return outcome, err
	}
	option := p.choose(p.scoreOptions(node, options))
	if !finite(candidate.logProb + option.logProb) {
		return outcome, fmt.Errorf("the policy's scores are %w", ErrNonFinite)
	}
	solution.Choose(node, options.IDs[option.action])

	t, taken := p.record, step{decisions: [actors]decision{candidate, option}, node: node}
	if t != nil {
		taken.row, taken.firstOption = p.shortlist.rows[node], len(t.options)/p.shape.Option
		taken.changes = span{len(t.changes), len(t.changes) + len(p.shortlist.changes)}
		t.changes = append(t.changes, p.shortlist.changes...)
		t.candidates.Append(p.shortlist.fresh, 0)
		t.options, t.states = append(t.options, options.Features...), append(t.states, candidates.State...)
	}
	outcome, err = p.episode.Step(ctx, candidate.action, option.action)
	if t != nil {
		taken.reward = float32(outcome.Reward)
		t.steps = append(t.steps, taken)
		t.encodings[len(t.encodings)-1].steps.end++
	}
	return outcome, err
}

// repeat finds the opening's next step among those on offer, and records it.
func (p *Player) repeat(candidates envs.Candidates, solution *envs.Solution) (candidate, option int, found bool) {
	order := p.opening.Order
	if p.opening.Order = nil; len(order) == 0 {
		return 0, 0, false
	}
	if candidate = slices.Index(candidates.Nodes, order[0]); candidate < 0 {
		return 0, 0, false
	}
	id := p.opening.Choices[order[0]]
	if option = slices.Index(p.episode.Options(candidate).IDs, id); option < 0 {
		return 0, 0, false
	}
	p.opening.Order = order[1:]
	solution.Choose(order[0], id)
	return candidate, option, true
}

func (p *Player) scoreCandidates(c envs.Candidates) []float32 {
	firstRow := 0
	if p.record != nil {
		firstRow = p.record.candidates.Len()
	}
	return p.shortlist.score(p.scorer, c, firstRow)
}

func (p *Player) scoreOptions(node int32, o envs.Options) []float32 {
	rows := &p.rows[optionActor]
	rows.Reset()
	rows.Add(node, len(o.IDs), nil)
	p.logits = kernel.Resize(p.logits, len(o.IDs))
	p.scorer.Score(models.OptionActor, p.logits, gnn.Rows{Owners: rows.Owners, Features: o.Features})
	return p.logits
}

func (p *Player) choose(logits []float32) (d decision) {
	d.choices = len(logits)
	if p.rng == nil {
		for i, v := range logits {
			if !finite(v) {
				d.logProb = float32(math.NaN())
			} else if v > logits[d.action] {
				d.action = i
			}
		}
		return d
	}
	p.probs = kernel.Resize(p.probs, len(logits))
	normaliser := kernel.Softmax(p.probs, logits)
	d.action = drawn(p.probs, p.rng.Float32())
	d.logProb = logits[d.action] - normaliser
	return d
}

// drawn returns the action on which a uniform draw falls. Rounding can leave the probabilities' sum short of the
// draw; the likeliest action then takes the rest.
func drawn(probs []float32, draw float32) (likeliest int) {
	for i, prob := range probs {
		if draw -= prob; draw < 0 {
			return i
		}
	}
	for i, prob := range probs {
		if prob > probs[likeliest] {
			likeliest = i
		}
	}
	return likeliest
}

// judge has the critics value the recorded steps of the latest encoding, all at once.
func (p *Player) judge() {
	t := p.record
	if t == nil || len(t.encodings) == 0 {
		return
	}
	steps := t.encodings[len(t.encodings)-1].steps
	p.rows[candidateActor].Reset()
	p.rows[optionActor].Reset()
	t.addCriticRows(&p.rows[candidateActor], &p.rows[optionActor], p.shape, steps, 0, 0)
	p.logits = kernel.Resize(p.logits, steps.len())
	for actor, rows := range p.rows {
		p.scorer.Score(models.CandidateCritic+models.Head(actor), p.logits, rows)
		for i, value := range p.logits {
			t.steps[steps.start+i].decisions[actor].value = value
		}
	}
}
