// Package kernel holds the float32 loops that the network spends its time in.
//
// Matrices are row-major and contiguous. Each kernel has a portable Go form. On arm64, and on amd64 with AVX2 and FMA,
// the columns that fill whole vectors go to assembly instead, unless the purego build tag is set. With AVX-512 as
// well, the products, and [AddRows] at 32 or 48 columns, use vectors twice as wide. All the assembly gives the same bits. On
// every path a row's result depends on that row alone, so a row scores the same bits by itself as in a batch.
package kernel

import "runtime"

//go:generate go -C asm run . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel
//go:generate go -C asm run . -wide -out ../avx512_amd64.s -stubs ../avx512_amd64.go -pkg kernel
//go:generate go -C asm run ./neon -out ../neon_arm64

// lanes is the number of float32 values in one AVX2 vector, or in a pair of NEON registers.
const lanes = 8

// Path names the kernels in use: "avx512", "avx2", "neon" or "portable". The first two give the same bits. The last
// rounds differently, and so does the Go code around NEON, in which the compiler fuses multiplications with additions.
func Path() string {
	switch {
	case !vectorized():
		return "portable"
	case runtime.GOARCH == "arm64":
		return "neon"
	case wide():
		return "avx512"
	default:
		return "avx2"
	}
}

// vectorColumns returns how many of a row's leading columns the assembly takes.
func vectorColumns(width int) int {
	if vectorized() {
		return width &^ (lanes - 1)
	}
	return 0
}

// Resize returns a slice of length n, reusing buffer where it is large enough. The contents are unspecified.
func Resize[T float32 | int32](buffer []T, n int) []T {
	if n <= cap(buffer) {
		return buffer[:n]
	}
	return make([]T, n, n+n/4)
}
