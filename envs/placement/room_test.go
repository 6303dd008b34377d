package placement_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/search"
)

// drawUneven gives a generated instance jobs of any length, and mostly demands and capacities.
func drawUneven(rng *rand.Rand, jobs, devices int) gen.Placement {
	g := gen.DefaultPlacementGenerator()
	g.Jobs, g.Devices, g.Speeds, g.Work = jobs, devices, []float32{1, 4}, []int{0, 50}
	p := g.Generate(rng)
	oneOf := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
	alike := rng.IntN(4) == 0
	for task := range p.Work {
		if task == 0 || rng.IntN(3) == 0 {
			p.Starts = append(p.Starts, int32(task))
		}
		p.Demands = append(p.Demands, 0.3)
		if !alike {
			p.Demands[task] = oneOf(0, 0.1, 0.2, 0.3, 1, 2.5)
		}
	}
	for range devices {
		p.Capacities = append(p.Capacities, oneOf(0.05, 0.3, 0.6, 0.9, 1.3, 3, math.Inf(1)))
	}
	p.Jobs, p.Capacities = len(p.Starts), append(p.Capacities, math.Inf(1))
	return p
}

func fits(p gen.Placement, devices []int32) bool {
	free := slices.Clone(p.Capacities)
	for task, device := range devices {
		free[device] -= p.Demands[task]
	}
	return slices.Min(free) > -1e-9
}

// uneven is the placement environment on the instances of drawUneven.
type uneven struct{ *placement.Settings }

type unevenProblem struct {
	envs.Problem
	envs.Datasets
}

func (u uneven) Problem() (envs.Problem, error) {
	p, err := u.Settings.Problem()
	return unevenProblem{p, p.(envs.Datasets)}, err
}

func (unevenProblem) Generate(rng *rand.Rand) (envs.Instance, error) {
	return placement.NewInstance(drawUneven(rng, 2+rng.IntN(4), 1+rng.IntN(8)), 0)
}

func TestConformanceWithDemands(t *testing.T) { envtest.Run(t, uneven{placement.DefaultSettings()}) }

func TestEveryWayToPlaceKeepsToTheCapacities(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range 200 {
		p := drawUneven(rng, 1+rng.IntN(6), 1+rng.IntN(8))
		instance, err := placement.NewInstance(p, 0)
		if err != nil {
			t.Fatal(err)
		}
		played, err := envs.Play(t.Context(), envs.Chance(), envs.Game{Instance: instance, Goal: envs.TimeWeight(0.5), Rand: rng})
		if err != nil {
			t.Fatal(err)
		}
		aiming, decoded := instance.Describe().Aiming(), envs.Solution{Choices: make([]int32, len(p.Work))}
		limited, _ := playAtRandom(t, aiming, aiming.Most.Cost*rng.Float64(), rng)
		instance.Decoder()(&decoded)
		solutions := []envs.Solution{played, limited, decoded}
		found, err := search.Improving{Moves: 2000}.Improve(t.Context(), instance, solutions, rng)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range found {
			solutions = append(solutions, f.Solution)
		}
		for way, s := range solutions {
			if !fits(p, s.Choices) || pareto.Rounded(byDefinition(p, s.Choices)) != pareto.Rounded(s.Objectives) {
				t.Fatalf("instance %d, solution %d: %+v for %+v", i, way, s, p)
			}
		}
	}
}

func TestSearchFindsTheWholeFrontUnderDemands(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for i := range 10 {
		p := drawUneven(rng, 3, 2)
		var all []envs.Objectives
		devices := make([]int32, len(p.Work))
		for code := range int(math.Pow(3, 9)) {
			for task := range devices {
				devices[task], code = int32(code%3), code/3
			}
			if fits(p, devices) {
				all = append(all, pareto.Rounded(byDefinition(p, devices)))
			}
		}
		instance, err := placement.NewInstance(p, 0)
		if err != nil {
			t.Fatal(err)
		}
		start := envs.Solution{Objectives: instance.OnCloud().Objectives(), Choices: slices.Repeat([]int32{2}, 9)}
		found, err := search.Improving{Moves: 300_000}.Improve(t.Context(), instance, []envs.Solution{start}, rng)
		var got []envs.Objectives
		for _, f := range found {
			got = append(got, pareto.Rounded(f.Objectives))
		}
		want := pareto.NonDominated(all)
		corner := envs.Objectives{Time: 1.1 * want[len(want)-1].Time, Cost: 1.1 * want[0].Cost}
		if share := pareto.Hypervolume(got, corner) / pareto.Hypervolume(want, corner); err != nil || share < 0.99 || share > 1+1e-9 {
			t.Errorf("instance %d: %v; found %v, and the front is %v", i, err, got, want)
		}
	}
}
