//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// The features are read at each call, so that tests and benchmarks can turn them off in turn.

func vectorized() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

// wide reports whether a vectorized kernel may use its AVX-512 twin.
func wide() bool { return cpu.X86.HasAVX512F }
