package workflow_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/heuristics"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/search"
)

// checkWalk compares every solution on a walk with the rules.
func checkWalk(t *testing.T, w *gen.Workflow, rules workflow.Rules, rng *rand.Rand) {
	t.Helper()
	const steps = 60
	instance := newInstance(t, w, rules)
	walker, start := instance.Describe().Walker(), playRandomly(t, instance, envs.TimeWeight(1), rng)
	goal := envs.TimeWeight(float64(rng.IntN(3)) / 2)
	if rng.IntN(2) == 0 {
		goal = goal.Within(1, start.Cost/2)
	}
	walker.Begin(start, goal, instance.Scale(), rng)
	for step, moves := 0, 1; step < steps && moves > 0; step++ {
		var at envs.Objectives
		at, moves = walker.Step(float64(step) / steps)
		s := walker.Solution()
		if len(slices.Compact(slices.Sorted(slices.Values(s.Order)))) != len(w.Tasks) {
			t.Fatalf("the order %v lacks a task", s.Order)
		}
		for _, d := range w.Dependencies {
			if slices.Index(s.Order, d.Child) < slices.Index(s.Order, d.Parent) {
				t.Fatalf("task %d comes before its parent %d", d.Child, d.Parent)
			}
		}
		_, want := naive(w, rules, s)
		if s.Time != want.Time || math.IsInf(s.Time, 1) || math.Abs(s.Cost-want.Cost) > 1e-9*want.Cost {
			t.Fatalf("the solution claims %+v, and the rules give %+v", s.Objectives, want)
		}
		if s.Time > at.Time*(1+1e-9) || s.Cost > at.Cost*(1+1e-9) {
			t.Fatalf("the step promised %+v, and the solution has %+v", at, s.Objectives)
		}
	}
}

func TestWalksFollowTheRules(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, flags := range variety {
		s := settingsOf(t, flags)
		for range 15 {
			checkWalk(t, s.Generator.Generate(rng), s.Rules(), rng)
		}
	}
}

// Operations that take no time, or times that do not add up exactly, are where a test for cycles goes wrong.
func TestWalksThroughUnusualShops(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	generator := settingsOf(t, map[string]string{"graphs": "jobshop,flexible-jobshop", "devices": "1,5"}).Generator
	for i := range 120 {
		w := generator.Generate(rng)
		for j, seconds := range w.Durations {
			if seconds != gen.Forbidden {
				w.Durations[j] = []float64{0, 0.1, seconds / 3, 1e9}[rng.IntN(1+i%4)]
			}
		}
		if last := int32(len(w.Tasks) - 1); i%5 == 0 && last > 1 {
			w.Dependencies = append(slices.DeleteFunc(w.Dependencies, func(d gen.Dependency) bool { return d.Parent == 0 }),
				gen.Dependency{Parent: 0, Child: last}) // an assembly, which is no chain
		}
		checkWalk(t, w, workflow.Rules{}, rng)
	}
}

// exhaust returns the front of all orders and devices.
func exhaust(instance *workflow.Instance) (front []envs.Objectives) {
	placed := make([]bool, instance.Tasks())
	var extend func(table heuristics.Timetable, left int)
	extend = func(table heuristics.Timetable, left int) {
		at := table.Objectives()
		if slices.ContainsFunc(front, func(p envs.Objectives) bool { return p.Time <= at.Time && p.Cost <= 0 }) {
			return
		}
		if left == 0 {
			front = pareto.NonDominated(append(front, pareto.Rounded(at)))
		}
		for task := range int32(len(placed)) {
			if placed[task] || slices.ContainsFunc(instance.Parents(task), func(p int32) bool { return !placed[p] }) {
				continue
			}
			placed[task] = true
			for device := range int32(len(instance.Devices())) {
				if !math.IsInf(instance.Duration(task, device), 1) {
					next := table.Clone(nil)
					next.Place(task, device)
					extend(next, left-1)
				}
			}
			placed[task] = false
		}
	}
	extend(instance.NewTimetable(), len(placed))
	return front
}

func improve(t *testing.T, instance envs.Instance, improving search.Improving) []search.Found {
	t.Helper()
	rng := rand.New(rand.NewPCG(5, 5))
	found, err := improving.Improve(t.Context(), instance, []envs.Solution{playRandomly(t, instance, envs.TimeWeight(1), rng)}, rng)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestSearchFindsTheWholeFrontOfSmallInstances(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, flags := range []map[string]string{
		{"graphs": "jobshop", "tasks": "12", "devices": "4"}, {"graphs": "flexible-jobshop", "tasks": "6", "devices": "3"},
		{"tasks": "5", "devices": "3"}, {"tasks": "5", "devices": "3", "billing": "busy"},
		{"tasks": "5", "devices": "3", "machine-probability": "1"},
	} {
		s := settingsOf(t, flags)
		var points, missed int
		for range 6 {
			instance := newInstance(t, s.Generator.Generate(rng), s.Rules())
			found := improve(t, instance, search.Improving{Moves: 20_000})
			for _, best := range exhaust(instance) {
				matches := func(f search.Found) bool { return f.Time <= best.Time*1.001 && f.Cost <= best.Cost*1.001 }
				points++
				if !slices.ContainsFunc(found, matches) {
					missed++
				}
			}
		}
		if missed > points/20 {
			t.Errorf("%v: missed %d of %d points", flags, missed, points)
		}
	}
}

func TestSearchDoesNotDependOnTheThreads(t *testing.T) {
	for _, graphs := range []string{"layered", "flexible-jobshop"} {
		s := settingsOf(t, map[string]string{"graphs": graphs, "tasks": "40"})
		instance := newInstance(t, s.Generator.Generate(rand.New(rand.NewPCG(7, 7))), s.Rules())
		one := improve(t, instance, search.Improving{Moves: 20_000, Threads: 1})
		if three := improve(t, instance, search.Improving{Moves: 20_000, Threads: 3}); !reflect.DeepEqual(one, three) {
			t.Errorf("%s: one thread and three found different schedules", graphs)
		}
	}
}

func TestSearchEndsOnceAShopIsSolved(t *testing.T) {
	// Each job runs on machine 0 and then on machine 1. By Johnson's rule the best order is 1, 2, 0, which takes 14.
	w := &gen.Workflow{Devices: []gen.Device{{Name: "0", Speed: 1, Bandwidth: 1}, {Name: "1", Speed: 1, Bandwidth: 1}}}
	for job, seconds := range [][2]float64{{6, 2}, {1, 5}, {4, 6}} {
		w.Tasks = append(w.Tasks, gen.Task{ID: fmt.Sprint(job, "a")}, gen.Task{ID: fmt.Sprint(job, "b")})
		w.Dependencies = append(w.Dependencies, gen.Dependency{Parent: int32(2 * job), Child: int32(2*job + 1)})
		w.Durations = append(w.Durations, seconds[0], gen.Forbidden, gen.Forbidden, seconds[1])
	}
	if found := improve(t, newInstance(t, w, workflow.Rules{}), search.Improving{Moves: math.MaxInt}); found[0].Time != 14 {
		t.Errorf("the makespan is %v, want 14", found[0].Time)
	}
}

func BenchmarkWalker(b *testing.B) {
	for _, c := range []struct {
		graphs         string
		tasks, devices int
		machines       float64
	}{{"layered", 100, 12, 0}, {"samples", 600, 20, 1}, {"jobshop", 225, 15, 0}, {"jobshop", 2000, 20, 0}, {"flexible-jobshop", 225, 15, 0}} {
		b.Run(fmt.Sprint(c.graphs, "-", c.tasks), func(b *testing.B) {
			const moves = 100_000
			generator, rng := gen.DefaultWorkflowGenerator(), rand.New(rand.NewPCG(1, 1))
			generator.Graphs, generator.Tasks, generator.Devices = []string{c.graphs}, []int{c.tasks}, []int{c.devices}
			generator.Machines = c.machines
			instance, err := workflow.NewInstance(generator.Generate(rng), workflow.Lease)
			if err != nil {
				b.Fatal(err)
			}
			start := envs.Solution{Order: instance.Ranked(), Choices: make([]int32, instance.Tasks())}
			instance.Decoder()(&start)
			for b.Loop() {
				improving := search.Improving{Moves: moves, Threads: 1}
				if _, err := improving.Improve(b.Context(), instance, []envs.Solution{start}, rng); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*moves)/b.Elapsed().Seconds(), "moves/s")
		})
	}
}
