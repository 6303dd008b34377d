package pareto_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

func TestMain(m *testing.M) {
	// A fixed seed, which -rapid.seed still overrides.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func point(time, cost float64) envs.Objectives { return envs.Objectives{Time: time, Cost: cost} }

func ExampleHypervolume() {
	points := []envs.Objectives{{Time: 1, Cost: 3}, {Time: 3, Cost: 3}, {Time: 2, Cost: 1}}
	fmt.Println(pareto.Indices(points), pareto.Hypervolume(points, envs.Objectives{Time: 4, Cost: 4}))
	// Output: [0 2] 7
}

// A small grid makes ties and duplicates common.
var (
	gridPoint = rapid.Custom(func(t *rapid.T) envs.Objectives {
		return point(float64(rapid.IntRange(0, 8).Draw(t, "time")), float64(rapid.IntRange(0, 8).Draw(t, "cost")))
	})
	gridPoints = rapid.SliceOfN(gridPoint, 0, 25)
)

func TestHypervolumeCountsTheDominatedCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points, reference, cells := gridPoints.Draw(t, "points"), gridPoint.Draw(t, "reference"), 0.0
		for time := 0.0; time < reference.Time; time++ {
			for cost := 0.0; cost < reference.Cost; cost++ {
				if slices.ContainsFunc(points, func(p envs.Objectives) bool { return p.Time <= time && p.Cost <= cost }) {
					cells++
				}
			}
		}
		if got := pareto.Hypervolume(points, reference); got != cells {
			t.Fatalf("got %g, want %g", got, cells)
		}
	})
}

func TestSortFrontsPeelsLikeBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := gridPoints.Draw(t, "points")
		var left []int
		for i := range points {
			left = append(left, i)
		}
		for rank, layer := range pareto.SortFronts(points) {
			want := slices.DeleteFunc(slices.Clone(left), func(i int) bool {
				return slices.ContainsFunc(left, func(j int) bool {
					a, b := points[j], points[i]
					return (a.Time < b.Time && a.Cost <= b.Cost) || (a.Time <= b.Time && a.Cost < b.Cost)
				})
			})
			if !slices.Equal(slices.Sorted(slices.Values(layer)), want) {
				t.Fatalf("layer %d is %v, want %v", rank, layer, want)
			}
			var front []envs.Objectives
			for _, i := range layer {
				front = append(front, points[i])
			}
			if got := pareto.NonDominated(points); rank == 0 && !slices.Equal(got, slices.Compact(front)) {
				t.Fatalf("NonDominated gave %v for the first layer %v", got, layer)
			}
			left = slices.DeleteFunc(left, func(i int) bool { return slices.Contains(want, i) })
		}
		if len(left) > 0 {
			t.Fatalf("points %v are in no layer", left)
		}
	})
}

func TestRoundingHidesOnlyTheOrderOfASum(t *testing.T) {
	a, b, c := 0.1, 0.2, 0.3
	one, other := point(a+b+c, 1), point(c+b+a, 1)
	if one == other || pareto.Rounded(one) != pareto.Rounded(other) {
		t.Errorf("%v and %v should differ until they are rounded", one, other)
	}
	if pareto.Rounded(point(1, 1)) == pareto.Rounded(point(1, 1+1e-9)) {
		t.Error("a difference in the tenth digit was lost")
	}
}

func TestSolutionsKeepsTheFirstOfEqualOnes(t *testing.T) {
	var all []envs.Solution
	for i, p := range []envs.Objectives{point(2, 1), point(1, 5), point(2, 1), point(3, 1), point(1, 5)} {
		all = append(all, envs.Solution{Objectives: p, Choices: []int32{int32(i)}})
	}
	var kept []int32
	for _, s := range pareto.Solutions(all) {
		kept = append(kept, s.Choices...)
	}
	if !slices.Equal(kept, []int32{1, 0}) {
		t.Errorf("kept the solutions %v", kept)
	}
}
