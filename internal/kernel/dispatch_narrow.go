//go:build !amd64 || purego

package kernel

// With this always false, nothing calls the functions below.
func wide() bool { return false }

const noWide = "kernel: this build has no AVX-512"

func panel48Wide(_, _, _, _, _ *float32, _ *int32, _, _, _, _, _, _ int, _ float32) { panic(noWide) }
func panel32Wide(_, _, _, _, _ *float32, _ *int32, _, _, _, _, _, _ int, _ float32) { panic(noWide) }
func panel16Wide(_, _, _, _, _ *float32, _ *int32, _, _, _, _, _, _ int, _ float32) { panic(noWide) }

func addRows48Wide(_, _ *float32, _, _ *int32, _ *float32, _, _, _, _, _, _ int) bool { panic(noWide) }
func addRows32Wide(_, _ *float32, _, _ *int32, _ *float32, _, _, _, _, _, _ int) bool { panic(noWide) }
