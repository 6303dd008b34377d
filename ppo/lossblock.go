package ppo

import (
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/models"
)

// lossBlock puts the loss on a tape. It finds each step's logits and values among the four heads' outputs for a
// microbatch, and calls [actorLoss] and [valueLoss] on them. Forward keeps their gradients for Backward.
type lossBlock struct {
	config  *Config
	scale   float32 // the microbatch's weight, over the number of steps in the minibatch
	steps   []loadedStep
	changes []change // of all the steps, with rows as they are numbered in the microbatch
	terms   terms
	// imitation is the present weight of the examples.
	imitation float32

	grads          [models.Heads][]float32
	candidates     logitCache
	dLogits, probs []float32
}

type loadedStep struct {
	*step
	changed int // how many of lossBlock.changes are its own
}

func (l *lossBlock) Forward(out []float32, in ...[]float32) {
	for h := range l.grads {
		l.grads[h] = kernel.Resize(l.grads[h], len(in[h]))
	}
	cache := &l.candidates
	cache.scores, cache.dScores = in[models.CandidateActor], l.grads[models.CandidateActor]
	clear(cache.dScores)
	l.terms = terms{}
	changes, options, dOptions := l.changes, in[models.OptionActor], l.grads[models.OptionActor]
	for i, s := range l.steps {
		candidate, option := &s.decisions[candidateActor], &s.decisions[optionActor]
		cache.advance(changes[:s.changed], candidate.choices)
		m, n := candidate.choices, option.choices
		l.dLogits, l.probs = kernel.Resize(l.dLogits, m), kernel.Resize(l.probs, max(m, n))
		l.addDecision(l.dLogits, cache.logits, candidate, s.imitated)
		kernel.Add(cache.dLogits, l.dLogits)

		changes = changes[s.changed:]
		if n > 1 {
			l.addDecision(dOptions[:n], options[:n], option, s.imitated)
			options, dOptions = options[n:], dOptions[n:]
		} else if !s.imitated { // a lone option has no row, and its ratio is 1
			l.terms.add(terms{decisions: 1, policy: -float64(option.advantage)})
		}

		for _, critic := range [...]models.Head{models.CandidateCritic, models.OptionCritic} {
			loss, dValue := valueLoss(in[critic][i], s.target)
			if s.imitated { // the critics judge the policy, not its examples
				loss, dValue = 0, 0
			}
			l.terms.value += float64(loss)
			l.grads[critic][i] = float32(l.config.ValueCoef) * l.scale * dValue
		}
	}
	cache.advance(nil, 0)
	out[0] = float32(l.terms.loss(l.config)) * l.scale
}

func (l *lossBlock) addDecision(dLogits, logits []float32, d *decision, imitated bool) {
	if probs := l.probs[:d.choices]; imitated {
		l.terms.add(imitationLoss(dLogits, probs, logits, d.action, l.imitation, l.scale))
	} else {
		l.terms.add(actorLoss(dLogits, probs, logits, d, l.config, l.scale))
	}
}

func (l *lossBlock) Backward(dIn [][]float32, dOut, _ []float32, _ ...[]float32) {
	for h, grad := range l.grads {
		(&kernel.Product{M: 1, N: len(grad), K: 1, A: dOut, B: grad}).Into(dIn[h])
	}
}
