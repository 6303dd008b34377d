package kernel

import "math"

const normEpsilon = 1e-5

// Norm sets each row of y to ReLU(gain·x/rms(x) + bias), and keeps each row's 1/rms in inverse for NormBackward.
// The length of inverse is the number of rows.
func Norm(y, inverse, x, gain, bias []float32) {
	rows, width := len(inverse), len(gain)
	y, x, bias = y[:rows*width], x[:rows*width], bias[:width]
	if len(x) > 0 && vectorColumns(width) == width {
		norm(&y[0], &inverse[0], &x[0], &gain[0], &bias[0], rows, 4*width, 1/float32(width), normEpsilon)
		return
	}
	normPortable(y, inverse, x, gain, bias)
}

func normPortable(y, inverse, x, gain, bias []float32) {
	width := len(gain)
	for i := range inverse {
		in, out := x[i*width:][:width], y[i*width:][:width]
		r := 1 / float32(math.Sqrt(float64(dot(in, in)/float32(width)+normEpsilon)))
		inverse[i] = r
		for j, v := range in {
			out[j] = max(v*r*gain[j]+bias[j], 0)
		}
	}
}

// NormBackward is the derivative of Norm. It writes dx and adds to dGain and dBias.
func NormBackward(dx, dGain, dBias, dy, y, inverse, x, gain []float32) {
	rows, width := len(inverse), len(gain)
	n := rows * width
	dx, dy, y, x, dGain, dBias = dx[:n], dy[:n], y[:n], x[:n], dGain[:width], dBias[:width]
	if n > 0 && vectorColumns(width) == width {
		normBackward(&dx[0], &dGain[0], &dBias[0], &dy[0], &y[0], &inverse[0], &x[0], &gain[0], rows, 4*width, 1/float32(width))
		return
	}
	normBackwardPortable(dx, dGain, dBias, dy, y, inverse, x, gain)
}

func normBackwardPortable(dx, dGain, dBias, dy, y, inverse, x, gain []float32) {
	width := len(gain)
	for i, r := range inverse {
		in, out := x[i*width:][:width], dx[i*width:][:width]
		for j, v := range in {
			d := dy[i*width+j]
			if !(y[i*width+j] > 0) {
				d = 0
			}
			dBias[j] += d
			dGain[j] += d * v * r
			out[j] = d * gain[j] * r
		}
		addScaled(out, in, -dot(out, in)*r*r/float32(width))
	}
}
