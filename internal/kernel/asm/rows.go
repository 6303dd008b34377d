package main

import (
	"strconv"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// addRows returns false at the first row index that is out of range. Given no columns, it takes any number. Otherwise
// it keeps that many in registers while entries go to the same row: a wide sum that passed through memory each time
// would be slower than with AVX2.
func addRows(columns int) {
	name := "addRows"
	if columns > 0 {
		name += strconv.Itoa(columns)
	}
	function(name,
		"func(dst, src *float32, to, from *int32, scale *float32, scaleStep, count, dstRows, srcRows, step, bytes int) bool")
	to, from, scale, step, bytes := integer("to"), integer("from"), integer("scale"), integer("step"), integer("bytes")
	row := func(index reg.Register, base, rows string) reg.Register {
		r := build.GP64()
		build.MOVLQSX(at(index), r)
		build.CMPQ(r, address(rows))
		build.JCC(operand.LabelRef("outside"))
		build.IMULQ(step, r)
		build.ADDQ(address(base), r)
		build.ADDQ(operand.U8(4), index)
		return r
	}
	term := func() (src reg.Register, factor reg.VecVirtual) {
		src, factor = row(from, "src", "srcRows"), broadcast(at(scale))
		build.ADDQ(address("scaleStep"), scale)
		return src, factor
	}
	count := integer("count")
	repeat("entry", count, func() {
		dst := row(to, "dst", "dstRows")
		if columns == 0 {
			src, factor := term()
			eachVector("column", bytes, func(j reg.Register) {
				sum := load(indexed(dst, j))
				build.VFMADD231PS(indexed(src, j), factor, sum)
				build.VMOVUPS(sum, indexed(dst, j))
			})
			return
		}
		sums, current := make([]reg.VecVirtual, 4*columns/vectorBytes), build.GP32()
		for j := range sums {
			sums[j] = load(at(dst).Offset(j * vectorBytes))
		}
		build.MOVL(at(to).Offset(-4), current)
		build.Label("term")
		src, factor := term()
		for j, sum := range sums {
			build.VFMADD231PS(at(src).Offset(j*vectorBytes), factor, sum)
		}
		build.CMPQ(count, operand.U8(1))
		build.JEQ(operand.LabelRef("store"))
		build.CMPL(current, at(to))
		build.JNE(operand.LabelRef("store"))
		build.ADDQ(operand.U8(4), to)
		build.DECQ(count)
		build.JMP(operand.LabelRef("term"))
		build.Label("store")
		for j, sum := range sums {
			build.VMOVUPS(sum, at(dst).Offset(j*vectorBytes))
		}
	})
	answer := func(value operand.U8) {
		result := build.GP8()
		build.MOVB(value, result)
		build.Store(result, build.ReturnIndex(0))
		finish()
	}
	answer(1)
	build.Label("outside")
	answer(0)
}

// mismatch counts the leading bytes, in whole vectors, in which a and b are equal.
func mismatch() {
	function("mismatch", "func(a, b *uint32, bytes int) int")
	a, b, bytes, offset, equal := integer("a"), integer("b"), integer("bytes"), build.GP64(), build.GP32()
	build.XORQ(offset, offset)
	build.Label("vector")
	v := load(indexed(a, offset))
	build.VPCMPEQD(indexed(b, offset), v, v)
	build.VMOVMSKPS(v, equal)
	build.CMPL(equal, operand.U32(0xff))
	build.JNE(operand.LabelRef("done"))
	build.ADDQ(operand.U8(vectorBytes), offset)
	build.CMPQ(offset, bytes)
	build.JLT(operand.LabelRef("vector"))
	build.Label("done")
	build.Store(offset, build.ReturnIndex(0))
	finish()
}
