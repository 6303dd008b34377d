package delaunay

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestOnAGridAMixIsTheTargetAndUsesOnlyItsCell(t *testing.T) {
	rng, levels := rand.New(rand.NewPCG(1, 1)), [3][]float64{{1, 2, 4, 16}, {1, 8, 64}, {32, 45, 1024, 32768}}
	var points []Point
	for _, x := range levels[0] {
		for _, y := range levels[1] {
			for _, z := range levels[2] {
				points = append(points, Point{x, y, z})
			}
		}
	}
	for range 2000 {
		var target, low, high, sum Point
		for axis, own := range levels {
			cell := rng.IntN(len(own) - 1)
			low[axis], high[axis] = own[cell], own[cell+1]
			// Faces, edges and corners are the hard cases.
			target[axis] = [...]float64{low[axis], high[axis], low[axis] + math.Round(rng.Float64()*(high[axis]-low[axis]))}[rng.IntN(3)]
		}
		total := 0.0
		for _, share := range Mix(points, target) {
			total += share.Weight
			for axis, v := range points[share.Index] {
				sum[axis] += share.Weight * v
				if v < low[axis] || v > high[axis] {
					t.Fatalf("%v takes %v of %v, from another cell", target, share.Weight, points[share.Index])
				}
			}
		}
		if miss := math.Abs(sum[0]-target[0]) + math.Abs(sum[1]-target[1]) + math.Abs(sum[2]-target[2]); miss > 1e-6 || math.Abs(total-1) > 1e-9 {
			t.Fatalf("%v is mixed as %v, with weights that add up to %v", target, sum, total)
		}
	}
}

func TestOutsideTheHullThereIsNoMix(t *testing.T) {
	solid, line := []Point{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 4}}, []Point{{1, 1, 2}, {1, 1, 6}}
	for _, c := range []struct {
		points []Point
		target Point
		want   int
	}{
		{solid, Point{1, 1, 1}, 4}, {solid, Point{2, 1, 1}, 3}, {solid, Point{2, 2, 1}, 0}, {solid, Point{-1, 0, 0}, 0},
		{line, Point{1, 1, 3}, 2}, {line, Point{1, 2, 3}, 0}, {line, Point{1, 1, 7}, 0}, {nil, Point{}, 0},
	} {
		if got := Mix(c.points, c.target); len(got) != c.want {
			t.Errorf("%v in %v: got %v, want %d shares", c.target, c.points, got, c.want)
		}
	}
}
