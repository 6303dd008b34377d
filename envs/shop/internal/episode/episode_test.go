package episode

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
)

func drawShop(t *testing.T, rng *rand.Rand, operations, machines int, setups float64) *floor.Shop {
	t.Helper()
	g := gen.ShopGenerator{
		Kinds: []string{"factory", "versatile-shop", "jobshop"}, Operations: []int{operations}, Machines: []int{machines},
		Setups: setups, Releases: 0.5,
	}
	data, err := g.Generate(rng)
	if err != nil {
		t.Fatal(err)
	}
	return floor.New(data)
}

// tinyShop has three jobs of two operations on two machines, with set-ups that may break the triangle inequality.
func tinyShop(rng *rand.Rand, setups bool) *floor.Shop {
	data := &gen.Shop{Machines: []gen.Machine{
		{Name: "0", Power: 3, IdlePower: 0.5, Available: float64(rng.IntN(3))}, {Name: "1", Power: 1, IdlePower: 0.2, Family: "a"},
	}}
	for _, name := range []string{"a", "b", "c"} {
		job := gen.ShopJob{Name: name, Release: float64(rng.IntN(6)), Due: new(float64(rng.IntN(20))), Weight: float64(1 + rng.IntN(4))}
		for range 2 {
			var operation gen.Operation
			for _, machine := range rng.Perm(2)[:1+rng.IntN(2)] {
				mode := gen.Mode{Machine: machine, Duration: float64(1 + rng.IntN(9)), Cost: float64(rng.IntN(9))}
				operation.Modes = append(operation.Modes, mode)
			}
			job.Operations = append(job.Operations, operation)
		}
		data.Jobs = append(data.Jobs, job)
		for _, to := range []string{"a", "b", "c"} {
			if setups && to != name {
				data.Setups = append(data.Setups, gen.Setup{From: name, To: to, Duration: float64(rng.IntN(12))})
			}
		}
	}
	return floor.New(data)
}

func drawPrices(rng *rand.Rand) (prices floor.Totals) {
	for range 1 + rng.IntN(3) {
		prices[rng.IntN(len(prices))] = math.Exp(rng.NormFloat64())
	}
	return prices
}

func begin(shop *Profile, view View, prices floor.Totals) *Episode {
	return New(shop, view, prices, func(totals *floor.Totals) envs.Objectives { return envs.Objectives{Time: totals.Dot(&prices)} })
}

func step(t *testing.T, e *Episode, candidate, option int) envs.Outcome {
	t.Helper()
	e.listOptions(candidate)
	outcome, err := e.Step(t.Context(), candidate, option)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// optimum tries every order and every choice of machines.
func optimum(shop *floor.Shop, prices floor.Totals, partial floor.Schedule) float64 {
	if len(partial.Order) == len(shop.Operations) {
		totals := shop.NewTimetable().Run(partial, nil)
		return totals.Dot(&prices)
	}
	least := math.Inf(1)
	for _, job := range shop.Jobs {
		next := job.First
		for next < job.End && slices.Contains(partial.Order, next) {
			next++
		}
		for i := 0; next < job.End && i < len(shop.Operations[next].Modes); i++ {
			partial.Machines[next] = shop.Operations[next].Modes[i].Machine
			least = min(least, optimum(shop, prices, floor.Schedule{Order: append(partial.Order, next), Machines: partial.Machines}))
		}
	}
	return least
}

// reaches reports whether some way to go on from some steps ends with at most a value. It gives up on an episode once
// what is placed passes that, since no objective ever falls.
func reaches(t *testing.T, start func() *Episode, steps [][2]int, value float64) bool {
	e := start()
	for _, s := range steps {
		step(t, e, s[0], s[1])
	}
	if over := e.Objectives().Time > value+1e-9; over || e.done() {
		return !over
	}
	for candidate := range e.contest.entries {
		e.listOptions(candidate)
		for option := range e.options {
			if reaches(t, start, append(steps, [2]int{candidate, option}), value) {
				return true
			}
		}
	}
	return false
}

func TestSomeEpisodeReachesTheOptimum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	hidden := 0 // the shops whose optimum the conflict set alone misses
	for trial := range 40 {
		shop, prices := tinyShop(rng, trial%4 != 0), drawPrices(rng)
		if trial%2 == 0 {
			prices = floor.Totals{floor.Makespan: 1}
		}
		profile := NewProfile(shop)
		want := optimum(shop, prices, floor.Schedule{Machines: make([]int32, len(shop.Operations))})
		if !reaches(t, func() *Episode { return begin(profile, Priced, prices) }, nil, want) {
			t.Errorf("shop %d at the prices %v: no episode reaches the best schedule's %v", trial, prices, want)
		}
		if trial%2 == 0 && !reaches(t, func() *Episode { return begin(profile, Classic, prices) }, nil, want) {
			hidden++
		}
	}
	if hidden == 0 {
		t.Error("no shop needed the leader to wait or be routed, so those options went untested")
	}
}

func randomSchedule(shop *floor.Shop, rng *rand.Rand) floor.Schedule {
	s := floor.Schedule{Machines: make([]int32, len(shop.Operations))}
	taken := make([]int32, len(shop.Jobs))
	for _, index := range rng.Perm(len(shop.Operations)) {
		job := shop.Operations[index].Job
		next := shop.Jobs[job].First + taken[job]
		taken[job]++
		modes := shop.Operations[next].Modes
		s.Order = append(s.Order, next)
		s.Machines[next] = modes[rng.IntN(len(modes))].Machine
	}
	return s
}

func TestAGuidedEpisodeEndsNoWorseThanItsTarget(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for trial := range 200 {
		shop, prices := drawShop(t, rng, 40, 4, 0.5), drawPrices(rng)
		target := randomSchedule(shop, rng)
		totals := shop.NewTimetable().Run(target, nil)
		e := begin(NewProfile(shop), Priced, prices)
		for next := e.Guide(target); !e.done(); {
			candidate, option := next()
			step(t, e, candidate, option)
		}
		if got, want := e.Objectives().Time, totals.Dot(&prices); got > want*(1+1e-12) {
			t.Fatalf("shop %d at the prices %v: the episode ends with %v, and its target has %v", trial, prices, got, want)
		}
	}
}

// More jobs than the window holds are among them.
func TestRandomEpisodesShowBoundedFeaturesAndEndInTheirSchedules(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for trial := range 60 {
		operations := 1 + rng.IntN(60)
		if trial < 2 {
			operations = 2400
		}
		shop, prices := drawShop(t, rng, operations, 1+rng.IntN(5), 0.5), drawPrices(rng)
		e := begin(NewProfile(shop), Priced, prices)
		first, rewards := e.forecast.objective, 0.0
		for steps := 0; !e.done(); steps++ {
			candidate := rng.IntN(len(e.contest.entries))
			if steps < 100 {
				candidates := e.Candidates()
				features := slices.Concat(candidates.Features, candidates.State, e.Options(candidate).Features)
				if i := slices.IndexFunc(features, func(v float32) bool { return !(-10 < v && v < 10) }); i >= 0 {
					t.Fatalf("shop %d at the prices %v: feature %d is %v", trial, prices, i, features[i])
				}
			}
			e.listOptions(candidate)
			rewards += step(t, e, candidate, rng.IntN(len(e.options))).Reward
		}
		totals := shop.NewTimetable().Run(e.schedule, nil)
		got, want := e.Objectives().Time, totals.Dot(&prices)
		if got != want || math.Abs(first-rewards*e.stake/rewardScale-want) > 1e-9*(1+first+want) {
			t.Fatalf("shop %d: the episode has %v after rewards of %v, but its schedule has %v", trial, got, rewards, want)
		}
	}
}

// That is why a policy for the view Classic, once widened, plays as it did.
func TestForTheMakespanAlonePricedRowsAreClassicRowsAndZeros(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	profile, prices := NewProfile(drawShop(t, rng, 60, 5, 0)), floor.Totals{floor.Makespan: 0.01}
	classic, priced := begin(profile, Classic, prices), begin(profile, Priced, prices)
	for !classic.done() {
		var want []float32
		for row := range slices.Chunk(classic.Candidates().Features, Classic.Shape().Candidate) {
			want = slices.Concat(want, row[:offerFeatures], make([]float32, pricedOfferFeatures))
			for item := range slices.Chunk(row[offerFeatures:], itemFeatures) {
				want = slices.Concat(want, item, make([]float32, pricedVisitFeatures))
			}
		}
		if !slices.Equal(priced.Candidates().Features, want) {
			t.Fatalf("the rows differ after %d steps", len(classic.schedule.Order))
		}
		candidate := rng.IntN(len(classic.contest.entries))
		step(t, classic, candidate, 0)
		step(t, priced, candidate, 0)
	}
}
