package plot

import (
	"maps"
	"testing"

	"gonum.org/v1/plot/plotter"

	"github.com/ppotrain/ppotrain/logs"
)

func TestATaskStandsRightOfItsDeepestParent(t *testing.T) {
	rows := []logs.Placement{{Task: 0}, {Task: 1}, {Task: 2}, {Task: 3}}
	edges := []logs.Edge{{From: 3, To: 1}, {From: 3, To: 0}, {From: 1, To: 0}, {From: 3, To: 2}}
	want := map[int]plotter.XY{3: {}, 1: {X: 1}, 2: {X: 1, Y: 1}, 0: {X: 2}}
	if got := byDepth(rows, edges); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
