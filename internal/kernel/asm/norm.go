package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func norm() {
	function("norm", "func(y, inverse, x, gain, bias *float32, rows, bytes int, perColumn, epsilon float32)")
	y, inverse, x := integer("y"), integer("inverse"), integer("x")
	gain, bias, bytes := integer("gain"), integer("bias"), integer("bytes")
	perColumn, epsilon := broadcast(address("perColumn")), broadcast(address("epsilon"))
	zeros, ones := zero(), constant(1)
	repeat("row", integer("rows"), func() {
		r := zero()
		eachVector("square", bytes, func(j reg.Register) {
			v := load(indexed(x, j))
			build.VFMADD231PS(v, v, r)
		})
		sumLanes(r)
		build.VFMADD213PS(epsilon, perColumn, r)
		build.VSQRTPS(r, r)
		build.VDIVPS(r, ones, r)
		build.VMOVSS(r.AsX(), at(inverse))
		eachVector("scale", bytes, func(j reg.Register) {
			v, out := build.YMM(), load(indexed(bias, j))
			build.VMULPS(indexed(x, j), r, v)
			build.VFMADD231PS(indexed(gain, j), v, out)
			build.VMAXPS(out, zeros, out)
			build.VMOVUPS(out, indexed(y, j))
		})
		build.ADDQ(operand.U8(4), inverse)
		build.ADDQ(bytes, x)
		build.ADDQ(bytes, y)
	})
	finish()
}

func normBackward() {
	function("normBackward", "func(dx, dGain, dBias, dy, y, inverse, x, gain *float32, rows, bytes int, perColumn float32)")
	dx, dGain, dBias, dy := integer("dx"), integer("dGain"), integer("dBias"), integer("dy")
	y, inverse, x, gain, bytes := integer("y"), integer("inverse"), integer("x"), integer("gain"), integer("bytes")
	perColumn, zeros := broadcast(address("perColumn")), zero()
	repeat("row", integer("rows"), func() {
		r, along := broadcast(at(inverse)), zero()
		eachVector("direct", bytes, func(j reg.Register) {
			d, in := load(indexed(dy, j)), load(indexed(x, j))
			keepWherePositive(d, indexed(y, j), zeros)
			sum := build.YMM()
			build.VADDPS(indexed(dBias, j), d, sum)
			build.VMOVUPS(sum, indexed(dBias, j))
			build.VMULPS(r, d, d)
			sum = load(indexed(dGain, j))
			build.VFMADD231PS(in, d, sum)
			build.VMOVUPS(sum, indexed(dGain, j))
			build.VMULPS(indexed(gain, j), d, d)
			build.VMOVUPS(d, indexed(dx, j))
			build.VFMADD231PS(in, d, along)
		})
		sumLanes(along)
		for _, factor := range []reg.VecVirtual{r, r, perColumn} {
			build.VMULPS(factor, along, along)
		}
		eachVector("project", bytes, func(j reg.Register) {
			d := load(indexed(dx, j))
			build.VFNMADD231PS(indexed(x, j), along, d)
			build.VMOVUPS(d, indexed(dx, j))
		})
		build.ADDQ(operand.U8(4), inverse)
		for _, cursor := range []reg.Register{dx, dy, y, x} {
			build.ADDQ(bytes, cursor)
		}
	})
	finish()
}
