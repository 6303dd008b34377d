package baseline_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

var weights = []envs.Goal{envs.TimeWeight(1), envs.TimeWeight(0.8), envs.TimeWeight(0.5), envs.TimeWeight(0)}

func methods(instance envs.Instance) []validate.Method {
	return (&baseline.Config{Population: 60, Generations: 40, Draws: 5}).For(instance)
}

func solve(t *testing.T, method validate.Method, instance envs.Instance, threads int) (validate.Answer, error) {
	t.Helper()
	answers, err := validate.Evaluation{Instances: []envs.Instance{instance}, Weights: weights, Threads: threads}.Evaluate(t.Context(), method)
	if err != nil {
		return validate.Answer{}, err
	}
	return answers[0], nil
}

func newInstance(t *testing.T, data gen.Placement, capacity int) *placement.Instance {
	t.Helper()
	instance, err := placement.NewInstance(data, capacity)
	if err != nil {
		t.Fatal(err)
	}
	return instance
}

// enumerate returns the result of every placement that keeps to the capacity, by the placement's text.
func enumerate(instance *placement.Instance, capacity int) map[string]envs.Objectives {
	all, choices, held := map[string]envs.Objectives{}, make([]int32, instance.Tasks()), make([]int, len(instance.Devices()))
	assignment := instance.OnCloud()
	var visit func(task int)
	visit = func(task int) {
		if task == len(choices) {
			all[fmt.Sprint(choices)] = pareto.Rounded(assignment.Objectives())
			return
		}
		for device := range held {
			held[device]++
			if capacity == 0 || device == instance.Cloud() || held[device] <= capacity {
				choices[task] = int32(device)
				assignment.Move(int32(task), int32(device))
				visit(task + 1)
			}
			held[device]--
		}
	}
	visit(0)
	return all
}

func TestNoMethodBeatsTheTrueFrontAndTheSearchesReachIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	settings := placement.DefaultSettings()
	g := &settings.Generator
	g.Jobs, g.Devices, g.Speeds, g.Work, g.Dependency = 3, 2, []float32{1, 2, 8}, []int{3, 200}, 0.5
	problem, _ := settings.Problem()
	model, err := models.New(models.DefaultConfig(), problem.Shape(), rng)
	if err != nil {
		t.Fatal(err)
	}
	policies := validate.PolicySet{}
	for _, w := range weights {
		policies[envs.At(w)] = validate.NewPolicy(model, 0)
	}
	for _, capacity := range []int{0, 0, 0, 2, 4, 5} {
		instance := newInstance(t, g.Generate(rng), capacity)
		legal := enumerate(instance, capacity)
		var points []envs.Objectives
		for _, p := range legal {
			points = append(points, p)
		}
		front := pareto.NonDominated(points)
		reference := front[0].Plus(front[len(front)-1])

		for _, method := range append(methods(instance), validate.PPO(policies, 3)) {
			answer, err := solve(t, method, instance, 2)
			if err != nil {
				t.Fatal(err)
			}
			var found []envs.Objectives
			for _, s := range answer.Solutions() {
				p := pareto.Rounded(s.Objectives)
				if want, ok := legal[fmt.Sprint(s.Choices)]; !ok || p != want || slices.ContainsFunc(front, func(best envs.Objectives) bool { return pareto.Dominates(p, best) }) {
					t.Fatalf("capacity %d: %s claims %v for %v, which is illegal or gives %v", capacity, method.Name, p, s.Choices, want)
				}
				found = append(found, p)
			}
			if ratio := pareto.Hypervolume(found, reference) / pareto.Hypervolume(front, reference); ratio > 1 || (method.Name == "nsga2" && ratio < 0.995) {
				t.Errorf("capacity %d: %s has %g of the true hypervolume", capacity, method.Name, ratio)
			}
			for _, p := range answer.Points {
				if method.Name == "ga" && slices.ContainsFunc(front, func(best envs.Objectives) bool { return 1.005*p.Weight.Objective(best) < p.Objective() }) {
					t.Errorf("capacity %d: ga stops at %v at weight %v", capacity, p.Objectives, p.Weight)
				}
			}
		}
	}
}

func TestRulesPickTheirDevices(t *testing.T) {
	data := gen.Placement{Jobs: 1, Work: []float64{80, 80}, Edges: []envs.Edge{{From: 0, To: 1}}, Devices: []envs.Device{
		{Speed: 1, Cost: 9, Latency: 1}, {Speed: 1, Cost: 8, Latency: 1}, {Speed: 1, Cost: 1, Latency: 9}, {Speed: 1, Cost: 1, Latency: 8},
		{Speed: 8, Cost: 5, Latency: 5}, {Speed: 4, Cost: 20, Latency: 50},
	}}
	for capacity, want := range []string{
		"cloud[5 5] nearest[1 1] cheapest[3 3] single[4 4] greedy[4 4] ",
		"cloud[5 5] nearest[1 0] cheapest[3 2] single[5 5] greedy[4 5] ",
	} {
		got, instance := "", newInstance(t, data, capacity)
		for _, method := range baseline.Rules(instance) {
			answer, err := solve(t, method, instance, 1)
			if err != nil {
				t.Fatal(err)
			}
			if choices := answer.Points[0].Choices; method.Name == "greedy" {
				slices.Sort(choices) // either task may have the fast device
			}
			got += fmt.Sprintf("%s%v ", method.Name, answer.Points[0].Choices)
		}
		if got != want {
			t.Errorf("capacity %d at weight 100:\ngot  %s\nwant %s", capacity, got, want)
		}
	}
}

func TestSearchesNeedOnlyTheContract(t *testing.T) {
	instance, _ := (&toy.Settings{Items: 1, Paces: 5}).Generate(rand.New(rand.NewPCG(1, 1)))
	instance.(*toy.Instance).Colours = []int32{0, 1, 1}
	for _, method := range methods(instance) {
		answer, err := solve(t, method, instance, 2)
		if general := slices.Contains([]string{"random", "ga", "nsga2"}, method.Name); general == errors.Is(err, envs.ErrNotApplicable) {
			t.Fatalf("%s gave %v", method.Name, err)
		} else if !general {
			continue
		}
		if got := answer.Points[0].Objectives; method.Name != "random" && got != (envs.Objectives{Cost: 3}) {
			t.Errorf("%s ends at %v at weight 100", method.Name, got)
		}
		if alone, _ := solve(t, method, instance, 1); !reflect.DeepEqual(alone.Solutions(), answer.Solutions()) {
			t.Errorf("%s depends on the number of threads", method.Name)
		}
	}
}
