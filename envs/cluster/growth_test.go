package cluster_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
)

// burst returns jobs that are submitted at once.
func burst(tb testing.TB, jobs, nodes int) *cluster.Instance {
	tb.Helper()
	settings := cluster.DefaultSettings()
	settings.Jobs, settings.Cluster.Nodes = []int{jobs}, nodes
	problem, err := cluster.NewProblem(*settings)
	if err != nil {
		tb.Fatal(err)
	}
	workload := problem.Workload(rand.New(rand.NewPCG(1, 1)))
	for i := range workload {
		workload[i].Submitted = 0
	}
	instance, err := problem.NewInstance(workload)
	if err != nil {
		tb.Fatal(err)
	}
	return instance
}

// tracing is a chooser that notes the size of each graph, and the rewards.
type tracing struct {
	envs.Chooser
	nodes  []int
	reward float64
}

func (t *tracing) See(g envs.Graph) error {
	t.nodes = append(t.nodes, g.Nodes)
	return nil
}

func (t *tracing) Observe(outcome envs.Outcome) error {
	t.reward += outcome.Reward
	return nil
}

func TestALongQueueIsShownInPartAndCountedInFull(t *testing.T) {
	const jobs = 1200
	var finished []int
	instance := burst(t, jobs, 64).Watched(func(s *sim.Simulation) {
		_, count := s.Count()
		finished = append(finished, count)
	})
	oneGPU := func(turn envs.Turn) (int, error) { return min(1, len(turn.Options.IDs)-1), nil }
	var constants []float64
	for _, rule := range []envs.Rule{envs.Greedy, oneGPU} {
		finished = nil
		chooser := &tracing{Chooser: rule.Chooser()}
		var solution envs.Solution
		result, err := instance.Record(func(recorded envs.Instance) (err error) {
			solution, err = envs.Play(t.Context(), chooser, envs.Game{Instance: recorded, Goal: envs.Only(0)})
			return err
		})
		must(t, err)
		for round, shown := range chooser.nodes[1:] {
			if active := jobs - finished[round+1]; (active <= 1024 && shown != active) || (active > 1024 && shown > 2*256) {
				t.Fatalf("round %d shows %d of %d jobs", round+1, shown, active)
			}
		}
		if mean := result.Summary().Mean; math.Abs(mean/solution.Time-1) > 1e-9 || slices.Max(finished) != jobs {
			t.Errorf("the episode gives %v s, and its jobs %v s; %d finished", solution.Time, mean, slices.Max(finished))
		}
		constants = append(constants, chooser.reward+solution.Time*jobs/600)
	}
	if math.Abs(constants[0]/constants[1]-1) > 1e-9 {
		t.Errorf("the rewards and the objective add up to %v, which should not depend on the choices", constants)
	}
}

// Time should grow little faster than the jobs, and hardly at all with idle nodes.
func BenchmarkGrowth(b *testing.B) {
	sizes := []struct{ jobs, nodes int }{
		{1000, 16}, {4000, 16}, {16_000, 16}, {1000, 1000}, {4000, 4000}, {1000, 10_000}, {1000, 100_000},
	}
	for _, rule := range append(sim.Baselines(), "greedy") {
		for _, size := range sizes {
			b.Run(fmt.Sprintf("%s/jobs=%d,nodes=%d", rule, size.jobs, size.nodes), func(b *testing.B) {
				for b.Loop() {
					instance := burst(b, size.jobs, size.nodes)
					var err error
					if index := slices.Index(sim.Baselines(), rule); index >= 0 {
						_, err = instance.Describe().Rules[index].Front(b.Context())
					} else {
						game := envs.Game{Instance: instance, Goal: envs.TimeWeight(1)}
						_, err = envs.Play(b.Context(), envs.Rule(envs.Greedy).Chooser(), game)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
