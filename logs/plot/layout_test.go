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

func TestOnlyChainsOfOneLengthAreDrawnAsJobs(t *testing.T) {
	rows := []logs.Placement{{Task: 0}, {Task: 1}, {Task: 2}, {Task: 3}}
	want := map[int]plotter.XY{0: {}, 1: {X: 1}, 2: {Y: 1}, 3: {X: 1, Y: 1}}
	got, suits := byJob(rows, []logs.Edge{{From: 0, To: 1}, {From: 0, To: 2}, {From: 2, To: 3}})
	if !suits || !maps.Equal(got, want) {
		t.Errorf("got %v, %t, want %v", got, suits, want)
	}
	for name, edges := range map[string][]logs.Edge{
		"no edges":       nil,
		"one chain":      {{From: 0, To: 1}, {From: 1, To: 2}, {From: 2, To: 3}},
		"unequal chains": {{From: 0, To: 1}, {From: 1, To: 2}},
	} {
		if _, suits := byJob(rows, edges); suits {
			t.Errorf("%s: drawn as jobs", name)
		}
	}
}
