package kernel

import "unsafe"

// AddRows adds, for each e in order, scale[e] times row from[e] of src to row to[e] of dst. A nil scale is all
// ones. It serves as gather, scatter, message passing and pooling, and with to and from swapped as their
// derivatives.
func AddRows(dst, src []float32, width int, to, from []int32, scale []float32) {
	if len(to) == 0 {
		return
	}
	from = from[:len(to)]
	columns := vectorColumns(width)
	if columns > 0 {
		scales, scaleStep := &one[0], 0
		if scale != nil {
			scales, scaleStep = &scale[:len(to)][0], 4
		}
		var inside bool
		d, s, dstRows, srcRows := &dst[0], &src[0], len(dst)/width, len(src)/width
		switch {
		case columns == 48 && wide():
			inside = addRows48Wide(d, s, &to[0], &from[0], scales, scaleStep, len(to), dstRows, srcRows, 4*width, 4*columns)
		case columns == 32 && wide():
			inside = addRows32Wide(d, s, &to[0], &from[0], scales, scaleStep, len(to), dstRows, srcRows, 4*width, 4*columns)
		default:
			inside = addRows(d, s, &to[0], &from[0], scales, scaleStep, len(to), dstRows, srcRows, 4*width, 4*columns)
		}
		if !inside {
			panic("kernel: row index out of range")
		}
	}
	if columns < width {
		addRowsPortable(dst, src, width, to, from, scale, columns)
	}
}

func addRowsPortable(dst, src []float32, width int, to, from []int32, scale []float32, first int) {
	for e := range to {
		factor := float32(1)
		if scale != nil {
			factor = scale[e]
		}
		i, j := int(to[e]), int(from[e])
		addScaled(dst[i*width+first:(i+1)*width:len(dst)], src[j*width+first:(j+1)*width:len(src)], factor)
	}
}

func addScaled(dst, src []float32, factor float32) {
	for j, v := range src[:len(dst)] {
		dst[j] += factor * v
	}
}

var firstRow = []int32{0}

// Add adds src to dst.
func Add(dst, src []float32) {
	if len(dst) > 0 {
		AddRows(dst, src, len(dst), firstRow, firstRow, nil)
	}
}

// Mismatch returns the first index at which a and b differ, or else the length of the shorter. A NaN may pass for
// equal to itself.
func Mismatch[T float32 | int32](a, b []T) int {
	n, i := min(len(a), len(b)), 0
	if columns := vectorColumns(n); columns > 0 && a[0] == b[0] {
		i = mismatch((*uint32)(unsafe.Pointer(&a[0])), (*uint32)(unsafe.Pointer(&b[0])), 4*columns) / 4
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}
