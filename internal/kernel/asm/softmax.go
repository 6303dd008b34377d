package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// exponential loads its constants, and returns what emits exp(max(v, -30)) for v <= 0, as 2^k times a Taylor
// polynomial of the remainder.
func exponential() func(v reg.VecVirtual) reg.VecVirtual {
	floor, log2e, ln2 := constant(-30), constant(math.Log2E), constant(math.Ln2)
	var terms []reg.VecVirtual
	for power := 6; power >= 0; power-- {
		terms = append(terms, constant(float32(1/math.Gamma(float64(power+1)))))
	}
	return func(v reg.VecVirtual) reg.VecVirtual {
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
}

// exp replaces each x[i] by its exponential.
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
	evaluate := exponential()
	build.Label("whole")
	build.CMPQ(n, operand.U8(8))
	build.JLE(operand.LabelRef("last"))
	build.VMOVUPS(evaluate(load(at(x))), at(x))
	build.ADDQ(operand.U8(vectorBytes), x)
	build.SUBQ(operand.U8(8), n)
	build.JMP(operand.LabelRef("whole"))
	build.Label("last")
	table, v := build.GP64(), build.YMM()
	build.LEAQ(masks, table)
	build.NEGQ(n)
	mask := load(operand.Mem{Base: table, Index: n, Scale: 4, Disp: vectorBytes})
	build.VMASKMOVPS(at(x), mask, v)
	build.VMASKMOVPS(evaluate(v), mask, at(x))
	finish()
}

// lastVector returns the byte offset of the last eight of n elements.
func lastVector() reg.Register {
	last := integer("n")
	build.SUBQ(operand.U8(8), last)
	build.SHLQ(operand.U8(2), last)
	return last
}

// eachOverlapping is eachVector for at least eight elements in any number. The last vector may overlap the one
// before it, so doing an element twice must do no harm.
func eachOverlapping(label string, last reg.Register, body func(offset reg.Register)) {
	eachVector(label, last, body)
	body(last)
}

// softmax takes at least eight logits. It adds the exponentials up in order, as the portable kernel does.
func softmax() {
	function("softmax", "func(p, logits *float32, n int) (top, sum float32)")
	p, logits, last := integer("p"), integer("logits"), lastVector()
	top := load(at(logits))
	eachOverlapping("largest", last, func(j reg.Register) { build.VMAXPS(indexed(logits, j), top, top) })
	acrossLanes(build.VMAXPS, top)
	build.Store(top.AsX(), build.Return("top"))

	evaluate := exponential()
	eachOverlapping("exponential", last, func(j reg.Register) {
		v := load(indexed(logits, j))
		build.VSUBPS(top, v, v)
		build.VMOVUPS(evaluate(v), indexed(p, j))
	})

	sum, cursor := zero(), integer("p")
	repeat("add", integer("n"), func() {
		build.VADDSS(at(cursor), sum.AsX(), sum.AsX())
		build.ADDQ(operand.U8(4), cursor)
	})
	build.Store(sum.AsX(), build.Return("sum"))

	inverse, tail := broadcast(sum.AsX()), load(indexed(p, last))
	build.VDIVPS(inverse, constant(1), inverse)
	eachVector("scale", last, func(j reg.Register) {
		v := build.YMM()
		build.VMULPS(indexed(p, j), inverse, v)
		build.VMOVUPS(v, indexed(p, j))
	})
	build.VMULPS(tail, inverse, tail)
	build.VMOVUPS(tail, indexed(p, last))
	finish()
}

// softmaxBackward takes at least eight logits.
func softmaxBackward() {
	function("softmaxBackward", "func(d, p, logits *float32, n int, normaliser, entropy, bonus, dLogProb float32)")
	d, p, logits := integer("d"), integer("p"), integer("logits")
	normaliser, entropy := broadcast(address("normaliser")), broadcast(address("entropy"))
	bonus, dLogProb := broadcast(address("bonus")), broadcast(address("dLogProb"))
	eachOverlapping("vector", lastVector(), func(j reg.Register) {
		v := load(indexed(logits, j))
		build.VSUBPS(normaliser, v, v)
		build.VADDPS(entropy, v, v)
		build.VMULPS(bonus, v, v)
		build.VSUBPS(dLogProb, v, v)
		build.VMULPS(indexed(p, j), v, v)
		build.VMOVUPS(v, indexed(d, j))
	})
	finish()
}
