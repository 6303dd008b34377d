package ppo

import (
	"math"

	"github.com/ppotrain/ppotrain/internal/kernel"
)

// terms are the parts of the loss and its diagnostics, summed over decisions.
type terms struct{ decisions, policy, value, entropy, kl, clipped, imitation float64 }

// loss is what PPO minimises, once it is divided by the number of steps. Each step has two decisions.
//
//	L = Σ policy + ValueCoef·Σ value − EntropyCoef·Σ entropy + Σ imitation
func (t *terms) loss(c *Config) float64 {
	return t.policy + c.ValueCoef*t.value - c.EntropyCoef*t.entropy + t.imitation
}

// policyLoss is the clipped surrogate, for the ratio r = π(action)/π_old(action) and the advantage A:
//
//	policy = −min(r·A, clip(r, 1−ε, 1+ε)·A)
//
// Its derivative by log π(action) is −r·A where the first term is the lesser, and zero where the clip holds.
func policyLoss(ratio, advantage, epsilon float64) (loss, dLogProb float64) {
	unclipped := ratio * advantage
	clipped := min(max(ratio, 1-epsilon), 1+epsilon) * advantage
	if unclipped <= clipped {
		return -unclipped, -unclipped
	}
	return -clipped, 0
}

// valueLoss is a critic's Huber loss, with its derivative by the value. For the miss m = value − target:
//
//	value = m²/2 if |m| ≤ 1, and |m| − 1/2 otherwise
func valueLoss(value, target float32) (loss, dValue float32) {
	miss := value - target
	slope := min(max(miss, -1), 1)
	return slope * (miss - slope/2), slope
}

// actorLoss returns the terms of one decision, given the logits that its actor now has for the choices:
//
//	π       = softmax(logits)
//	entropy = −Σ π·log π
//	kl      = r − 1 − log r, which estimates KL(π_old ‖ π)
//
// It sets probs to π, and dLogits to the gradient of scale·(policy − EntropyCoef·entropy).
func actorLoss(dLogits, probs, logits []float32, d *decision, c *Config, scale float32) terms {
	normaliser := kernel.Softmax(probs, logits)
	entropy := kernel.Entropy(probs, logits, normaliser)
	logRatio := float64(logits[d.action] - normaliser - d.logProb)
	ratio := math.Exp(logRatio)
	policy, dLogProb := policyLoss(ratio, float64(d.advantage), c.Clip)

	bonus := float32(c.EntropyCoef) * scale
	kernel.SoftmaxBackward(dLogits, probs, logits, d.action, normaliser, entropy, bonus, float32(dLogProb)*scale)

	t := terms{decisions: 1, policy: policy, entropy: float64(entropy), kl: ratio - 1 - logRatio}
	if ratio < 1-c.Clip || ratio > 1+c.Clip {
		t.clipped = 1
	}
	return t
}

// imitationLoss is the only term of an example's decision. It sets probs and dLogits as [actorLoss] does.
//
//	imitation = −weight·log π(action)
func imitationLoss(dLogits, probs, logits []float32, action int, weight, scale float32) terms {
	normaliser := kernel.Softmax(probs, logits)
	kernel.SoftmaxBackward(dLogits, probs, logits, action, normaliser, 0, 0, -weight*scale)
	return terms{imitation: float64(weight * (normaliser - logits[action]))}
}

func (t *terms) add(other terms) {
	t.decisions += other.decisions
	t.policy += other.policy
	t.value += other.value
	t.entropy += other.entropy
	t.kl += other.kl
	t.clipped += other.clipped
	t.imitation += other.imitation
}

func (t *terms) times(factor float64) terms {
	return terms{
		decisions: factor * t.decisions, policy: factor * t.policy, value: factor * t.value, entropy: factor * t.entropy,
		kl: factor * t.kl, clipped: factor * t.clipped, imitation: factor * t.imitation,
	}
}
