// Command asm generates the AVX2 and AVX-512 kernels with avo. Run it through go generate in the parent folder.
//
// Sizes named step or bytes are in bytes; the others count elements.
package main

import (
	"flag"
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// wide selects AVX-512, of which the kernels use the foundation (AVX512F) alone.
var wide = flag.Bool("wide", false, "generate the AVX-512 kernels, not those for AVX2")

// These describe the instruction set being generated.
var (
	vector      = build.YMM // returns a new register
	vectorBytes = 32
	suffix      = "" // of each function's name
)

func main() {
	flag.Parse()
	build.ConstraintExpr("!purego")
	if *wide {
		vector, vectorBytes, suffix = build.ZMM, 64, "Wide"
		avx512()
	} else {
		avx2()
	}
	build.Generate()
}

func avx2() {
	panel(32, []int{3, 2, 1})
	panel(16, []int{5, 2, 1})
	panel(8, []int{5, 2, 1})
	dotRows()
	addRows(0)
	norm()
	normBackward()
	exp()
	softmax()
	softmaxBackward()
	mismatch()
}

// avx512 has the kernels in which each lane keeps a sum of its own, so that the width has no effect on the result.
// Those that add across lanes would have to keep the order of eight, which leaves them little to gain.
func avx512() {
	// A step scores about ten rows, and a short tile waits on its sums, so what is left over takes a single tile.
	panel(48, []int{8, 7, 6, 5, 4, 3, 2, 1})
	panel(32, []int{12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1})
	panel(16, []int{12, 8, 4, 2, 1})
	addRows(48)
	addRows(32)
}

func function(name, signature string) {
	build.TEXT(name+suffix, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// address returns where an argument lies, for use as a memory operand.
func address(name string) operand.Mem {
	resolved, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func broadcast(from operand.Op) reg.VecVirtual {
	v := vector()
	build.VBROADCASTSS(from, v)
	return v
}

func zero() reg.VecVirtual {
	if *wide {
		return constant(0) // avo takes VPXORD to read its register, and so never frees it
	}
	v := vector()
	build.VXORPS(v, v, v)
	return v
}

func load(from operand.Mem) reg.VecVirtual {
	v := vector()
	build.VMOVUPS(from, v)
	return v
}

func at(base reg.Register) operand.Mem { return operand.Mem{Base: base} }

func indexed(base, offset reg.Register) operand.Mem { return scaled(base, offset, 1) }

func scaled(base, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}

// repeat emits a loop that runs body count times, at least once, and leaves count at zero.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

// eachVector emits a loop over the byte offsets of a row's vectors.
func eachVector(label string, bytes operand.Op, body func(offset reg.Register)) {
	offset := build.GP64()
	build.XORQ(offset, offset)
	build.Label(label)
	body(offset)
	build.ADDQ(operand.U8(vectorBytes), offset)
	build.CMPQ(offset, bytes)
	build.JLT(operand.LabelRef(label))
}

// acrossLanes leaves the sum, or the like, of v's eight lanes in each of them.
func acrossLanes(combine func(...operand.Op), v reg.VecVirtual) {
	other := build.YMM()
	build.VPERM2F128(operand.U8(1), v, v, other)
	combine(other, v, v)
	for _, shuffle := range []operand.U8{0x4e, 0xb1} {
		build.VPERMILPS(shuffle, v, other)
		combine(other, v, v)
	}
}

func sumLanes(v reg.VecVirtual) { acrossLanes(build.VADDPS, v) }

// keepWherePositive zeroes the lanes of v whose gate is not above zero.
func keepWherePositive(v reg.VecVirtual, gate operand.Mem, zeros reg.VecVirtual) {
	const lessThan = 0x11
	if *wide {
		mask := build.K()
		build.VCMPPS(operand.U8(lessThan), gate, zeros, mask)
		build.VMOVAPS_Z(v, mask, v)
		return
	}
	mask := vector()
	build.VCMPPS(operand.U8(lessThan), gate, zeros, mask)
	build.VANDPS(mask, v, v)
}

var constants = map[float32]operand.Mem{}

// constant loads a value into every lane.
func constant(value float32) reg.VecVirtual {
	if _, ok := constants[value]; !ok {
		bits := math.Float32bits(value)
		constants[value] = build.ConstData(fmt.Sprintf("f32_%08x", bits), operand.U32(bits))
	}
	return broadcast(constants[value])
}
