package kernel

import "math"

// expFloor bounds the exponent from below, so that no probability or gradient becomes a slow subnormal number.
const expFloor = -30

// Softmax writes the probabilities of a non-empty list of logits to p, and returns the log of the normaliser:
// log p[i] is logits[i] minus the result. The result is NaN or infinite if any logit is NaN or +Inf.
func Softmax(p, logits []float32) float32 {
	p = p[:len(logits)]
	top := logits[0]
	for _, v := range logits {
		top = max(top, v)
	}
	for i, v := range logits {
		p[i] = v - top
	}
	if vectorized {
		exp(&p[0], len(p))
	} else {
		expPortable(p)
	}
	var sum float32
	for _, v := range p {
		sum += v
	}
	inverse := 1 / sum
	for i := range p {
		p[i] *= inverse
	}
	return top + float32(math.Log(float64(sum)))
}

func expPortable(x []float32) {
	for i, v := range x {
		x[i] = float32(math.Exp(float64(max(v, expFloor))))
	}
}
