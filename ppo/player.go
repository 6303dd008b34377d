package ppo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/models"
)

// ErrNonFinite is wrapped by the error for a score, a loss or a parameter that is NaN or infinite.
var ErrNonFinite = errors.New("not finite")

func finite[T float32 | float64](v T) bool { return v*0 == 0 }

// Player is the [envs.Chooser] that asks a model. It serves one goroutine.
type Player struct {
	shape       envs.Shape
	model       *models.Model
	scorer      *models.Scorer
	encodeEvery int

	// The episode in progress.
	episode envs.Episode
	initial envs.Objectives
	goal    envs.Goal
	rng     *rand.Rand
	record  *trajectory // nil when only the result is wanted
	nodes   int
	offered envs.Candidates
	taken   step
	example *example // if it is set, the player makes its choices
	// leastProbability is that of an option that is recorded without being taken.
	leastProbability float32

	scoreCache    scoreCache
	rows          [actors]gnn.Rows
	logits, probs []float32
	widened       []float32
}

// NewPlayer returns a player that reads the model's parameters in place. encodeEvery is as in [Config], and
// should be what the model was trained with.
func NewPlayer(model *models.Model, encodeEvery int) *Player {
	return &Player{
		shape: model.Shape, model: model, scorer: model.NewScorer(), encodeEvery: encodeEvery,
		scoreCache: scoreCache{width: model.Shape.Candidate, joint: model.Config.Encoder == models.Attention},
	}
}

// View implements [envs.Chooser].
func (p *Player) View() string { return p.shape.View }

// Begin implements [envs.Chooser].
func (p *Player) Begin(episode envs.Episode, game envs.Game) (encodeEvery int, _ error) {
	p.episode, p.goal, p.rng = episode, game.Goal, game.Rand
	if p.record != nil {
		p.initial = episode.Objectives()
	}
	return p.encodeEvery, nil
}

// See implements [envs.Chooser]. It runs the encoder.
func (p *Player) See(g envs.Graph) error {
	if err := g.Check(p.shape); err != nil {
		return err
	}
	g = p.model.AtGoal(g, p.goal, &p.widened)
	p.judge()
	p.scorer.Encode(g)
	p.nodes = g.Nodes
	p.scoreCache.reset(g.Nodes)
	if t := p.record; t != nil {
		t.encodings = append(t.encodings, encoding{graph: t.graphs.add(g), steps: span{len(t.steps), len(t.steps)}})
	}
	return nil
}

// Candidate implements [envs.Chooser].
func (p *Player) Candidate(_ context.Context, candidates envs.Candidates) (int, error) {
	if err := candidates.Check(p.shape, p.nodes); err != nil {
		return 0, err
	}
	chosen := p.choose(p.scoreCandidates(candidates))
	if p.example != nil {
		chosen.action = p.example.candidate(p.episode, candidates.Nodes, len(p.record.steps))
	}
	p.offered, p.taken = candidates, step{decisions: [actors]decision{candidateActor: chosen}, node: candidates.Nodes[chosen.action]}
	return chosen.action, nil
}

// Option implements [envs.Chooser].
func (p *Player) Option(_ context.Context, _ int, options envs.Options) (int, error) {
	if err := options.Check(p.shape); err != nil {
		return 0, err
	}
	taken := &p.taken
	chosen := p.choose(p.scoreOptions(taken.node, options))
	if p.example != nil {
		taken.imitated, chosen.action = true, p.example.option(options.IDs, chosen.action)
	}
	if !finite(taken.decisions[candidateActor].logProb + chosen.logProb) {
		return 0, fmt.Errorf("the policy's scores are %w", ErrNonFinite)
	}
	if t := p.record; t != nil {
		taken.row, taken.firstOption = p.scoreCache.rows[taken.node], len(t.options)/p.shape.Option
		taken.decisions[optionActor] = p.recordOptions(options.Features, chosen)
		taken.changes = span{len(t.changes), len(t.changes) + len(p.scoreCache.changes)}
		t.changes = append(t.changes, p.scoreCache.changes...)
		t.candidates.Append(p.scoreCache.fresh, 0)
		t.states = append(t.states, p.offered.State...)
	}
	return chosen.action, nil
}

// recordOptions follows the drawing of an option. It returns the decision as one among the options that it kept.
func (p *Player) recordOptions(features []float32, d decision) decision {
	t, width := p.record, p.shape.Option
	if p.leastProbability == 0 || p.example != nil {
		t.options = append(t.options, features...)
		return d
	}
	kept, action := p.logits[:0], d.action
	for i, probability := range p.probs {
		if i == action {
			d.action = len(kept)
		}
		if i == action || probability >= p.leastProbability {
			kept, t.options = append(kept, p.logits[i]), append(t.options, features[i*width:][:width]...)
		}
	}
	if len(kept) < d.choices { // so that the first ratio is exactly 1
		d.choices, d.logProb = len(kept), kept[d.action]-kernel.Softmax(p.probs, kept)
	}
	return d
}

// Observe implements [envs.Chooser].
func (p *Player) Observe(outcome envs.Outcome) error {
	if t := p.record; t != nil {
		p.taken.reward = float32(outcome.Reward)
		if !outcome.Done {
			p.taken.fade = float32(outcome.Fade)
		}
		t.steps = append(t.steps, p.taken)
		t.encodings[len(t.encodings)-1].steps.end++
	}
	if !outcome.Done {
		return nil
	}
	p.judge()
	if result := p.episode.Objectives(); !finite(result.Sum()) {
		return fmt.Errorf("the environment's result %+v is %w", result, ErrNonFinite)
	}
	if outcome.Truncated && p.record != nil {
		return p.judgeFinalState(outcome.Reencode)
	}
	return nil
}

func (p *Player) scoreCandidates(c envs.Candidates) []float32 {
	firstRow := 0
	if p.record != nil {
		firstRow = p.record.candidates.Len()
	}
	return p.scoreCache.score(p.scorer, c, firstRow)
}

func (p *Player) scoreOptions(node int32, o envs.Options) []float32 {
	p.logits = kernel.Resize(p.logits, len(o.IDs))
	if len(o.IDs) == 1 { // a lone option is certain, whatever its score
		p.logits[0] = 0
		return p.logits
	}
	rows := &p.rows[optionActor]
	rows.Reset()
	rows.Add(node, len(o.IDs), nil)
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
		draw -= prob
		if draw < 0 {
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

// judgeFinalState has the candidate critic value the state in which an episode was cut short, on the encoding that a
// next step would have had.
func (p *Player) judgeFinalState(reencode bool) error {
	t := p.record
	if reencode || t.encodings[len(t.encodings)-1].steps.len() == p.encodeEvery {
		g := p.episode.Graph()
		if err := g.Check(p.shape); err != nil {
			return err
		}
		p.scorer.Encode(p.model.AtGoal(g, p.goal, &p.widened))
	}
	reached := p.episode.Candidates()
	if err := reached.CheckState(p.shape); err != nil {
		return err
	}
	var value [1]float32
	p.scorer.Score(models.CandidateCritic, value[:], gnn.Rows{Owners: []int32{0}, Features: reached.State})
	t.finalValue = value[0]
	return nil
}
