package kernel

import "math"

// Product describes the [M,N] matrix start + A·B, with the activations that are cheap to fuse into it.
type Product struct {
	M, N, K    int
	A          []float32 // [M,K], or [K,M] with TransposeA
	B          []float32 // [K,N]
	TransposeA bool
	Bias       []float32 // [N]; each row starts from it
	BiasRows   []int32   // [M]; with it Bias has many rows, and row i starts from the row BiasRows[i]
	Accumulate bool      // start from the destination instead
	ReLU       bool      // clamp the result at zero
	Gate       []float32 // [M,N]; the result is zero wherever Gate is not positive, which is ReLU's derivative
}

// depthBlock keeps the rows of A and B that a transposed product revisits within the first-level cache.
const depthBlock = 96

// Into writes the product to dst.
func (p *Product) Into(dst []float32) {
	if !p.TransposeA {
		p.multiply(dst, p.K, 1)
		return
	}
	rest := *p
	for ; rest.K > depthBlock; rest.K -= depthBlock {
		block := rest
		block.K, block.ReLU, block.Gate = depthBlock, false, nil
		block.multiply(dst, 1, p.M)
		rest.A, rest.B, rest.Accumulate = rest.A[depthBlock*p.M:], rest.B[depthBlock*p.N:], true
	}
	rest.multiply(dst, 1, p.M)
}

var one = []float32{1}

// SumRows adds the rows of x to dst, which is one row wide.
func SumRows(dst, x []float32) {
	p := Product{M: 1, N: len(dst), K: len(x) / len(dst), A: one, B: x, Accumulate: true}
	p.multiply(dst, 0, 0)
}

// multiply reads element (i,k) of the left matrix at A[i*rowStep+k*depthStep].
func (p *Product) multiply(dst []float32, rowStep, depthStep int) {
	if p.M == 0 {
		return
	}
	dst = dst[:p.M*p.N]
	columns := 0
	if vectorized() && p.K > 0 {
		columns = p.multiplyPanels(dst, rowStep, depthStep)
	}
	if columns < p.N {
		p.multiplyPortable(dst, rowStep, depthStep, columns)
	}
}

var (
	zeroRow  [6 * lanes]float32 // as wide as the widest panel
	minusInf = float32(math.Inf(-1))
)

// multiplyPanels computes the columns that fill whole vectors, and returns their count.
func (p *Product) multiplyPanels(dst []float32, rowStep, depthStep int) int {
	_, _ = p.A[(p.M-1)*rowStep+(p.K-1)*depthStep], p.B[p.K*p.N-1]
	floor := minusInf
	if p.ReLU {
		floor = 0
	}
	var startRows *int32
	if p.BiasRows != nil && !p.Accumulate {
		for _, row := range p.BiasRows[:p.M] {
			_ = p.Bias[int(row)*p.N+p.N-1]
		}
		startRows = &p.BiasRows[0]
	}
	step, rowStep, depthStep := 4*p.N, 4*rowStep, 4*depthStep // in bytes
	column := 0
	for p.N-column >= lanes {
		start, startStep := &zeroRow[0], 0
		if p.Accumulate {
			start, startStep = &dst[column], p.N
		} else if p.Bias != nil {
			start = &p.Bias[:p.N][column]
		}
		var gate *float32
		if p.Gate != nil {
			gate = &p.Gate[:len(dst)][column]
		}
		c, a, b := &dst[column], &p.A[0], &p.B[column]
		switch left := p.N - column; {
		case left%32 >= 16 && left >= 48 && wide():
			panel48Wide(c, a, b, start, gate, startRows, p.M, p.K, step, rowStep, depthStep, 4*startStep, floor)
			column += 48
		case left >= 32 && wide():
			panel32Wide(c, a, b, start, gate, startRows, p.M, p.K, step, rowStep, depthStep, 4*startStep, floor)
			column += 32
		case left >= 32:
			panel32(c, a, b, start, gate, startRows, p.M, p.K, step, rowStep, depthStep, 4*startStep, floor)
			column += 32
		case left >= 16 && wide():
			panel16Wide(c, a, b, start, gate, startRows, p.M, p.K, step, rowStep, depthStep, 4*startStep, floor)
			column += 16
		case left >= 16:
			panel16(c, a, b, start, gate, startRows, p.M, p.K, step, rowStep, depthStep, 4*startStep, floor)
			column += 16
		default:
			panel8(c, a, b, start, gate, startRows, p.M, p.K, step, rowStep, depthStep, 4*startStep, floor)
			column += 8
		}
	}
	return column
}

// multiplyPortable computes the columns from first on.
func (p *Product) multiplyPortable(dst []float32, rowStep, depthStep, first int) {
	for i := range p.M {
		row := dst[i*p.N+first : (i+1)*p.N]
		switch {
		case p.Accumulate:
		case p.BiasRows != nil:
			copy(row, p.Bias[int(p.BiasRows[i])*p.N:][first:p.N])
		case p.Bias != nil:
			copy(row, p.Bias[first:p.N])
		default:
			clear(row)
		}
		a := func(k int) float32 { return p.A[i*rowStep+k*depthStep] }
		b := func(k int) []float32 { return p.B[k*p.N+first:][:len(row)] }
		k := 0
		for ; k+4 <= p.K; k += 4 {
			a0, a1, a2, a3 := a(k), a(k+1), a(k+2), a(k+3)
			b0, b1, b2, b3 := b(k), b(k+1), b(k+2), b(k+3)
			for j := range row {
				row[j] += a0*b0[j] + a1*b1[j] + (a2*b2[j] + a3*b3[j])
			}
		}
		for ; k < p.K; k++ {
			addScaled(row, b(k), a(k))
		}
		if p.ReLU {
			for j, v := range row {
				row[j] = max(v, 0)
			}
		}
		if p.Gate != nil {
			for j, gate := range p.Gate[i*p.N+first:][:len(row)] {
				if !(gate > 0) {
					row[j] = 0
				}
			}
		}
	}
}

// Transpose writes the transpose of the [rows,columns] matrix src to dst.
func Transpose(dst, src []float32, rows, columns int) {
	i := 0
	for ; i+4 <= rows; i += 4 {
		a := src[i*columns:][:columns]
		b, c, d := src[(i+1)*columns:][:len(a)], src[(i+2)*columns:][:len(a)], src[(i+3)*columns:][:len(a)]
		for j := range a {
			four := dst[j*rows+i : j*rows+i+4 : j*rows+i+4]
			four[0], four[1], four[2], four[3] = a[j], b[j], c[j], d[j]
		}
	}
	for ; i < rows; i++ {
		for j, v := range src[i*columns:][:columns] {
			dst[j*rows+i] = v
		}
	}
}

// DotRows sets each dst[i] to the dot product of w and row i of x.
func DotRows(dst, x, w []float32) {
	width := len(w)
	x = x[:len(dst)*width]
	if len(x) > 0 && vectorColumns(width) == width {
		dotRows(&dst[0], &x[0], &w[0], len(dst), 4*width)
		return
	}
	dotRowsPortable(dst, x, w)
}

func dotRowsPortable(dst, x, w []float32) {
	for i := range dst {
		dst[i] = dot(x[i*len(w):][:len(w)], w)
	}
}

func dot(a, b []float32) float32 {
	var sum float32
	for j, v := range b[:len(a)] {
		sum += a[j] * v
	}
	return sum
}
