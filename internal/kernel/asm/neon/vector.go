package main

import "math"

const vectorBytes = 32

// vector is eight lanes, as the numbers of two NEON registers. If all the lanes are equal, one register is both.
type vector [2]int

func newUniform() vector {
	if used.neon == 32 {
		panic("out of NEON registers")
	}
	used.neon++
	return vector{used.neon - 1, used.neon - 1}
}

func newVector() vector { return vector{newUniform()[0], newUniform()[0]} }

// like returns a new vector with as many registers as v.
func like(v vector) vector {
	if v.halves() == 1 {
		return newUniform()
	}
	return newVector()
}

func (v vector) halves() int {
	if v[0] == v[1] {
		return 1
	}
	return 2
}

// instruction works on four lanes of 32 bits. Go's assembler lacks most of those for floats, so all are written as
// words, with Arm's syntax beside them.
type instruction struct {
	name   string
	opcode uint32
}

var (
	fadd      = instruction{"fadd", 0x4e20d400}
	fsub      = instruction{"fsub", 0x4ea0d400}
	fmul      = instruction{"fmul", 0x6e20dc00}
	fdiv      = instruction{"fdiv", 0x6e20fc00}
	fmax      = instruction{"fmax", 0x4e20f400}
	fmla      = instruction{"fmla", 0x4e20cc00}    // d += a·b, rounded once
	fmls      = instruction{"fmls", 0x4ea0cc00}    // d -= a·b, rounded once
	fmlaFirst = instruction{"fmla[0]", 0x4f801000} // fmla with b's first lane in every lane
	fcmgt     = instruction{"fcmgt", 0x6ea0e400}   // all ones where a > b
	fsqrt     = instruction{"fsqrt", 0x6ea1f800}
	fcvtns    = instruction{"fcvtns", 0x4e21a800} // to the nearest integer
	scvtf     = instruction{"scvtf", 0x4e21d800}  // from an integer
	add       = instruction{"add", 0x4ea08400}
	and       = instruction{"and", 0x4e201c00}
	orr       = instruction{"orr", 0x4ea01c00}
	eor       = instruction{"eor", 0x6e201c00}
	bit       = instruction{"bit", 0x6ea01c00} // d takes a's bits where b's are set
)

// binary emits d = a op b.
func (i instruction) binary(d, a, b vector) {
	for h := range d.halves() {
		emit("WORD $0x%08x // %s v%d, v%d, v%d", i.opcode|uint32(b[h]<<16|a[h]<<5|d[h]), i.name, d[h], a[h], b[h])
	}
}

// unary emits d = op a.
func (i instruction) unary(d, a vector) {
	for h := range d.halves() {
		emit("WORD $0x%08x // %s v%d, v%d", i.opcode|uint32(a[h]<<5|d[h]), i.name, d[h], a[h])
	}
}

func (v vector) set(to vector) vector {
	orr.binary(v, to, to)
	return v
}

func (v vector) clear() vector {
	eor.binary(v, v, v)
	return v
}

// read loads the vector that is so many whole vectors past base.
func (v vector) read(base general, index int) vector {
	emit("FLDPQ %d(%v), (F%d, F%d)", index*vectorBytes, base, v[0], v[1])
	return v
}

func (v vector) write(base general, index int) {
	emit("FSTPQ (F%d, F%d), %d(%v)", v[0], v[1], index*vectorBytes, base)
}

func load(base, offset general) vector {
	v := newVector()
	scope(func() { v.read(plus(base, offset), 0) })
	return v
}

func (v vector) store(base, offset general) { scope(func() { v.write(plus(base, offset), 0) }) }

// storeFirst stores one lane.
func (v vector) storeFirst(operand string) { emit("FMOVS F%d, %s", v[0], operand) }

func at(base general) string { return "(" + base.String() + ")" }

// first loads one lane, and zeroes the others.
func first(operand string) vector {
	v := newUniform()
	emit("FMOVS %s, F%d", operand, v[0])
	return v
}

func broadcast(operand string) vector {
	v := first(operand)
	emit("VDUP V%d.S[0], V%[1]d.S4", v[0])
	return v
}

func constant(value float32) vector {
	v := newUniform()
	scope(func() {
		r := newGeneral()
		emit("MOVD $0x%08x, %v // %g", math.Float32bits(value), r, value)
		emit("VDUP %v, V%d.S4", r, v[0])
	})
	return v
}

// acrossLanes combines v's eight lanes in the order of AVX2: those four apart, then two, then one.
func acrossLanes(combine instruction, v vector) vector {
	all := newUniform()
	scope(func() {
		other := newUniform()
		combine.binary(all, vector{v[0]}, vector{v[1]})
		emit("VEXT $8, V%d.B16, V%[1]d.B16, V%d.B16", all[0], other[0])
		combine.binary(all, all, other)
		emit("VREV64 V%d.S4, V%d.S4", all[0], other[0])
		combine.binary(all, all, other)
	})
	return all
}

// raiseTo raises the lanes that are below floor. Unlike fmax, and like AVX2, it leaves -0 as it is at a floor of 0.
func (v vector) raiseTo(floor vector) {
	scope(func() {
		below := newVector()
		fcmgt.binary(below, floor, v)
		bit.binary(v, floor, below)
	})
}

// keepWherePositive zeroes the lanes whose gate is not above zero. It overwrites gate.
func (v vector) keepWherePositive(gate, zeros vector) {
	fcmgt.binary(gate, gate, zeros)
	and.binary(v, v, gate)
}
