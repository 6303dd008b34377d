package main

import "fmt"

// cursors point at the first row of the current tile.
type cursors struct {
	c, a, start, gate, startRows        general
	step, rowStep, depthStep, startStep general
}

// panel emits the product for a strip of columns, in tiles of the given heights, tallest first.
func panel(columns int, heights []int) {
	function(fmt.Sprintf("panel%d", columns),
		"(c, a, b, start, gate *float32, startRows *int32, m, k, step, rowStep, depthStep, startStep int, floor float32)")
	p := cursors{
		integer("c"), integer("a"), integer("start"), integer("gate"), integer("startRows"),
		integer("step"), integer("rowStep"), integer("depthStep"), integer("startStep"),
	}
	m := integer("m")
	for _, height := range heights {
		name := fmt.Sprintf("rows%d", height)
		label(name)
		emit("CMP $%d, %v", height, m)
		emit("BLT %s_done", name)
		scope(func() {
			sums := make([][]vector, height)
			for i := range sums {
				for range 4 * columns / vectorBytes {
					sums[i] = append(sums[i], newVector())
				}
			}
			for _, stage := range []func(string, [][]vector){p.begin, p.accumulate, p.store} {
				scope(func() { stage(name, sums) })
			}
		})
		emit("SUB $%d, %v", height, m)
		emit("B %s", name)
		label(name + "_done")
	}
	emit("RET")
}

// begin loads the tile's first values: from the next rows of start or, with startRows, from those that it names.
func (p cursors) begin(name string, sums [][]vector) {
	emit("CBNZ %v, %s_gather", p.startRows, name)
	for _, row := range sums {
		for j, sum := range row {
			sum.read(p.start, j)
		}
		emit("ADD %v, %v", p.startStep, p.start)
	}
	emit("B %s_begun", name)

	label(name + "_gather")
	from := newGeneral()
	for _, row := range sums {
		emit("MOVW.P 4(%v), %v", p.startRows, from)
		emit("MUL %v, %v", p.step, from)
		emit("ADD %v, %v", p.start, from)
		for j, sum := range row {
			sum.read(from, j)
		}
	}
	label(name + "_begun")
}

// accumulate adds the products to each sum in order of depth, so a tile's shape has no effect on the result.
func (p cursors) accumulate(name string, sums [][]vector) {
	rows := make([]general, len(sums))
	for i := range rows {
		rows[i] = newGeneral()
		emit("MOVD %v, %v", p.a, rows[i])
		emit("ADD %v, %v", p.rowStep, p.a)
	}
	b, depth := integer("b"), newGeneral()
	emit("MOVD ZR, %v", depth)
	repeat(name+"_depth", integer("k"), func() {
		var left []vector
		for _, row := range rows {
			left = append(left, first(at(row)+at(depth)))
		}
		right := newVector()
		for j := range sums[0] {
			right.read(b, j)
			for i := range sums {
				fmlaFirst.binary(sums[i][j], right, left[i])
			}
		}
		emit("ADD %v, %v", p.depthStep, depth)
		emit("ADD %v, %v", p.step, b)
	})
}

func (p cursors) store(name string, sums [][]vector) {
	emit("CBZ %v, %s_store", p.gate, name)
	gate, zeros := newVector(), newUniform().clear()
	for _, row := range sums {
		for j, sum := range row {
			sum.keepWherePositive(gate.read(p.gate, j), zeros)
		}
		emit("ADD %v, %v", p.step, p.gate)
	}
	label(name + "_store")
	floor := broadcast(argument("floor"))
	for _, row := range sums {
		for j, sum := range row {
			sum.raiseTo(floor)
			sum.write(p.c, j)
		}
		emit("ADD %v, %v", p.step, p.c)
	}
}

func dotRows() {
	function("dotRows", "(dst, x, w *float32, rows, bytes int)")
	dst, x, w, bytes := integer("dst"), integer("x"), integer("w"), integer("bytes")
	repeat("row", integer("rows"), func() {
		sum := newVector().clear()
		eachVector("column", bytes, func(j general) { fmla.binary(sum, load(x, j), load(w, j)) })
		acrossLanes(fadd, sum).storeFirst(at(dst))
		emit("ADD $4, %v", dst)
		emit("ADD %v, %v", bytes, x)
	})
	emit("RET")
}
