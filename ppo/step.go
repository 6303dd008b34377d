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
	rate := float32(c.rate(o.Updates) / (1 - math.Pow(c.Beta1, float64(o.Steps))))
	unbias := float32(1 / (1 - math.Pow(c.Beta2, float64(o.Steps))))
	var check float32 // stays zero while every value is finite
	for i, g := range grad {
		g *= clip
		mean, variance := beta1*o.Mean[i]+(1-beta1)*g, beta2*o.Variance[i]+(1-beta2)*g*g
		o.Mean[i], o.Variance[i] = mean, variance
		params[i] -= rate * mean / (float32(math.Sqrt(float64(variance*unbias))) + epsilon)
		check += 0 * (params[i] + variance)
	}
	if check != 0 {
		return fmt.Errorf("a parameter is %w", ErrNonFinite)
	}
	return nil
}
