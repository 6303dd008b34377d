package tune_test

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/tune"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator"
)

// bowl is fastest at a = 3 and b = 1, and fails wherever c is "bad".
type bowl struct {
	runs          atomic.Int32
	broken, gamed bool
	padding       int // the values of a further knob that changes nothing, less one
}

func (b *bowl) Space() simulator.Space {
	return simulator.Space{
		{Name: "a", Values: strings.Fields("0 1 2 3 4")}, {Name: "b", Values: strings.Fields("x y z")},
		{Name: "c", Values: []string{"bad", "good"}}, {Name: "d", Values: make([]string, 1+b.padding)},
	}
}

func (b *bowl) Observes() bool { return b.gamed }

func (b *bowl) Run(_ context.Context, p simulator.Point) (simulator.Result, error) {
	b.runs.Add(1)
	if p[2] == 0 || b.broken {
		return simulator.Result{Status: simulator.Crashed, Reason: "no luck", Dir: "there"}, nil
	}
	time := float64((p[0]-3)*(p[0]-3) + (p[1]-1)*(p[1]-1))
	return simulator.Result{Status: simulator.OK, Objectives: envs.Objectives{Time: time, Cost: float64(p[0])}, ArchGym: time}, nil
}

func search(t *testing.T, b *bowl, method string, change func(*tune.Config)) []tune.Trial {
	t.Helper()
	config := tune.DefaultConfig()
	change(&config)
	trials, err := tune.Search(t.Context(), b, method, config)
	if err != nil {
		t.Fatal(method, err)
	}
	distinct := map[string]bool{}
	for _, trial := range trials {
		distinct[trial.Point.Key()] = true
	}
	if len(distinct) != len(trials) || int(b.runs.Load()) != len(trials) {
		t.Fatalf("%s has %d trials of %d points, and ran %d", method, len(trials), len(distinct), b.runs.Load())
	}
	return trials
}

func TestEveryMethodSpendsItsBudgetOnDistinctPoints(t *testing.T) {
	for _, method := range tune.Methods() {
		all := search(t, new(bowl), method, func(c *tune.Config) { c.Parallel = 1 })
		var front []envs.Objectives
		for _, i := range tune.Front(all) {
			front = append(front, all[i].Objectives)
		}
		if want := []envs.Objectives{{Cost: 3}, {Time: 1, Cost: 2}, {Time: 4, Cost: 1}, {Time: 9}}; len(all) != 30 || !slices.Equal(front, want) {
			t.Errorf("%s: %d trials give the front %v", method, len(all), front)
		}
		// So a larger budget continues a smaller one, from the cache.
		if some := search(t, new(bowl), method, func(c *tune.Config) { c.Budget, c.Parallel = 13, 5 }); !reflect.DeepEqual(some, all[:13]) {
			t.Errorf("%s depends on its budget, or on how many run at once", method)
		}
		if capped := search(t, new(bowl), method, func(c *tune.Config) { c.MaxSteps = 10 }); len(capped) > 10 || len(capped) < 4 {
			t.Errorf("%s made %d trials in 10 steps", method, len(capped))
		}
	}
}

func TestTheLearnersFollowArchGymsRewardWhereItIsTheGoal(t *testing.T) {
	for _, method := range []string{"ppo", "ga"} {
		var sums [2]float64
		for i, gamed := range []bool{false, true} {
			for seed := range uint64(5) {
				for _, trial := range search(t, &bowl{gamed: gamed, padding: 30}, method, func(c *tune.Config) { c.Budget, c.Seed = 40, seed })[20:] {
					sums[i] += trial.ArchGym
				}
			}
		}
		if sums[1] < 1.3*sums[0] {
			t.Errorf("%s: the later trials earn %v for time and cost, and %v for the reward", method, sums[0], sums[1])
		}
	}
}

func TestASearchStopsIfItsFirstRunsAllFail(t *testing.T) {
	for _, method := range tune.Methods() {
		b := &bowl{broken: true}
		if _, err := tune.Search(t.Context(), b, method, tune.DefaultConfig()); err == nil || !strings.Contains(err.Error(), "no luck") || b.runs.Load() != simulator.FirstRuns {
			t.Errorf("%s: after %d runs: %v", method, b.runs.Load(), err)
		}
	}
}
