//go:build !(amd64 || arm64) || purego

package kernel

// With this always false, nothing calls the functions below.
func vectorized() bool { return false }

const noAssembly = "kernel: this build has no assembly"

func panel32(_, _, _, _, _ *float32, _ *int32, _, _, _, _, _, _ int, _ float32) { panic(noAssembly) }
func panel16(_, _, _, _, _ *float32, _ *int32, _, _, _, _, _, _ int, _ float32) { panic(noAssembly) }
func panel8(_, _, _, _, _ *float32, _ *int32, _, _, _, _, _, _ int, _ float32)  { panic(noAssembly) }
func dotRows(_, _, _ *float32, _, _ int)                                        { panic(noAssembly) }
func exp(_ *float32, _ int)                                                     { panic(noAssembly) }
func norm(_, _, _, _, _ *float32, _, _ int, _, _ float32)                       { panic(noAssembly) }
func normBackward(_, _, _, _, _, _, _, _ *float32, _, _ int, _ float32)         { panic(noAssembly) }
func addRows(_, _ *float32, _, _ *int32, _ *float32, _, _, _, _, _, _ int) bool { panic(noAssembly) }
func mismatch(_, _ *uint32, _ int) int                                          { panic(noAssembly) }
func softmax(_, _ *float32, _ int) (_, _ float32)                               { panic(noAssembly) }
func softmaxBackward(_, _, _ *float32, _ int, _, _, _, _ float32)               { panic(noAssembly) }
