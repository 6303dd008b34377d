package main

import "math"

// exponential loads its constants, and returns what emits exp(max(v, -30)) for v <= 0, as 2^k times a Taylor
// polynomial of the remainder.
func exponential() func(v vector) vector {
	floor, log2e, ln2 := constant(-30), constant(math.Log2E), constant(math.Ln2)
	var terms []vector
	for power := 6; power >= 0; power-- {
		terms = append(terms, constant(float32(1/math.Gamma(float64(power+1)))))
	}
	return func(v vector) vector {
		k, sum, next := like(v), like(v), like(v)
		fmax.binary(v, v, floor)
		fmul.binary(k, v, log2e)
		fcvtns.unary(k, k)
		scvtf.unary(next, k)
		fmls.binary(v, next, ln2)
		sum.set(terms[0])
		for _, term := range terms[1:] {
			fmla.binary(next.set(term), sum, v)
			sum, next = next, sum
		}
		// A NaN converts to zero, which leaves the NaN in place.
		for _, half := range k[:k.halves()] {
			emit("VSHL $23, V%d.S4, V%[1]d.S4", half)
		}
		add.binary(sum, sum, k)
		return sum
	}
}

// exp replaces each x[i] by its exponential. NEON has no masked loads, so it takes the last few one at a time.
func exp() {
	function("exp", "(x *float32, n int)")
	x, n, evaluate := integer("x"), integer("n"), exponential()
	label("whole")
	emit("CMP $8, %v", n)
	emit("BLE element")
	scope(func() { evaluate(newVector().read(x, 0)).write(x, 0) })
	emit("ADD $%d, %v", vectorBytes, x)
	emit("SUB $8, %v", n)
	emit("B whole")
	repeat("element", n, func() {
		evaluate(first(at(x))).storeFirst(at(x))
		emit("ADD $4, %v", x)
	})
	emit("RET")
}

// lastVector returns the byte offset of the last eight of n elements.
func lastVector() general {
	last := integer("n")
	emit("SUB $8, %v", last)
	emit("LSL $2, %v", last)
	return last
}

// eachOverlapping is eachVector for at least eight elements in any number. The last vector may overlap the one
// before it, so doing an element twice must do no harm.
func eachOverlapping(name string, last general, body func(offset general)) {
	eachVector(name, last, body)
	scope(func() { body(last) })
}

// softmax takes at least eight logits, and adds the exponentials up in order.
func softmax() {
	function("softmax", "(p, logits *float32, n int) (top, sum float32)")
	p, logits, last := integer("p"), integer("logits"), lastVector()
	largest := newVector().read(logits, 0)
	eachOverlapping("largest", last, func(j general) { fmax.binary(largest, largest, load(logits, j)) })
	top := acrossLanes(fmax, largest)
	top.storeFirst(result(0))

	evaluate := exponential()
	eachOverlapping("exponential", last, func(j general) {
		v := load(logits, j)
		fsub.binary(v, v, top)
		evaluate(v).store(p, j)
	})

	sum, cursor := newUniform().clear(), integer("p")
	repeat("add", integer("n"), func() {
		fadd.binary(sum, sum, broadcast(at(cursor)))
		emit("ADD $4, %v", cursor)
	})
	sum.storeFirst(result(1))

	inverse, tail := constant(1), load(p, last)
	fdiv.binary(inverse, inverse, sum)
	eachVector("scale", last, func(j general) {
		v := load(p, j)
		fmul.binary(v, v, inverse)
		v.store(p, j)
	})
	fmul.binary(tail, tail, inverse)
	tail.store(p, last)
	emit("RET")
}

// softmaxBackward takes at least eight logits.
func softmaxBackward() {
	function("softmaxBackward", "(d, p, logits *float32, n int, normaliser, entropy, bonus, dLogProb float32)")
	d, p, logits := integer("d"), integer("p"), integer("logits")
	normaliser, entropy := broadcast(argument("normaliser")), broadcast(argument("entropy"))
	bonus, dLogProb := broadcast(argument("bonus")), broadcast(argument("dLogProb"))
	eachOverlapping("vector", lastVector(), func(j general) {
		v := load(logits, j)
		fsub.binary(v, v, normaliser)
		fadd.binary(v, v, entropy)
		fmul.binary(v, v, bonus)
		fsub.binary(v, v, dLogProb)
		fmul.binary(v, v, load(p, j))
		v.store(d, j)
	})
	emit("RET")
}
