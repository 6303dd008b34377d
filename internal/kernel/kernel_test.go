package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// widths covers each panel, their combinations and columns left over for the portable path.
var widths = []int{1, 3, 8, 13, 16, 24, 32, 33, 48, 59, 96}

const guard = 12345

// random returns n values between guards, which the test checks when it ends.
func random(t *testing.T, rng *rand.Rand, n int) []float32 {
	margin := 2*lanes + rng.IntN(2*lanes) // at least the widest vector, at any alignment
	all := slices.Repeat([]float32{guard}, n+2*margin)
	inner := all[margin : margin+n : margin+n]
	for i := range inner {
		inner[i] = float32(rng.NormFloat64())
	}
	t.Cleanup(func() {
		for i := range margin {
			if all[i] != guard || all[margin+n+i] != guard {
				t.Fatalf("a kernel wrote outside a slice of %d", n)
			}
		}
	})
	return inner
}

func near(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("%s: element %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}

// randomProduct draws the values, and which of the options are on.
func randomProduct(t *testing.T, rng *rand.Rand, m, n, k int) Product {
	p := Product{
		M: m, N: n, K: k, A: random(t, rng, m*k), B: random(t, rng, k*n),
		TransposeA: rng.IntN(2) == 0, Accumulate: rng.IntN(3) == 0, ReLU: rng.IntN(2) == 0,
	}
	switch rng.IntN(3) {
	case 0:
		p.Bias = random(t, rng, n)
	case 1:
		p.Bias = random(t, rng, 3*n)
		for range m {
			p.BiasRows = append(p.BiasRows, rng.Int32N(3))
		}
	}
	if rng.IntN(2) == 0 {
		p.Gate = random(t, rng, m*n)
	}
	return p
}

// definition computes a product one element at a time in float64.
func definition(p Product, before []float32) []float32 {
	out := make([]float32, p.M*p.N)
	for at := range out {
		i, j, sum := at/p.N, at%p.N, 0.0
		switch {
		case p.Accumulate:
			sum = float64(before[at])
		case p.BiasRows != nil:
			sum = float64(p.Bias[int(p.BiasRows[i])*p.N+j])
		case p.Bias != nil:
			sum = float64(p.Bias[j])
		}
		for k := range p.K {
			a := i*p.K + k
			if p.TransposeA {
				a = k*p.M + i
			}
			sum += float64(p.A[a]) * float64(p.B[k*p.N+j])
		}
		if (!p.ReLU || sum > 0) && (p.Gate == nil || p.Gate[at] > 0) {
			out[at] = float32(sum)
		}
	}
	return out
}

func TestProductMatchesDefinition(t *testing.T) { onEachPath(t, testProductMatchesDefinition) }

func testProductMatchesDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range widths {
		for m := range 14 {
			for _, k := range []int{0, 1, 7, depthBlock, 2*depthBlock + 5} {
				p := randomProduct(t, rng, m, n, k)
				got := random(t, rng, m*n)
				want, portable := definition(p, got), slices.Clone(got)
				p.Into(got)
				if p.TransposeA {
					p.multiplyPortable(portable, 1, m, 0)
				} else {
					p.multiplyPortable(portable, k, 1, 0)
				}
				name := fmt.Sprintf("%dx%dx%d", m, n, k)
				near(t, Path()+" "+name, got, want)
				near(t, "portable "+name, portable, want)
			}
		}
	}
}

func TestRowHasTheSameBitsAloneAndBatched(t *testing.T) {
	onEachPath(t, testRowHasTheSameBitsAloneAndBatched)
}

func testRowHasTheSameBitsAloneAndBatched(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const m, k = 11, 9
	for _, n := range widths {
		a, b, batched, alone := random(t, rng, m*k), random(t, rng, k*n), random(t, rng, m*n), random(t, rng, m*n)
		(&Product{M: m, N: n, K: k, A: a, B: b}).Into(batched)
		for i := range m {
			(&Product{M: 1, N: n, K: k, A: a[i*k:], B: b}).Into(alone[i*n:])
		}
		if !slices.Equal(alone, batched) {
			t.Errorf("width %d: rows differ", n)
		}
	}
}

func TestRowKernelsMatchPortable(t *testing.T) { onEachPath(t, testRowKernelsMatchPortable) }

func testRowKernelsMatchPortable(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	for _, width := range widths {
		for _, rows := range []int{1, 2, 7} {
			matrix := func() []float32 { return random(t, rng, rows*width) }
			vector := func() []float32 { return random(t, rng, width) }
			x, gain, bias := matrix(), vector(), vector()

			got, want := random(t, rng, rows), make([]float32, rows)
			DotRows(got, x, gain)
			dotRowsPortable(want, x, gain)
			near(t, "DotRows", got, want)

			got = vector()
			want = definition(Product{M: 1, N: width, K: rows, A: slices.Repeat(one, rows), B: x, Accumulate: true}, got)
			SumRows(got, x)
			near(t, "SumRows", got, want)

			to, from := make([]int32, 9), make([]int32, 9)
			for e := range to {
				to[e], from[e] = rng.Int32N(int32(rows)), rng.Int32N(int32(rows))
			}
			for _, scale := range [][]float32{nil, random(t, rng, len(to))} {
				got = matrix()
				want = slices.Clone(got)
				AddRows(got, x, width, to, from, scale)
				addRowsPortable(want, x, width, to, from, scale, 0)
				near(t, "AddRows", got, want)
			}

			y, inverse, wantInverse := matrix(), random(t, rng, rows), make([]float32, rows)
			Norm(y, inverse, x, gain, bias)
			normPortable(want, wantInverse, x, gain, bias)
			near(t, "Norm", y, want)
			near(t, "Norm inverse", inverse, wantInverse)

			dy, dx, dGain, dBias := matrix(), matrix(), vector(), vector()
			wantGain, wantBias := slices.Clone(dGain), slices.Clone(dBias)
			NormBackward(dx, dGain, dBias, dy, y, inverse, x, gain)
			normBackwardPortable(want, wantGain, wantBias, dy, y, inverse, x, gain)
			near(t, "NormBackward", slices.Concat(dx, dGain, dBias), slices.Concat(want, wantGain, wantBias))
		}
	}
}

func TestAddRowsRefusesRowsOutside(t *testing.T) { onEachPath(t, testAddRowsRefusesRowsOutside) }

func testAddRowsRefusesRowsOutside(t *testing.T) {
	for _, index := range [][2]int32{{2, 0}, {0, 2}, {-1, 0}, {0, -1}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("rows %v were accepted", index)
				}
			}()
			dst, src := make([]float32, 64, 128), make([]float32, 64, 128)
			AddRows(dst, src, 32, []int32{0, index[0]}, []int32{0, index[1]}, nil)
		}()
	}
}

func TestSoftmax(t *testing.T) { onEachPath(t, testSoftmax) }

func testSoftmax(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 4))
	for n := 1; n < 40; n++ {
		logits, p := random(t, rng, n), random(t, rng, n)
		sum := 0.0
		for i := range logits {
			logits[i] = 8*logits[i] + 100
			sum += math.Exp(float64(logits[i]))
		}
		near(t, "log normaliser", []float32{Softmax(p, logits)}, []float32{float32(math.Log(sum))})
		for i, got := range p {
			if want := math.Exp(float64(logits[i])) / sum; math.Abs(float64(got)-want) > 1e-5*want+1e-12 {
				t.Fatalf("%d logits: p[%d] is %g, want %g", n, i, got, want)
			}
		}
	}
}

func TestSoftmaxBackward(t *testing.T) { onEachPath(t, testSoftmaxBackward) }

func testSoftmaxBackward(t *testing.T) {
	const bonus, dLogProb, step = 0.3, -0.7, 1e-2
	rng := rand.New(rand.NewPCG(1, 5))
	for n := 1; n < 40; n++ {
		logits, p, d, action := random(t, rng, n), random(t, rng, n), random(t, rng, n), rng.IntN(n)
		loss := func(j int, by float64) (loss float64) {
			moved, sum := make([]float64, n), 0.0
			for i, v := range logits {
				moved[i] = float64(v)
				if i == j {
					moved[i] += by
				}
				sum += math.Exp(moved[i])
			}
			for _, v := range moved {
				loss += bonus * math.Exp(v) / sum * (v - math.Log(sum))
			}
			return loss + dLogProb*(moved[action]-math.Log(sum))
		}
		want := make([]float32, n)
		for j := range want {
			want[j] = float32((loss(j, step) - loss(j, -step)) / (2 * step))
		}
		normaliser := Softmax(p, logits)
		SoftmaxBackward(d, p, logits, action, normaliser, Entropy(p, logits, normaliser), bonus, dLogProb)
		near(t, fmt.Sprintf("%d logits", n), d, want)
	}
}

func TestMismatch(t *testing.T) { onEachPath(t, testMismatch) }

func testMismatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 6))
	for n := range 40 {
		a := random(t, rng, n)
		for at := range n + 1 {
			b := append(slices.Clone(a), 0)
			b[at] = float32(math.NaN())
			if Mismatch(a, b) != at || Mismatch(b, a) != at {
				t.Fatalf("%d values differ at %d, but got %d and %d", n, at, Mismatch(a, b), Mismatch(b, a))
			}
		}
	}
}

// A kernel that turned NaN into zero would hide a diverged network from the trainer.
func TestNaNSurvives(t *testing.T) { onEachPath(t, testNaNSurvives) }

func testNaNSurvives(t *testing.T) {
	x, out := make([]float32, 16), make([]float32, 16)
	x[3] = float32(math.NaN())
	(&Product{M: 1, N: 16, K: 1, A: one, B: x, ReLU: true}).Into(out)
	afterProduct := out[3]
	Norm(out, make([]float32, 1), x, x, x)
	afterNorm := out[0]
	for name, v := range map[string]float32{"Product": afterProduct, "Norm": afterNorm, "Softmax": Softmax(out, x)} {
		if !math.IsNaN(float64(v)) {
			t.Errorf("%s gave %g", name, v)
		}
	}
}

func TestLogOfSumMatchesTheLibrary(t *testing.T) {
	for x := float32(1); x < 1e9; x *= 1.0003 {
		if got, want := float64(logOfSum(x)), math.Log(float64(x)); math.Abs(got-want) > 0x1p-23*want {
			t.Fatalf("the logarithm of %g is %g, want %g", x, got, want)
		}
	}
}
