package ppo

import (
	"math"

	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/models"
)

// terms are the parts of the loss and its diagnostics, summed over decisions.
type terms struct{ decisions, policy, value, entropy, kl, clipped float64 }

func (t *terms) add(other terms) {
	t.decisions += other.decisions
	t.policy += other.policy
	t.value += other.value
	t.entropy += other.entropy
	t.kl += other.kl
	t.clipped += other.clipped
}

func (t *terms) total(c *Config) float64 {
	return t.policy + c.ValueCoef*t.value - c.EntropyCoef*t.entropy
}

// loss is the PPO loss of one chunk of a minibatch, as a fused op on the four heads' outputs. Forward finds the
// gradient along with the value, since they share most of their work.
type loss struct {
	config  *Config
	share   float32 // one over the number of steps in the minibatch
	steps   []loadedStep
	changes []change // of all the steps, with rows as they are numbered in the chunk
	terms   terms

	grads          [models.Heads][]float32
	candidates     tally
	dLogits, probs []float32
}

type loadedStep struct {
	*step
	changed int // how many of loss.changes are its own
}

func (l *loss) Forward(out []float32, in ...[]float32) {
	for h := range l.grads {
		l.grads[h] = kernel.Resize(l.grads[h], len(in[h]))
	}
	list := &l.candidates
	list.scores, list.dScores = in[models.CandidateActor], l.grads[models.CandidateActor]
	clear(list.dScores)
	l.terms = terms{}
	changes, options, dOptions := l.changes, in[models.OptionActor], l.grads[models.OptionActor]
	for i, s := range l.steps {
		candidate, option := &s.decisions[candidateActor], &s.decisions[optionActor]
		list.advance(changes[:s.changed], candidate.choices)
		l.dLogits = kernel.Resize(l.dLogits, candidate.choices)
		l.actor(l.dLogits, list.logits, candidate)
		kernel.Add(list.sums, l.dLogits)

		n := option.choices
		l.actor(dOptions[:n], options[:n], option)
		changes, options, dOptions = changes[s.changed:], options[n:], dOptions[n:]
		for _, critic := range [...]models.Head{models.CandidateCritic, models.OptionCritic} {
			l.grads[critic][i] = l.critic(in[critic][i], s.target)
		}
	}
	list.advance(nil, 0)
	out[0] = float32(l.terms.total(l.config)) * l.share
}

// actor adds one decision's clipped surrogate and entropy to the terms, and writes their gradient.
func (l *loss) actor(dLogits, logits []float32, d *decision) {
	l.probs = kernel.Resize(l.probs, len(logits))
	probs := l.probs[:len(logits)]
	normaliser := kernel.Softmax(probs, logits)
	entropy := kernel.Entropy(probs, logits, normaliser)
	logRatio := float64(logits[d.action] - normaliser - d.logProb)
	ratio, advantage := math.Exp(logRatio), float64(d.advantage)
	bounded := min(max(ratio, 1-l.config.Clip), 1+l.config.Clip)
	surrogate, dLogProb := bounded*advantage, float32(0)
	if ratio*advantage <= surrogate {
		surrogate, dLogProb = ratio*advantage, float32(-ratio*advantage)*l.share
	}

	l.terms.decisions++
	l.terms.policy -= surrogate
	l.terms.entropy += float64(entropy)
	l.terms.kl += ratio - 1 - logRatio
	if bounded != ratio {
		l.terms.clipped++
	}

	kernel.SoftmaxBackward(dLogits, probs, logits, d.action, normaliser, entropy, float32(l.config.EntropyCoef)*l.share, dLogProb)
}

// critic adds one value's Huber loss to the terms, and returns its gradient.
func (l *loss) critic(value, target float32) float32 {
	miss := value - target
	slope := min(max(miss, -1), 1)
	l.terms.value += float64(slope * (miss - slope/2))
	return float32(l.config.ValueCoef) * l.share * slope
}

func (l *loss) Backward(dIn [][]float32, dOut, _ []float32, _ ...[]float32) {
	for h, grad := range l.grads {
		(&kernel.Product{M: 1, N: len(grad), K: 1, A: dOut, B: grad}).Into(dIn[h])
	}
}
