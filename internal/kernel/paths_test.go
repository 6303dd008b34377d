package kernel

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
)

var machine = cpu.X86

// use hides the features that a faster path needs, until the test ends. It skips the test where it cannot.
func use(tb testing.TB, path string) {
	tb.Helper()
	tb.Cleanup(func() { cpu.X86 = machine })
	cpu.X86.HasAVX512F = machine.HasAVX512F && path == "avx512"
	cpu.X86.HasAVX2 = machine.HasAVX2 && path != "portable"
	if Path() != path {
		tb.Skipf("this processor or build has no %s kernels", path)
	}
}

func onEachPath(t *testing.T, test func(*testing.T)) {
	paths := []string{"avx512", "avx2", "portable"}
	if Path() == "neon" {
		paths = []string{"neon"}
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			use(t, path)
			test(t)
		})
	}
}

// sameBits runs a kernel with AVX-512 on dst, and with AVX2 on a copy.
func sameBits(t *testing.T, what string, dst []float32, kernel func(dst []float32)) {
	t.Helper()
	want := slices.Clone(dst)
	use(t, "avx512")
	kernel(dst)
	use(t, "avx2")
	kernel(want)
	for i := range want {
		if got, want := math.Float32bits(dst[i]), math.Float32bits(want[i]); got != want {
			t.Fatalf("%s: element %d is %08x with AVX-512, and %08x with AVX2", what, i, got, want)
		}
	}
}

// spoil puts in each slice, now and then, a value that instructions are apt to treat differently.
func spoil(rng *rand.Rand, all ...[]float32) {
	odd := []float64{0, math.Copysign(0, -1), math.SmallestNonzeroFloat32, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, x := range all {
		if len(x) > 0 && rng.IntN(3) == 0 {
			x[rng.IntN(len(x))] = float32(odd[rng.IntN(len(odd))])
		}
	}
}

func TestWideProductGivesTheBitsOfAVX2(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	for m := 1; m <= 2*12+1; m++ { // every remainder of the tallest tile, alone and after it
		for n := 1; n <= 2*32+lanes; n++ {
			k := 1 + rng.IntN([]int{4, 40, 2*depthBlock + 5}[rng.IntN(3)])
			p, dst := randomProduct(t, rng, m, n, k), random(t, rng, m*n)
			spoil(rng, p.A, p.B, p.Bias, p.Gate, dst)
			sameBits(t, fmt.Sprintf("%dx%dx%d", m, n, k), dst, p.Into)
			sameBits(t, fmt.Sprintf("SumRows of %dx%d", k, n), random(t, rng, n), func(dst []float32) { SumRows(dst, p.B) })
		}
	}
}

func TestWideAddRowsGivesTheBitsOfAVX2(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		width := 32 + 16*rng.IntN(2) + rng.IntN(lanes) // those that have a wide form
		dstRows, srcRows, entries := 1+rng.IntN(9), 1+rng.IntN(9), 1+rng.IntN(30)
		to, from := randomRows(rng, entries, dstRows), randomRows(rng, entries, srcRows)
		for _, scale := range [][]float32{nil, random(t, rng, entries)} {
			dst, src := random(t, rng, dstRows*width), random(t, rng, srcRows*width)
			spoil(rng, dst, src, scale)
			sameBits(t, fmt.Sprintf("width %d", width), dst, func(dst []float32) { AddRows(dst, src, width, to, from, scale) })
		}
	}
}

// No processor runs both AVX2 and NEON, so each is compared with checksums of what AVX2 gave.
func TestAssemblyGivesTheBitsOfAVX2(t *testing.T) {
	want := map[string]uint32{
		"AddRows": 0x844ad936, "DotRows": 0x3ad8d4ce, "Norm": 0x9a252010, "NormBackward": 0xca6c66e1,
		"Product": 0xf04c61ce, "Softmax": 0x05738519, "SoftmaxBackward": 0xf0e519b9,
	}
	onEachPath(t, func(t *testing.T) {
		if !vectorized() {
			return
		}
		if got := checksums(t); !maps.Equal(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	})
}

// checksums runs each kernel on sizes that leave nothing to the portable code. All NaNs count as one value.
func checksums(t *testing.T) map[string]uint32 {
	rng, sums := rand.New(rand.NewPCG(2, 3)), map[string]uint32{}
	note := func(kernel string, results ...[]float32) {
		var bytes []byte
		for _, v := range slices.Concat(results...) {
			if math.IsNaN(float64(v)) {
				v = float32(math.NaN())
			}
			bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(v))
		}
		sums[kernel] = crc32.Update(sums[kernel], crc32.IEEETable, bytes)
	}
	for width := lanes; width <= 72; width += lanes {
		for rows := 1; rows <= 13; rows++ {
			matrix := func() []float32 { return random(t, rng, rows*width) }
			vector := func() []float32 { return random(t, rng, width) }
			p, dst := randomProduct(t, rng, rows, width, 1+rng.IntN([]int{2, 40, 2*depthBlock + 5}[rows%3])), matrix()
			spoil(rng, p.A, p.B, p.Bias, p.Gate, dst)
			p.Into(dst)
			note("Product", dst)

			x, y, gain, bias, inverse := matrix(), matrix(), vector(), vector(), random(t, rng, rows)
			spoil(rng, x, y, gain, bias)
			AddRows(y, x, width, randomRows(rng, width, rows), randomRows(rng, width, rows), vector())
			note("AddRows", y)
			DotRows(inverse, x, gain)
			note("DotRows", inverse)
			Norm(y, inverse, x, gain, bias)
			note("Norm", y, inverse)
			dGain, dBias := vector(), vector()
			NormBackward(dst, dGain, dBias, matrix(), y, inverse, x, gain)
			note("NormBackward", dst, dGain, dBias)
		}
	}
	negativeZeros := slices.Repeat([]float32{float32(math.Copysign(0, -1))}, lanes)
	(&Product{M: 1, N: lanes, K: 1, A: one, B: negativeZeros, Accumulate: true, ReLU: true}).Into(negativeZeros)
	note("Product", negativeZeros)
	for n := 1; n < 40; n++ {
		logits, p, d := random(t, rng, n), random(t, rng, n), random(t, rng, n)
		logits[0] *= 40 // now and then past expFloor
		normaliser := Softmax(p, logits)
		note("Softmax", p, []float32{normaliser})
		if n >= lanes {
			SoftmaxBackward(d, p, logits, 0, normaliser, 1.3, 0.3, -0.7)
			note("SoftmaxBackward", d)
		}
	}
	return sums
}

func randomRows(rng *rand.Rand, n, rows int) []int32 {
	indices := make([]int32, n)
	for i := range indices {
		indices[i] = rng.Int32N(int32(rows))
	}
	return indices
}
