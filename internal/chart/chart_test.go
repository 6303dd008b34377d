package chart

import (
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

func TestFrameGivesDistinctTicksForAnyRange(t *testing.T) {
	for _, r := range [][2]float64{{0, 0}, {170, 170}, {-3, -3}, {1000, 1000.0000001}, {1000, 1000.002}, {0, 30}, {1e-12, 3e-12}, {-1e18, 1e15}} {
		axis := plot.Axis{Min: r[0], Max: r[1]}
		frame(&axis, false, usualTicks)
		labels := map[string]bool{}
		ticks := axis.Tick.Marker.Ticks(axis.Min, axis.Max)
		for _, tick := range ticks {
			labels[tick.Label] = true
		}
		if !(axis.Min < r[0] && axis.Max > r[1]) || len(labels) < 2 || len(labels) != len(ticks) || labels["-0"] {
			t.Errorf("%v became %g to %g, with the ticks %v", r, axis.Min, axis.Max, ticks)
		}
	}
}

func TestALabelStaysInsideThePanelAndClearOfOthers(t *testing.T) {
	inside := vg.Rectangle{Max: vg.Point{X: 100, Y: 100}}
	at, size := vg.Point{X: 98, Y: 2}, vg.Point{X: 60, Y: 20}
	if box, found := place(at, size, inside, nil); !found || box.Min.X < 0 || box.Min.Y < 0 || box.Max.X > 100 || box.Max.Y > 100 {
		t.Errorf("the label is at %v", box)
	}
	if box, found := place(at, size, inside, []vg.Rectangle{inside}); found {
		t.Errorf("the label is at %v, over another", box)
	}
}
