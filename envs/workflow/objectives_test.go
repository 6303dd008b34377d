package workflow_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/search"
)

// everyPath returns solutions of an episode, each rule, a search and the decoder.
func everyPath(t *testing.T, instance *workflow.Instance, rng *rand.Rand) map[string][]envs.Solution {
	t.Helper()
	d := instance.Describe()
	goals := envs.Goals(len(d.Objectives))
	played := playRandomly(t, instance, goals[rng.IntN(len(goals))], rng)
	decoded := envs.Solution{Choices: slices.Clone(played.Choices), Order: instance.Ranked()}
	instance.Decoder()(&decoded)
	paths := map[string][]envs.Solution{"an episode": {played}, "the decoder": {decoded}}
	for _, rule := range d.Rules {
		paths[rule.Name], _ = rule.Front(t.Context()) // single does not apply to every table
	}
	found, err := search.Improving{Moves: 300, Threads: 1}.Improve(t.Context(), instance, []envs.Solution{played}, rng)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range found {
		paths["search"] = append(paths["search"], f.Solution)
	}
	return paths
}

func TestEveryPathGivesTheTimetablesSlotsAndTheBillsTotals(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, flags := range slices.Concat(variety, otherObjectives) {
		settings := settingsOf(t, flags)
		problem, err := settings.Problem()
		if err != nil {
			t.Fatal(err)
		}
		for range 4 {
			generated, err := problem.Generate(rng)
			if err != nil {
				t.Fatal(err)
			}
			instance := generated.(*workflow.Instance)
			for path, solutions := range everyPath(t, instance, rng) {
				for _, s := range solutions {
					checkTotals(t, instance, path, s)
				}
			}
		}
	}
}

func checkTotals(t *testing.T, instance *workflow.Instance, path string, s envs.Solution) {
	t.Helper()
	w, rules := instance.Workflow(), instance.Rules()
	slots, money := naive(w, workflow.Rules{Billing: rules.Billing, Overhead: rules.Overhead}, s)
	_, energy := naive(w, workflow.Rules{Billing: rules.Billing, Overhead: rules.Overhead, Cost: workflow.Energy}, s)
	table := instance.NewTimetable()
	for _, task := range s.Order {
		if got := table.Place(task, s.Choices[task]); got != slots[task] {
			t.Fatalf("%s: the timetable puts task %d at %v, and the rules at %v", path, task, got, slots[task])
		}
	}
	byName := map[string]float64{"time": money.Time, "cost": money.Cost, "energy": energy.Cost}
	var want envs.Objectives
	for i, objective := range rules.Objectives() {
		want.Set(i, byName[objective.Name])
	}
	for _, got := range []envs.Objectives{s.Objectives, table.Objectives(), rules.Totals(w, s.Choices, slots)} {
		for i := range envs.MaxObjectives {
			if math.Abs(got.At(i)-want.At(i)) > 1e-9*want.At(i) {
				t.Fatalf("%s under %+v: got %+v, want %+v", path, rules, got, want)
			}
		}
	}
}

func TestEachWeightLeadsToItsOwnDevice(t *testing.T) {
	w := &gen.Workflow{Tasks: []gen.Task{{ID: "only", Work: 3600}}, Devices: []gen.Device{
		{Name: "time", Speed: 4, Price: 8, Power: 800, Bandwidth: 1},
		{Name: "cost", Speed: 1, Price: 1, Power: 200, Bandwidth: 1},
		{Name: "energy", Speed: 1, Price: 2, Power: 100, Bandwidth: 1},
	}}
	for _, criteria := range []workflow.Criteria{"time,cost,energy", "energy,cost,time", "cost,time", "energy"} {
		instance := newInstance(t, w, workflow.Rules{Criteria: criteria})
		for i, objective := range instance.Describe().Objectives {
			s, err := envs.Rule(envs.Greedy).Play(t.Context(), envs.Game{Instance: instance, Goal: envs.Only(i)})
			if err != nil || w.Devices[s.Choices[0]].Name != objective.Name {
				t.Errorf("of %s, the least %s is sought on the device %v: %v", criteria, objective.Name, s.Choices, err)
			}
		}
	}
}

func TestAnObjectiveWithoutDataNamesTheField(t *testing.T) {
	w := &gen.Workflow{Tasks: []gen.Task{{ID: "only", Work: 1}}, Devices: []gen.Device{{Name: "bare-0", Speed: 1, Bandwidth: 1}}}
	for rules, want := range map[workflow.Rules]string{
		{Criteria: "time,energy"}:                        `the objective energy needs every device's power_w, and "bare" has none`,
		{Criteria: "cost,time"}:                          "the objective cost needs the devices' price_per_hour",
		{Criteria: "time,carbon"}:                        `there is no objective "carbon"; choose from time, cost, energy`,
		{Criteria: "cost,energy", Cost: workflow.Energy}: "--cost energy makes cost the same as energy",
	} {
		if _, err := rules.NewInstance(w); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", rules, err, want)
		}
	}
}
