package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// The most ticks that a linear axis has.
const usualTicks, fineTicks = 5, 9

// negligible is the size below which a value counts as zero, since its margins and ticks could underflow.
const negligible = 1e-100

func (p *Panel) frame(axis *plot.Axis, wide, whole bool) {
	switch {
	case wide && axis.Min > negligible && axis.Max > 5*axis.Min && axis.Max < 1/negligible:
		frameLogarithmic(axis)
	case p.Fine:
		frame(axis, whole, fineTicks)
	default:
		frame(axis, whole, usualTicks)
	}
}

// frame gives an axis a margin and round ticks. If all its values coincide, it opens a range around them.
func frame(axis *plot.Axis, whole bool, most float64) {
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 0, 1
	}
	size := max(math.Abs(axis.Min), math.Abs(axis.Max))
	margin := 0.07 * (axis.Max - axis.Min)
	if axis.Max-axis.Min <= 1e-6*size || size < negligible {
		margin = 0.01 * size
		if size < negligible || whole {
			margin = 1
		}
	}
	axis.Min -= margin
	axis.Max += margin

	rough := (axis.Max - axis.Min) / most
	if whole {
		rough = max(rough, 1)
	}
	power := math.Floor(math.Log10(rough))
	step := math.Pow(10, power)
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	var ticks plot.ConstantTicks
	for i := math.Ceil(axis.Min / step); i*step <= axis.Max && len(ticks) < 10; i++ {
		label := strconv.FormatFloat(i*step+0, 'f', max(0, -int(math.Floor(math.Log10(step)+1e-9))), 64)
		if len(label) > 9 {
			label = strconv.FormatFloat(i*step+0, 'g', 7, 64)
		}
		ticks = append(ticks, plot.Tick{Value: i * step, Label: label})
	}
	axis.Tick.Marker = ticks
}

// frameLogarithmic is frame for an axis of positive values, with ticks at 1, 2 and 5 times the powers of ten.
func frameLogarithmic(axis *plot.Axis) {
	margin := math.Pow(axis.Max/axis.Min, 0.07)
	axis.Min /= margin
	axis.Max *= margin
	axis.Scale = plot.LogScale{}
	var all, ticks plot.ConstantTicks
	for power := int(math.Floor(math.Log10(axis.Min))); math.Pow10(power) < axis.Max; power++ {
		for _, digit := range []float64{1, 2, 5} {
			if v := digit * math.Pow10(power); v >= axis.Min && v <= axis.Max {
				all = append(all, plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'g', 7, 64)})
			}
		}
	}
	for i := 0; i < len(all); i += 1 + len(all)/10 {
		ticks = append(ticks, all[i])
	}
	axis.Tick.Marker = ticks
}
