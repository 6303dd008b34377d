package main

func norm() {
	function("norm", "(y, inverse, x, gain, bias *float32, rows, bytes int, perColumn, epsilon float32)")
	y, inverse, x := integer("y"), integer("inverse"), integer("x")
	gain, bias, bytes := integer("gain"), integer("bias"), integer("bytes")
	perColumn, epsilon := broadcast(argument("perColumn")), broadcast(argument("epsilon"))
	zeros, ones := newUniform().clear(), constant(1)
	repeat("row", integer("rows"), func() {
		squares, r := newVector().clear(), newUniform().set(epsilon)
		eachVector("square", bytes, func(j general) {
			v := load(x, j)
			fmla.binary(squares, v, v)
		})
		fmla.binary(r, acrossLanes(fadd, squares), perColumn)
		fsqrt.unary(r, r)
		fdiv.binary(r, ones, r)
		r.storeFirst(at(inverse))
		eachVector("scale", bytes, func(j general) {
			v, out := load(x, j), load(bias, j)
			fmul.binary(v, v, r)
			fmla.binary(out, v, load(gain, j))
			out.raiseTo(zeros)
			out.store(y, j)
		})
		emit("ADD $4, %v", inverse)
		emit("ADD %v, %v", bytes, x)
		emit("ADD %v, %v", bytes, y)
	})
	emit("RET")
}

func normBackward() {
	function("normBackward", "(dx, dGain, dBias, dy, y, inverse, x, gain *float32, rows, bytes int, perColumn float32)")
	dx, dGain, dBias, dy := integer("dx"), integer("dGain"), integer("dBias"), integer("dy")
	y, inverse, x, gain, bytes := integer("y"), integer("inverse"), integer("x"), integer("gain"), integer("bytes")
	perColumn, zeros := broadcast(argument("perColumn")), newUniform().clear()
	repeat("row", integer("rows"), func() {
		r, products := broadcast(at(inverse)), newVector().clear()
		eachVector("direct", bytes, func(j general) {
			d, in := load(dy, j), load(x, j)
			d.keepWherePositive(load(y, j), zeros)
			sum := load(dBias, j)
			fadd.binary(sum, sum, d)
			sum.store(dBias, j)
			fmul.binary(d, d, r)
			sum = load(dGain, j)
			fmla.binary(sum, d, in)
			sum.store(dGain, j)
			fmul.binary(d, d, load(gain, j))
			d.store(dx, j)
			fmla.binary(products, d, in)
		})
		along := acrossLanes(fadd, products)
		for _, factor := range []vector{r, r, perColumn} {
			fmul.binary(along, along, factor)
		}
		eachVector("project", bytes, func(j general) {
			d := load(dx, j)
			fmls.binary(d, along, load(x, j))
			d.store(dx, j)
		})
		emit("ADD $4, %v", inverse)
		for _, cursor := range []general{dx, dy, y, x} {
			emit("ADD %v, %v", bytes, cursor)
		}
	})
	emit("RET")
}
