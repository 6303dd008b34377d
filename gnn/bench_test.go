package gnn

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/internal/kernel"
)

// BenchmarkAttention runs the job shop policy's block forward and backward on one core, in turn with products that
// never leave the first-level cache, and reports the best round of each. Only the dense layers' operations count.
func BenchmarkAttention(b *testing.B) {
	const width, features, items, item, rows = 48, 56, 8, 21, 1024
	// The layers that read the features need no gradient of their input.
	const multiplications = 2*width*(features+items*item) + 3*width*width*(7+items)
	product := kernel.Product{M: 24, N: 32, K: 128}
	product.A, product.B = slices.Repeat([]float32{1}, product.M*product.K), slices.Repeat([]float32{1}, product.K*product.N)
	for _, size := range []int32{4, MaxRivals} {
		b.Run(fmt.Sprint(size, "-rivals"), func(b *testing.B) {
			a := newAttendingOf(width, features, items, item)
			a.Rows.Sets = slices.Repeat([]int32{size}, rows/int(size))
			for range rows {
				a.Rows.Add(0, 1, a.draw(a.Features+a.Unread, 1))
			}
			dOut, dst := a.draw(rows, 1), make([]float32, product.M*product.N)
			var block, peak float64
			for b.Loop() {
				start := time.Now()
				a.gradient(dOut)
				block = max(block, 2*rows*multiplications/float64(time.Since(start)))
				const repeats = 1000
				start = time.Now()
				for range repeats {
					product.Into(dst)
				}
				peak = max(peak, float64(2*repeats*product.M*product.N*product.K)/float64(time.Since(start)))
			}
			b.ReportMetric(block, "GFLOP/s")
			b.ReportMetric(peak, "peak-GFLOP/s")
		})
	}
}
