package gnn

import (
	"math"

	"github.com/ppotrain/ppotrain/internal/kernel"
)

// A set of n rows, of which the first seen are attended to, has a matrix of shares [n, seen] with a zero diagonal. A
// block's matrices lie end to end.

func (a *Attention) sharpness() float32 { return float32(1 / math.Sqrt(float64(a.Width))) }

// attend sets share and rivals.
func (a *Attention) attend(b *setBlock) {
	w, sharpness, pairs := a.Width, a.sharpness(), 0
	for _, size := range b.sizes {
		pairs += int(size * min(size, MaxRivals))
	}
	b.share = kernel.Resize(b.share, pairs)
	first, share := 0, b.share
	for _, size := range b.sizes {
		n, seen := int(size), min(int(size), MaxRivals)
		dots, stride := a.dots.of(b.query[first*w:][:n*w], b.own[first*w:][:seen*w], w)
		for i := range n {
			belowTop(share[i*seen:][:seen], dots[i*stride:], i, sharpness)
		}
		first, share = first+n, share[n*seen:]
	}
	kernel.Exp(b.share)
	first, share = 0, b.share
	for _, size := range b.sizes {
		n, seen := int(size), min(int(size), MaxRivals)
		for i := range n {
			normalise(share[i*seen:][:seen], i)
		}
		(&kernel.Product{M: n, N: w, K: seen, A: share, B: b.own[first*w:]}).Into(b.rivals[first*w:])
		first, share = first+n, share[n*seen:]
	}
}

// belowTop sets each exponent to a factor times its dot product, less the largest but for the row's own.
func belowTop(exponents, dots []float32, own int, factor float32) {
	dots = dots[:len(exponents)]
	top := float32(math.Inf(-1))
	if own < len(dots) {
		dots[own] = top
	}
	for _, dot := range dots {
		if dot > top {
			top = dot
		}
	}
	for j, dot := range dots {
		exponents[j] = (dot - top) * factor
	}
}

// normalise makes the shares add up to 1, with none for the row's own.
func normalise(shares []float32, own int) {
	if own < len(shares) {
		shares[own] = 0
	}
	var sum float32
	for _, share := range shares {
		sum += share
	}
	inverse := 1 / sum
	for j := range shares {
		shares[j] *= inverse
	}
}

// attendBackward goes from the gradient of rivals to that of query, and adds to that of own. The dot product behind
// share[i,j] has the gradient
//
//	share[i,j]·(dShare[i,j] − Σⱼ share[i,j]·dShare[i,j])/√Width
func (a *Attention) attendBackward(b *setBlock) {
	g, w, sharpness := &a.grad, a.Width, a.sharpness()
	first, share := 0, b.share
	for _, size := range b.sizes {
		n, seen := int(size), min(int(size), MaxRivals)
		own, dOwn, dRivals := b.own[first*w:][:seen*w], g.own[first*w:], g.rivals[first*w:][:n*w]
		dShare, stride := a.dots.of(dRivals, own, w)
		g.share = kernel.Resize(g.share, n*seen)
		for i := range n {
			var mean [1]float32
			shares, dShares := share[i*seen:][:seen], dShare[i*stride:][:seen]
			kernel.DotRows(mean[:], shares, dShares)
			kernel.SoftmaxBackward(g.share[i*seen:], shares, dShares, 0, mean[0], 0, sharpness, 0)
		}
		(&kernel.Product{M: n, N: w, K: seen, A: g.share, B: own}).Into(g.query[first*w:])
		(&linear{in: seen, out: w, weight: dOwn}).accumulate(share, dRivals, n)
		(&linear{in: seen, out: w, weight: dOwn}).accumulate(g.share, b.query[first*w:], n)
		first, share = first+n, share[n*seen:]
	}
}

// pairDots finds the dot product of every row of one matrix with every row of another.
type pairDots struct{ dots, padded, transposed []float32 }

// of returns them as a row for each of left's, at some stride. They hold until the next call.
func (p *pairDots) of(left, right []float32, width int) (dots []float32, stride int) {
	const worthTransposing, vector = 10, 16
	rows, columns := len(left)/width, len(right)/width
	if columns < worthTransposing {
		p.dots = kernel.Resize(p.dots, rows*columns)
		for i := range rows {
			kernel.DotRows(p.dots[i*columns:][:columns], right, left[i*width:][:width])
		}
		return p.dots, columns
	}
	stride = (columns + vector - 1) / vector * vector
	p.padded = append(append(p.padded[:0], right...), make([]float32, (stride-columns)*width)...)
	p.dots, p.transposed = kernel.Resize(p.dots, rows*stride), kernel.Resize(p.transposed, width*stride)
	kernel.Transpose(p.transposed, p.padded, stride, width)
	(&kernel.Product{M: rows, N: stride, K: width, A: left, B: p.transposed}).Into(p.dots)
	return p.dots, stride
}
