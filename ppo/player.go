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

	// Each node's score as a candidate holds until its features or the encoding change.
	knownRow      []int32 // its row in the record, or -1 if it has no score
	knownFeatures []float32
	knownScore    []float32
	fresh         gnn.Rows

	rows          [actors]gnn.Rows
	logits, probs []float32
	widened       []float32
}

// NewPlayer returns a player that reads the model's parameters in place. encodeEvery is as in [Config], and
// should be what the model was trained with.
func NewPlayer(model *models.Model, encodeEvery int) *Player {
	return &Player{shape: model.Shape, model: model, scorer: model.NewScorer(), encodeEvery: encodeEvery}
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
	p.knownRow, p.knownScore = kernel.Resize(p.knownRow, g.Nodes), kernel.Resize(p.knownScore, g.Nodes)
	p.knownFeatures = kernel.Resize(p.knownFeatures, g.Nodes*p.shape.Candidate)
	for node := range p.knownRow {
		p.knownRow[node] = -1
	}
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

	t := p.record
	if t != nil {
		first := len(t.options) / p.shape.Option
		candidate.choices, option.choices = span{len(t.offered), len(t.offered) + len(candidates.Nodes)}, span{first, first + len(options.IDs)}
		for _, offered := range candidates.Nodes {
			t.offered = append(t.offered, p.knownRow[offered])
		}
		t.options, t.states = append(t.options, options.Features...), append(t.states, candidates.State...)
	}
	outcome, err = p.episode.Step(ctx, candidate.action, option.action)
	if t != nil {
		t.steps = append(t.steps, step{decisions: [actors]decision{candidate, option}, node: node, reward: float32(outcome.Reward)})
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

// scoreCandidates runs the network only on the candidates that have changed.
func (p *Player) scoreCandidates(c envs.Candidates) []float32 {
	width, firstRow := p.shape.Candidate, 0
	if p.record != nil {
		firstRow = p.record.candidates.Len()
	}
	p.fresh.Reset()
	for i, node := range c.Nodes {
		features, known := c.Features[i*width:][:width], p.knownFeatures[int(node)*width:][:width]
		if p.knownRow[node] < 0 || !slices.Equal(features, known) {
			copy(known, features)
			p.knownRow[node] = int32(firstRow + p.fresh.Len())
			p.fresh.Add(node, 1, features)
		}
	}
	p.logits = kernel.Resize(p.logits, len(c.Nodes))
	p.scorer.Score(models.CandidateActor, p.logits, p.fresh)
	for i, node := range p.fresh.Owners {
		p.knownScore[node] = p.logits[i]
	}
	if p.record != nil {
		p.record.candidates.Append(p.fresh, 0)
	}
	for i, node := range c.Nodes {
		p.logits[i] = p.knownScore[node]
	}
	return p.logits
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
	// Rounding can leave the probabilities' sum short of the draw; the likeliest action then takes the rest.
	draw := p.rng.Float32()
	for i, prob := range p.probs {
		if draw -= prob; draw < 0 {
			d.action = i
			break
		}
		if prob > p.probs[d.action] {
			d.action = i
		}
	}
	d.logProb = logits[d.action] - normaliser
	return d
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
