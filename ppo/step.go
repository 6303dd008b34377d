package ppo

import (
	"fmt"
	"math"
)

// Optimizer is the state of Adam. With the parameters, it is all that a trainer needs to carry on.
type Optimizer struct {
	Updates int // finished PPO updates
	Steps   int // finished Adam steps
	// The moving averages of the gradient and of its square, laid out as the parameters are.
	Mean, Variance []float32
}

// step clips the gradient g, and takes Adam's step number n:
//
//	g        ← g·min(1, MaxGradNorm/‖g‖)
//	mean     ← β₁·mean + (1−β₁)·g
//	variance ← β₂·variance + (1−β₂)·g²
//	params   ← params − rate·(mean/(1−β₁ⁿ)) / (√(variance/(1−β₂ⁿ)) + Epsilon)
func (o *Optimizer) step(params, grad []float32, c *Config) error {
	var squares float64
	for _, g := range grad {
		squares += float64(g) * float64(g)
	}
	if !finite(squares) {
		return fmt.Errorf("the gradient is %w", ErrNonFinite)
	}
	clip := float32(1)
	if norm := math.Sqrt(squares); c.MaxGradNorm > 0 && norm > c.MaxGradNorm {
		clip = float32(c.MaxGradNorm / norm)
	}

	o.Steps++
	beta1, beta2, epsilon := float32(c.Beta1), float32(c.Beta2), float32(c.Epsilon)
	rate := c.rate(o.Updates) / (1 - math.Pow(c.Beta1, float64(o.Steps))) // it decays past the range of float32
	unbias := float32(1 / (1 - math.Pow(c.Beta2, float64(o.Steps))))
	var check float32 // stays zero while every value is finite
	means, variances := o.Mean[:len(grad)], o.Variance[:len(grad)]
	for i, g := range grad {
		g = flush(g*clip, leastGradient)
		mean := flush(beta1*means[i]+(1-beta1)*g, leastMean)
		variance := flush(beta2*variances[i]+(1-beta2)*g*g, leastMean*leastMean)
		means[i], variances[i] = mean, variance
		direction := mean / (float32(math.Sqrt(float64(variance*unbias))) + epsilon)
		params[i] = float32(float64(params[i]) - rate*float64(direction))
		check += 0 * (params[i] + variance)
	}
	if check != 0 {
		return fmt.Errorf("a parameter is %w", ErrNonFinite)
	}
	return nil
}

// The moments of a parameter that gets no gradient would decay to subnormal numbers and stay there. Those are about a
// hundred times as slow on Intel processors, so what is smaller than these bounds counts as zero.
const leastGradient, leastMean = 1e-15, 1e-18

// flush returns zero for a value of less magnitude than least. It compares the bits, which takes no branch.
func flush(v, least float32) float32 {
	const sign = 1 << 31
	bits := math.Float32bits(v)
	if bits&^sign < math.Float32bits(least) {
		bits = 0
	}
	return math.Float32frombits(bits)
}
