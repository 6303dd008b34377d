package kernel

import "math"

// expFloor bounds the exponent from below, so that no probability or gradient becomes a slow subnormal number.
const expFloor = -30

// Softmax writes the probabilities of a non-empty list of logits to p, and returns the log of the normaliser:
// log p[i] is logits[i] minus the result. The result is NaN or infinite if any logit is NaN or +Inf.
func Softmax(p, logits []float32) float32 {
	p = p[:len(logits)]
	if len(p) == 1 {
		p[0] = 1
		return logits[0]
	}
	if vectorColumns(len(p)) > 0 {
		top, sum := softmax(&p[0], &logits[0], len(p))
		return top + logOfSum(sum)
	}
	top := logits[0]
	for _, v := range logits {
		top = max(top, v)
	}
	for i, v := range logits {
		p[i] = v - top
	}
	Exp(p)
	var sum float32
	for _, v := range p {
		sum += v
	}
	inverse := 1 / sum
	for i := range p {
		p[i] *= inverse
	}
	return top + logOfSum(sum)
}

// logOfSum is the logarithm of a number that is at least 1, or NaN. It has float32's precision, in half of the time of
// [math.Log]. For x = m·2ᵏ with m near 1, and s = (m−1)/(m+1):
//
//	log x = k·log 2 + 2·(s + s³/3 + s⁵/5 + …)
func logOfSum(x float32) float32 {
	const fractionBits, halfRootOfTwo = 23, 0x3f3504f3
	if !(x <= math.MaxFloat32) {
		return x
	}
	k := (math.Float32bits(x) - halfRootOfTwo) >> fractionBits
	m := float64(math.Float32frombits(math.Float32bits(x) - k<<fractionBits))
	s := (m - 1) / (m + 1)
	z := s * s
	return float32(float64(k)*math.Ln2 + s*(2+z*(2.0/3)+z*z*(2.0/5+z*(2.0/7)+z*z*(2.0/9+z*(2.0/11)))))
}

// Exp replaces each value, which must not be positive, by its exponential. That is never less than exp(expFloor).
func Exp(x []float32) {
	if len(x) > 0 && vectorized() {
		exp(&x[0], len(x))
		return
	}
	expPortable(x)
}

func expPortable(x []float32) {
	for i, v := range x {
		x[i] = float32(math.Exp(float64(max(v, expFloor))))
	}
}

// Entropy returns that of the probabilities and the normaliser that [Softmax] gave for some logits.
func Entropy(p, logits []float32, normaliser float32) (entropy float32) {
	for j, v := range logits[:len(p)] {
		entropy -= p[j] * (v - normaliser)
	}
	return entropy
}

// SoftmaxBackward sets d to the logits' gradient of dLogProb·log p[action] − bonus·entropy.
func SoftmaxBackward(d, p, logits []float32, action int, normaliser, entropy, bonus, dLogProb float32) {
	d, logits = d[:len(p)], logits[:len(p)]
	if vectorColumns(len(p)) > 0 {
		softmaxBackward(&d[0], &p[0], &logits[0], len(p), normaliser, entropy, bonus, dLogProb)
	} else {
		for j, v := range logits {
			d[j] = p[j] * (bonus*(v-normaliser+entropy) - dLogProb)
		}
	}
	d[action] += dLogProb
}
