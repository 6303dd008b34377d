package main

// addRows returns false at the first row index that is out of range.
func addRows() {
	function("addRows",
		"(dst, src *float32, to, from *int32, scale *float32, scaleStep, count, dstRows, srcRows, step, bytes int) bool")
	scale, scaleStep, step, bytes := integer("scale"), integer("scaleStep"), integer("step"), integer("bytes")
	// rows returns what emits the address of the next row that a list of indices names.
	rows := func(indices, base, count general) func() general {
		return func() general {
			r := newGeneral()
			emit("MOVW.P 4(%v), %v", indices, r)
			emit("CMP %v, %v", count, r)
			emit("BHS outside")
			emit("MUL %v, %v", step, r)
			emit("ADD %v, %v", base, r)
			return r
		}
	}
	nextDst := rows(integer("to"), integer("dst"), integer("dstRows"))
	nextSrc := rows(integer("from"), integer("src"), integer("srcRows"))
	repeat("entry", integer("count"), func() {
		dst, src, factor := nextDst(), nextSrc(), first(at(scale))
		emit("ADD %v, %v", scaleStep, scale)
		eachVector("column", bytes, func(j general) {
			sum := load(dst, j)
			fmlaFirst.binary(sum, load(src, j), factor)
			sum.store(dst, j)
		})
	})
	inside := newGeneral()
	emit("MOVD $1, %v", inside)
	emit("MOVB %v, %s", inside, result(0))
	emit("RET")
	label("outside")
	emit("MOVB ZR, %s", result(0))
	emit("RET")
}

// mismatch counts the leading bytes, in whole vectors, in which a and b are equal.
func mismatch() {
	function("mismatch", "(a, b *uint32, bytes int) int")
	a, b, bytes := integer("a"), integer("b"), integer("bytes")
	var offset general
	eachVector("vector", bytes, func(j general) {
		v, low, high := load(a, j), newGeneral(), newGeneral()
		eor.binary(v, v, load(b, j))
		differs := newUniform()
		orr.binary(differs, vector{v[0]}, vector{v[1]})
		emit("VMOV V%d.D[0], %v", differs[0], low)
		emit("VMOV V%d.D[1], %v", differs[0], high)
		emit("ORR %v, %v", high, low)
		emit("CBNZ %v, done", low)
		offset = j
	})
	label("done")
	emit("MOVD %v, %s", offset, result(0))
	emit("RET")
}
