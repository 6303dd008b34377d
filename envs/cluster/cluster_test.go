package cluster_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/search"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var variety = []map[string]string{
	{"jobs": "1,12"}, {"jobs": "10", "nodes": "1", "gpus-per-node": "1"}, {"jobs": "25", "nodes": "40", "gpus-per-node": "8", "load": "9", "delays": "measured"},
	// These traces cover few placements, so that some choices cannot be carried out as they stand.
	{"jobs": "20", "traces": "testdata/traces", "nodes": "5", "gpus-per-node": "2", "load": "3"},
}

func settingsOf(t *testing.T, flags map[string]string) *cluster.Settings {
	t.Helper()
	s := cluster.DefaultSettings()
	must(t, setting.Apply(flags, s))
	return s
}

func TestConformance(t *testing.T) {
	for _, flags := range variety {
		t.Run(fmt.Sprint(flags), func(t *testing.T) { envtest.Run(t, settingsOf(t, flags)) })
	}
}

// play returns the result, and all that the episode showed at each step.
func play(t *testing.T, instance envs.Instance, weight envs.Goal, choose func(count int) int) (s envs.Solution, shown [][]float32) {
	t.Helper()
	episode, err := instance.Start(t.Context(), weight)
	var outcome envs.Outcome
	for err == nil && !outcome.Done {
		graph, c := episode.Graph(), episode.Candidates()
		candidate := choose(len(c.Nodes))
		o := episode.Options(candidate)
		shown = append(shown, slices.Concat(graph.Features, c.Features, c.State, o.Features))
		outcome, err = episode.Step(t.Context(), candidate, choose(len(o.IDs)))
	}
	must(t, err)
	s.Finish(episode, outcome)
	return s, shown
}

func TestAnyPolicyEndsWithinTheClusterAndPaysForWhatItHolds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, flags := range variety {
		settings := settingsOf(t, flags)
		problem, err := cluster.NewProblem(*settings)
		must(t, err)
		instance, err := problem.NewInstance(problem.Workload(rng))
		must(t, err)
		// The first option is a pause, wherever one is allowed.
		for weight, choose := range map[envs.Goal]func(int) int{envs.TimeWeight(0): func(int) int { return 0 }, envs.TimeWeight(0.5): rng.IntN, envs.TimeWeight(1): func(n int) int { return n - 1 }} {
			var solution envs.Solution
			result, err := instance.Record(func(recorded envs.Instance) error {
				solution, _ = play(t, recorded, weight, choose)
				return nil
			})
			must(t, err)
			hours := 0.0
			for _, s := range result.Timeline {
				held := 0
				for _, other := range result.Timeline {
					if other.Start <= s.Start && s.Start < other.End {
						held += other.GPUs
					}
				}
				hours += float64(s.GPUs) * (s.End - s.Start) / 3600
				if held > settings.Cluster.GPUs() || s.Start < result.Jobs[s.Job].Submitted || math.Mod(s.Start, sim.Round) != 0 {
					t.Fatalf("%v: %d GPUs are held at the start of %+v", flags, held, s)
				}
			}
			if math.Abs(hours/solution.Cost-1) > 1e-9 || math.Abs(result.Summary().Mean/solution.Time-1) > 1e-9 {
				t.Errorf("%v: the episode gives %+v, and its timeline %v GPU-hours and %+v", flags, solution.Objectives, hours, result.Summary())
			}
		}
	}
}

func TestRewardsFadeWithTheSimulatedTimeAlone(t *testing.T) {
	for _, horizon := range []float64{0, 1e5} {
		problem, err := cluster.NewProblem(*settingsOf(t, map[string]string{"jobs": "8", "horizon": fmt.Sprint(horizon)}))
		must(t, err)
		instance, err := problem.NewInstance(problem.Workload(rand.New(rand.NewPCG(1, 1))))
		must(t, err)
		var rounds []float64
		episode, err := instance.Watched(func(s *sim.Simulation) { rounds = append(rounds, s.Now()) }).Start(t.Context(), envs.TimeWeight(0.5))
		must(t, err)
		worth, want := 1.0, 1.0
		for outcome := (envs.Outcome{}); !outcome.Done; worth *= 1 - outcome.Fade {
			episode.Candidates()
			outcome, err = episode.Step(t.Context(), 0, len(episode.Options(0).IDs)/2)
			must(t, err)
		}
		if horizon > 0 {
			want = math.Exp((rounds[0] - rounds[len(rounds)-1]) / horizon)
		}
		if math.Abs(worth/want-1) > 1e-9 {
			t.Errorf("with a horizon of %v s, a reward at the end is worth %v, want %v", horizon, worth, want)
		}
	}
}

func TestThePolicySeesNothingOfJobsToCome(t *testing.T) {
	problem, err := cluster.NewProblem(*settingsOf(t, map[string]string{"jobs": "12", "load": "4"}))
	must(t, err)
	workload := problem.Workload(rand.New(rand.NewPCG(2, 2)))
	shown := func(jobs []sim.Request) [][]float32 {
		instance, err := problem.NewInstance(jobs)
		must(t, err)
		_, all := play(t, instance, envs.TimeWeight(0.6), func(n int) int { return n / 2 })
		return all
	}
	later := slices.Clone(workload)
	for _, a := range problem.Traces().Applications() {
		later = append(later, sim.Request{Application: a, Submitted: 1e7, GPUs: 1, Batch: a.Batches[0]})
	}
	if short, long := shown(workload), shown(later); len(long) <= len(short) || !reflect.DeepEqual(long[:len(short)], short) {
		t.Error("jobs that come months later change what the policy sees")
	}
}

func TestAFilledFrontReplaysIntoTimelines(t *testing.T) {
	problem, err := settingsOf(t, map[string]string{"jobs": "8", "nodes": "2"}).Problem()
	must(t, err)
	rng := rand.New(rand.NewPCG(1, 1))
	instance, err := problem.Generate(rng)
	must(t, err)
	players := search.Players{envs.Conditioned: search.With(envs.Rule(envs.Greedy).Chooser)}
	front, err := search.Decoding{Greedy: 60}.Front(t.Context(), instance, players, rng)
	must(t, err)
	ruled, err := envs.Describe(instance).Rules[slices.Index(sim.Baselines(), "optimus")].Front(t.Context())
	must(t, err)
	if len(front) < 5 {
		t.Errorf("60 episodes gave %d points", len(front))
	}
	for _, solution := range append(front, ruled...) {
		stints, err := envs.Describe(instance).Timeline(t.Context(), solution)
		must(t, err)
		hours := 0.0
		for _, s := range stints {
			hours += (s.Finish - s.Start) * float64(s.GPUs) / 3600
		}
		if math.Abs(hours-solution.Cost) > 1e-6*hours {
			t.Errorf("the timeline holds %v GPU-hours, and the solution costs %v", hours, solution.Cost)
		}
	}
}
