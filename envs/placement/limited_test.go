package placement_test

import (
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

// playAtRandom checks every row that an episode under a limit on the cost shows,
// and returns its solution and the sum of its rewards.
func playAtRandom(t *testing.T, aiming envs.Aiming, limit float64, rng *rand.Rand) (envs.Solution, float64) {
	t.Helper()
	shape := aiming.Shape
	episode, err := aiming.Instance.Start(t.Context(), envs.Only(0).Within(1, limit))
	if err != nil {
		t.Fatal(err)
	}
	check := func(rows []float32, size int) {
		if size == 0 || len(rows) != size || slices.ContainsFunc(rows, func(v float32) bool { return !(v*v <= 100) }) {
			t.Fatalf("want %d features of the order of one, got %v", size, rows)
		}
	}
	for sum := 0.0; ; {
		candidates := episode.Candidates()
		check(candidates.Features, len(candidates.Nodes)*shape.Candidate)
		check(candidates.State, shape.State)
		candidate := rng.IntN(len(candidates.Nodes))
		options := episode.Options(candidate)
		check(options.Features, len(options.IDs)*shape.Option)
		outcome, err := episode.Step(t.Context(), candidate, rng.IntN(len(options.IDs)))
		if err != nil {
			t.Fatal(err)
		}
		sum += outcome.Reward
		if outcome.Done {
			return envs.Solution{Objectives: episode.Objectives(), Choices: outcome.Choices}, sum
		}
	}
}

func TestAnyChoicesMeetTheLimitAndTheCapacity(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		g := gen.DefaultPlacementGenerator()
		g.Jobs, g.Devices, g.Dependency = 1+rng.IntN(7), 1+rng.IntN(30), rng.Float64()
		if rng.IntN(2) == 0 {
			g.Speeds, g.Work = []float32{1, 2, 4, 8}, []int{0, 200}
			g.Costs, g.Latencies = []float32{0, 0.1, 0.3, 7, 30}, []float32{0, 0.7, 20}
		}
		instance, err := placement.NewInstance(g.Generate(rng), rng.IntN(2)*rng.IntN(12))
		if err != nil {
			t.Fatal(err)
		}
		aiming := instance.Describe().Aiming()
		least, most := aiming.Least.Cost, aiming.Most.Cost
		for _, limit := range []float64{0, least + rng.Float64()*(most-least), math.Inf(1)} {
			got, _ := playAtRandom(t, aiming, limit, rng)
			decoded := envs.Solution{Choices: slices.Clone(got.Choices)}
			instance.Decoder()(&decoded) // it moves what a device has no room for
			if !slices.Equal(decoded.Choices, got.Choices) || math.Abs(decoded.Time-got.Time) > 1e-6 ||
				got.Cost > max(limit, least)+1e-6 || got.Cost < least-1e-6 {
				t.Fatalf("%+v under the limit %v, where the least is %v: got %+v", g, limit, least, got)
			}
		}
	}
}

func TestRewardsUnderALimitFallAsTheTimeRises(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	instance, _ := mixed(t, 6, 8, 9, rng)
	aiming := instance.Describe().Aiming()
	tight := aiming.Least.Cost // so every episode costs the same
	first, base := playAtRandom(t, aiming, tight, rng)
	var slopes []float64
	for range 10 {
		if got, sum := playAtRandom(t, aiming, tight, rng); math.Abs(got.Time-first.Time) > 1 {
			slopes = append(slopes, (sum-base)/(got.Time-first.Time))
		}
	}
	if len(slopes) < 5 || slices.Max(slopes) >= 0 || slices.Max(slopes)-slices.Min(slopes) > 1e-9 {
		t.Errorf("the sum of the rewards changes with the time at the rates %v", slopes)
	}
}

func TestLimitsReachWhatWeightsCannot(t *testing.T) {
	// Two jobs of two tasks that each take 1 on the dear device and 10 on the cheap cloud: the front is a line.
	data := gen.Placement{
		Jobs: 2, Work: []float64{10, 10, 10, 10}, Edges: []envs.Edge{{From: 0, To: 1}, {From: 2, To: 3}},
		Devices: []envs.Device{{Speed: 10, Cost: 5}, {Speed: 1, Cost: 1}},
	}
	instance, err := placement.NewInstance(data, 0)
	if err != nil {
		t.Fatal(err)
	}
	rule := search.Players{envs.Front: search.With(envs.Rule(envs.Greedy).Chooser)}
	line := []envs.Objectives{
		{Time: 4, Cost: 20}, {Time: 13, Cost: 16}, {Time: 22, Cost: 12}, {Time: 31, Cost: 8}, {Time: 40, Cost: 4},
	}
	for _, c := range []struct {
		search.Decoding
		want []envs.Objectives
	}{
		{search.Decoding{Threads: 1}, line},
		{search.Decoding{Threads: 3}, line},
		{search.Decoding{Greedy: 1}, line[:1]},
		{search.Decoding{Greedy: 3}, []envs.Objectives{line[0], line[2], line[4]}},
		{search.Decoding{Greedy: 2, Goals: []envs.Goal{envs.Only(0).Within(1, 9)}}, []envs.Objectives{line[0], line[3], line[4]}},
	} {
		front, err := c.Front(t.Context(), instance, rule, nil)
		if err != nil || !slices.Equal(pareto.Points(front), c.want) {
			t.Errorf("%+v: got %v and %v, want %v", c.Decoding, pareto.Points(front), err, c.want)
		}
	}
}

func TestTimeIsSeenAtWeightZeroUnderACapacity(t *testing.T) {
	// The two fog devices cost the same, and the second is much nearer.
	data := gen.Placement{
		Jobs: 2, Work: []float64{8, 8, 8, 8}, Edges: []envs.Edge{{From: 0, To: 1}, {From: 2, To: 3}},
		Devices: []envs.Device{{Speed: 4, Cost: 1, Latency: 50}, {Speed: 4, Cost: 1, Latency: 1}, {Speed: 4, Cost: 20}},
	}
	for share, visible := range map[float64]bool{0: false, placement.DefaultSettings().TieShare: true} {
		instance, err := (&placement.Settings{Capacity: 3, TieShare: share}).Instance(data)
		if err != nil {
			t.Fatal(err)
		}
		episode, err := instance.Start(t.Context(), envs.TimeWeight(0))
		if err != nil {
			t.Fatal(err)
		}
		episode.Candidates()
		price := func(option int) float64 { return episode.(envs.Estimator).Estimate(0, option) }
		if regret := episode.Options(0).Features[0]; regret > 0.5 != visible || price(0) <= price(1) || price(0) >= price(2) {
			t.Errorf("share %v: the far device's regret is %v, at prices %v, %v, %v", share, regret, price(0), price(1), price(2))
		}
	}
}
