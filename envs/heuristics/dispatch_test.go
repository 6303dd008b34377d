package heuristics_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/heuristics"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
)

// shop returns jobs that each visit every machine once. An operation may also run on up to others more, at random.
func shop(rng *rand.Rand, jobs, machines, others int, duration func() float64) *gen.Workflow {
	w := new(gen.Workflow)
	for m := range machines {
		w.Devices = append(w.Devices, gen.Device{Name: strconv.Itoa(m), Speed: 1, Bandwidth: 1})
	}
	for range jobs {
		for step, machine := range rng.Perm(machines) {
			task, row := int32(len(w.Tasks)), slices.Repeat([]float64{gen.Forbidden}, machines)
			row[machine] = duration()
			for range others {
				row[rng.IntN(machines)] = duration()
			}
			w.Tasks, w.Durations = append(w.Tasks, gen.Task{ID: fmt.Sprint(task)}), append(w.Durations, row...)
			if step > 0 {
				w.Dependencies = append(w.Dependencies, gen.Dependency{Parent: task - 1, Child: task})
			}
		}
	}
	return w
}

func instanceOf(tb testing.TB, w *gen.Workflow) *workflow.Instance {
	tb.Helper()
	instance, err := workflow.NewInstance(w, workflow.Lease)
	if err != nil {
		tb.Fatal(err)
	}
	return instance
}

func TestTheRulesAgreeWithTheirDefinition(t *testing.T) {
	rng, generator := rand.New(rand.NewPCG(5, 5)), gen.DefaultWorkflowGenerator()
	generator.Tasks, generator.Tables = []int{1, 50}, 0.3
	generator.Machines = 0.4
	awkward := []float64{0, 5e-324, 0.1, 0.3, 0.30000000000000004, 0.29999999999999993, 1, 1e6}
	durations := []func() float64{
		func() float64 { return float64(rng.IntN(4)) },
		func() float64 { return 1 + 98*rng.Float64() },
		func() float64 { return awkward[rng.IntN(len(awkward))] },
	}
	for i := range 400 {
		w := generator.Generate(rng)
		if kind := i % 4; kind < len(durations) {
			w = shop(rng, 2+rng.IntN(12), 2+rng.IntN(4), rng.IntN(4), durations[kind])
		}
		instance := instanceOf(t, w)
		for _, rule := range heuristics.Dispatchers(instance) {
			got, err := rule.Front(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			want := heuristics.DispatchPlainly(instance, rule.Name)
			if !slices.Equal(got[0].Order, want.Order) || !slices.Equal(got[0].Choices, want.Choices) {
				t.Fatalf("instance %d: %s places %v on %v, want %v on %v",
					i, rule.Name, got[0].Order, got[0].Choices, want.Order, want.Choices)
			}
		}
	}
}

// Four times the jobs should take little more than four times as long.
func BenchmarkShopGrowth(b *testing.B) {
	for others, kind := range []string{"jobshop", "flexible"} {
		for _, jobs := range []int{1000, 4000} {
			rng := rand.New(rand.NewPCG(1, 1))
			instance := instanceOf(b, shop(rng, jobs, 20, 3*others, func() float64 { return float64(1 + rng.IntN(99)) }))
			greedy := envs.NamedRule{Name: "greedy", Front: func(ctx context.Context) ([]envs.Solution, error) {
				_, err := envs.Rule(envs.Greedy).Play(ctx, envs.Game{Instance: instance, Goal: envs.Only(0)})
				return nil, err
			}}
			for _, rule := range append(heuristics.Dispatchers(instance), heuristics.HEFT(instance), greedy) {
				b.Run(fmt.Sprintf("%s/%s/%d", rule.Name, kind, jobs), func(b *testing.B) {
					for b.Loop() {
						if _, err := rule.Front(b.Context()); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
