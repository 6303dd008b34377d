package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cursors point at the first row of the current tile.
type cursors struct {
	c, a, start, gate        reg.Register
	step, rowStep, depthStep reg.Register
}

// panel emits the product for a strip of columns, in tiles of the given heights, tallest first.
func panel(columns int, heights []int) {
	function(fmt.Sprintf("panel%d", columns),
		"func(c, a, b, start, gate *float32, startRows *int32, m, k, step, rowStep, depthStep, startStep int, floor float32)")
	p := cursors{
		c: integer("c"), a: integer("a"), start: integer("start"), gate: integer("gate"),
		step: integer("step"), rowStep: integer("rowStep"), depthStep: integer("depthStep"),
	}
	m := integer("m")
	for _, height := range heights {
		name := fmt.Sprintf("rows%d", height)
		build.Label(name)
		build.CMPQ(m, operand.U8(height))
		build.JLT(operand.LabelRef(name + "_done"))
		sums := p.begin(name, height, 4*columns/vectorBytes)
		p.accumulate(name, sums)
		p.store(name, sums)
		build.SUBQ(operand.U8(height), m)
		build.JMP(operand.LabelRef(name))
		build.Label(name + "_done")
	}
	finish()
}

// begin loads the tile's first values: from the next rows of start or, with startRows, from those that it names.
func (p cursors) begin(name string, height, vectors int) [][]reg.VecVirtual {
	sums, index := make([][]reg.VecVirtual, height), integer("startRows")
	build.TESTQ(index, index)
	build.JNZ(operand.LabelRef(name + "_gather"))
	for i := range sums {
		for j := range vectors {
			sums[i] = append(sums[i], load(at(p.start).Offset(j*vectorBytes)))
		}
		build.ADDQ(address("startStep"), p.start)
	}
	build.JMP(operand.LabelRef(name + "_begun"))

	build.Label(name + "_gather")
	for i, row := range sums {
		offset := build.GP64()
		build.MOVLQSX(at(index).Offset(4*i), offset)
		build.IMULQ(p.step, offset)
		for j, sum := range row {
			build.VMOVUPS(indexed(p.start, offset).Offset(j*vectorBytes), sum)
		}
	}
	build.ADDQ(operand.U8(4*height), address("startRows"))
	build.Label(name + "_begun")
	return sums
}

// rows returns the addresses of the tile's rows of a, and the registers that move them along. One serves five rows.
func (p cursors) rows(height int) (rows []operand.Mem, bases []reg.Register) {
	triple := build.GP64()
	if height > 3 {
		build.LEAQ(scaled(p.rowStep, p.rowStep, 2), triple)
	}
	for len(rows) < height {
		a := build.GP64()
		if len(rows) == 0 {
			build.MOVQ(p.a, a)
		} else {
			build.LEAQ(rows[len(rows)-1], a)
			build.ADDQ(p.rowStep, a)
		}
		rows = append(rows,
			at(a), indexed(a, p.rowStep), scaled(a, p.rowStep, 2), indexed(a, triple), scaled(a, p.rowStep, 4))
		bases = append(bases, a)
	}
	return rows, bases
}

// accumulate adds the products to each sum in order of depth, so a tile's shape has no effect on the result.
func (p cursors) accumulate(name string, sums [][]reg.VecVirtual) {
	height, vectors := len(sums), len(sums[0])
	rows, bases := p.rows(height)
	b := integer("b")
	repeat(name+"_depth", integer("k"), func() {
		// The factors of the tile's shorter side stay in registers, and those of the longer pass through one.
		left, right := make([]reg.VecVirtual, height), make([]reg.VecVirtual, vectors)
		for n := range height * vectors {
			i, j := n/vectors, n%vectors
			if height < vectors {
				i, j = n%height, n/height
			}
			if left[i] == nil {
				left[i] = broadcast(rows[i])
			}
			if right[j] == nil {
				right[j] = load(at(b).Offset(j * vectorBytes))
			}
			build.VFMADD231PS(right[j], left[i], sums[i][j])
		}
		for _, a := range bases {
			build.ADDQ(p.depthStep, a)
		}
		build.ADDQ(p.step, b)
	})
	for range sums {
		build.ADDQ(p.rowStep, p.a)
	}
}

func (p cursors) store(name string, sums [][]reg.VecVirtual) {
	build.TESTQ(p.gate, p.gate)
	build.JZ(operand.LabelRef(name + "_store"))
	zeros := zero()
	for _, row := range sums {
		for j, sum := range row {
			keepWherePositive(sum, at(p.gate).Offset(j*vectorBytes), zeros)
		}
		build.ADDQ(p.step, p.gate)
	}
	build.Label(name + "_store")
	floor := broadcast(address("floor"))
	for _, row := range sums {
		for j, sum := range row {
			build.VMAXPS(sum, floor, sum) // in this order a NaN survives
			build.VMOVUPS(sum, at(p.c).Offset(j*vectorBytes))
		}
		build.ADDQ(p.step, p.c)
	}
}

func dotRows() {
	function("dotRows", "func(dst, x, w *float32, rows, bytes int)")
	dst, x, w, bytes := integer("dst"), integer("x"), integer("w"), integer("bytes")
	repeat("row", integer("rows"), func() {
		sum := zero()
		eachVector("column", bytes, func(j reg.Register) {
			build.VFMADD231PS(indexed(w, j), load(indexed(x, j)), sum)
		})
		sumLanes(sum)
		build.VMOVSS(sum.AsX(), at(dst))
		build.ADDQ(operand.U8(4), dst)
		build.ADDQ(bytes, x)
	})
	finish()
}
