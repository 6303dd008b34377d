package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/cpu"
)

// compare runs a kernel in short rounds, with AVX-512 and without it in turn, and reports the best round of each.
func compare(b *testing.B, operations int, kernel func()) {
	defer func() { cpu.X86 = machine }()
	repeats, best := 1+2_000_000/operations, map[string]float64{}
	for b.Loop() {
		for _, cpu.X86.HasAVX512F = range []bool{machine.HasAVX512F, false} {
			start := time.Now()
			for range repeats {
				kernel()
			}
			best[Path()] = max(best[Path()], float64(repeats*operations)/float64(time.Since(start)))
		}
	}
	b.ReportMetric(0, "ns/op")
	for path, speed := range best {
		b.ReportMetric(speed, path+"-GFLOP/s")
	}
	if best["avx512"] > 0 {
		b.ReportMetric(best["avx512"]/best["avx2"], "speed-up")
	}
}

// BenchmarkProduct has the shapes that take the most time in an update at 20 x 10.
func BenchmarkProduct(b *testing.B) {
	for _, p := range []Product{
		{M: 400, N: 32, K: 32}, {M: 400, N: 32, K: 64}, {M: 32, N: 32, K: 400, TransposeA: true}, // the encoder
		{M: 48, N: 32, K: 32}, {M: 48, N: 32, K: 9}, {M: 32, N: 32, K: 48, TransposeA: true}, // a head, in learning
		{M: 10, N: 32, K: 32}, {M: 1, N: 32, K: 32}, // a head, in playing
	} {
		b.Run(fmt.Sprintf("%dx%dx%d", p.M, p.N, p.K), func(b *testing.B) {
			p.A, p.B = slices.Repeat(one, p.M*p.K), slices.Repeat(one, p.K*p.N)
			dst := make([]float32, p.M*p.N)
			compare(b, 2*p.M*p.N*p.K, func() { p.Into(dst) })
		})
	}
}

func BenchmarkAddRows(b *testing.B) {
	const rows, width, entries = 400, 32, 1200
	rng := rand.New(rand.NewPCG(3, 1))
	to, from := randomRows(rng, entries, rows), randomRows(rng, entries, rows)
	dst, src := make([]float32, rows*width), slices.Repeat(one, rows*width)
	run := func(b *testing.B) { compare(b, 2*entries*width, func() { AddRows(dst, src, width, to, from, nil) }) }
	b.Run("scattered", run)
	slices.Sort(to)
	b.Run("sorted", run)
}
