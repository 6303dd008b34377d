// Package kernel holds the float32 loops that the network spends its time in.
//
// Matrices are row-major and contiguous. Each kernel has a portable Go form. On amd64 with AVX2 and FMA the
// columns that fill whole vectors go to assembly instead, unless the purego build tag is set. On either path a
// row's result depends on that row alone, so a row scores the same bits by itself as in a batch.
package kernel

//go:generate go -C asm run . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

// lanes is the number of float32 values in one vector.
const lanes = 8

// Path names the kernels in use: "avx2" or "portable". The two round differently.
func Path() string {
	if vectorized {
		return "avx2"
	}
	return "portable"
}

// vectorColumns returns how many of a row's leading columns the assembly takes.
func vectorColumns(width int) int {
	if vectorized {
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
