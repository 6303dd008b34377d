package placement_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/search"
)

func mixed(tb testing.TB, jobs, devices, capacity int, rng *rand.Rand) (*placement.Instance, envs.Solution) {
	tb.Helper()
	g := gen.DefaultPlacementGenerator()
	g.Jobs, g.Devices, g.Speeds, g.Work = jobs, devices, []float32{1, 2, 4, 8}, []int{3, 200}
	instance, err := placement.NewInstance(g.Generate(rng), capacity)
	if err != nil {
		tb.Fatal(err)
	}
	onCloud := envs.Solution{Choices: slices.Repeat([]int32{int32(instance.Cloud())}, instance.Tasks())}
	instance.Decoder()(&onCloud)
	return instance, onCloud
}

func TestAWalksRunningTotalsAreThoseOfItsSolution(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, capacity := range []int{0, 1, 9} {
		instance, start := mixed(t, 6, 5, capacity, rng)
		walker, decode, seen := instance.Describe().Walker(), instance.Decoder(), map[envs.Objectives]bool{}
		walker.Begin(start, envs.Only(0).Within(1, start.Cost/2), instance.Scale(), rng)
		for range 3000 {
			quick, _ := walker.Step(0)
			decoded := walker.Solution()
			decode(&decoded)
			if !slices.Equal(decoded.Choices, walker.Solution().Choices) {
				t.Fatalf("%v breaks the capacity %d", walker.Solution().Choices, capacity)
			}
			seen[quick] = true
			if math.Abs(quick.Time-decoded.Time)+math.Abs(quick.Cost-decoded.Cost) > 1e-6 {
				t.Fatalf("capacity %d: the walker is at %+v, and its solution at %+v", capacity, quick, decoded.Objectives)
			}
		}
		if len(seen) < 20 {
			t.Errorf("capacity %d: the walk passed only %d points", capacity, len(seen))
		}
	}
}

// exactFront tries every placement.
func exactFront(instance *placement.Instance) []envs.Objectives {
	var points []envs.Objectives
	decode, devices, tasks := instance.Decoder(), len(instance.Devices()), instance.Tasks()
	s := envs.Solution{Choices: make([]int32, tasks)}
	for code := range int(math.Pow(float64(devices), float64(tasks))) {
		for task := range tasks {
			s.Choices[task], code = int32(code%devices), code/devices
		}
		decode(&s)
		points = append(points, pareto.Rounded(s.Objectives))
	}
	return pareto.NonDominated(points)
}

func TestSearchComesCloseToTheExactFront(t *testing.T) {
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(2, seed))
		instance, start := mixed(t, 3, 2, int(seed%2)*4, rng)
		found, err := search.Improving{Moves: 100_000}.Improve(t.Context(), instance, []envs.Solution{start}, rng)
		if err != nil {
			t.Fatal(err)
		}
		var points []envs.Objectives
		for _, f := range found {
			points = append(points, pareto.Rounded(f.Objectives))
		}
		exact := exactFront(instance)
		corner := envs.Objectives{Time: 1.1 * exact[len(exact)-1].Time, Cost: 1.1 * exact[0].Cost}
		if share := pareto.Hypervolume(points, corner) / pareto.Hypervolume(exact, corner); !(share > 0.995) {
			t.Errorf("seed %d: search has %.4f of the exact front's hypervolume", seed, share)
		}
	}
}

// A move should take about as long on a large instance as on a small one.
func BenchmarkSearch(b *testing.B) {
	const moves = 1_000_000
	for _, size := range []struct{ jobs, capacity int }{{20, 0}, {20, 60}, {80, 0}, {80, 960}} {
		b.Run(fmt.Sprintf("jobs=%d/capacity=%d", size.jobs, size.capacity), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(3, 3))
			instance, start := mixed(b, size.jobs, 10, size.capacity, rng)
			for b.Loop() {
				improving := search.Improving{Moves: moves, Threads: 1}
				if _, err := improving.Improve(b.Context(), instance, []envs.Solution{start}, rng); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/moves, "ns/move")
		})
	}
}
