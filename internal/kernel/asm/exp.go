package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var constants = map[float32]operand.Mem{}

// constant loads a value into every lane.
func constant(value float32) reg.VecVirtual {
	if _, ok := constants[value]; !ok {
		bits := math.Float32bits(value)
		constants[value] = build.ConstData(fmt.Sprintf("f32_%08x", bits), operand.U32(bits))
	}
	return broadcast(constants[value])
}

// exp replaces x[i] <= 0 by exp(max(x[i], -30)), as 2^k times a Taylor polynomial of the remainder.
func exp() {
	masks := build.GLOBL("tail_masks", build.RODATA|build.NOPTR)
	for lane := range 16 {
		mask := operand.U32(0)
		if lane < 8 {
			mask = math.MaxUint32
		}
		build.DATA(4*lane, mask)
	}

	function("exp", "func(x *float32, n int)")
	x, n := integer("x"), integer("n")
	floor, log2e, ln2 := constant(-30), constant(math.Log2E), constant(math.Ln2)
	var terms []reg.VecVirtual
	for power := 6; power >= 0; power-- {
		terms = append(terms, constant(float32(1/math.Gamma(float64(power+1)))))
	}
	evaluate := func(v reg.VecVirtual) reg.VecVirtual {
		k, whole, sum := build.YMM(), build.YMM(), build.YMM()
		build.VMAXPS(v, floor, v)
		build.VMULPS(log2e, v, k)
		build.VCVTPS2DQ(k, k)
		build.VCVTDQ2PS(k, whole)
		build.VFNMADD231PS(ln2, whole, v)
		build.VMOVAPS(terms[0], sum)
		for _, term := range terms[1:] {
			build.VFMADD213PS(term, v, sum)
		}
		// A NaN converts to the lowest integer, which shifts to zero and leaves the NaN in place.
		build.VPSLLD(operand.U8(23), k, k)
		build.VPADDD(k, sum, sum)
		return sum
	}

	build.Label("vector")
	build.CMPQ(n, operand.U8(8))
	build.JLE(operand.LabelRef("tail"))
	build.VMOVUPS(evaluate(load(at(x))), at(x))
	build.ADDQ(operand.U8(vectorBytes), x)
	build.SUBQ(operand.U8(8), n)
	build.JMP(operand.LabelRef("vector"))

	build.Label("tail")
	table, v := build.GP64(), build.YMM()
	build.LEAQ(masks, table)
	build.NEGQ(n)
	mask := load(operand.Mem{Base: table, Index: n, Scale: 4, Disp: vectorBytes})
	build.VMASKMOVPS(at(x), mask, v)
	build.VMASKMOVPS(evaluate(v), mask, at(x))
	finish()
}
