package baseline_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/validate"
)

func schedulable(t *testing.T, w *gen.Workflow) *workflow.Instance {
	t.Helper()
	instance, err := workflow.NewInstance(w, workflow.Lease)
	if err != nil {
		t.Fatal(err)
	}
	return instance
}

func fastest(t *testing.T, name string, w *gen.Workflow) envs.Solution {
	t.Helper()
	instance := schedulable(t, w)
	all := methods(instance)
	answer, err := solve(t, all[slices.IndexFunc(all, func(m validate.Method) bool { return m.Name == name })], instance, 1)
	if err != nil {
		t.Fatal(err)
	}
	return answer.Points[0].Solution
}

func tabled(machines int, durations []float64, dependencies ...gen.Dependency) *gen.Workflow {
	w := &gen.Workflow{Durations: durations, Dependencies: dependencies}
	for m := range machines {
		w.Devices = append(w.Devices, gen.Device{Name: strconv.Itoa(m), Speed: 1, Bandwidth: 1e-6})
	}
	for task := range len(durations) / machines {
		w.Tasks = append(w.Tasks, gen.Task{ID: strconv.Itoa(task)})
	}
	return w
}

// The ten-task example of Topcuoglu, Hariri and Wu (2002).
func TestHEFTGivesThePapersSchedule(t *testing.T) {
	var dependencies []gen.Dependency
	for _, e := range [][3]int32{
		{1, 2, 18}, {1, 3, 12}, {1, 4, 9}, {1, 5, 11}, {1, 6, 14}, {2, 8, 19}, {2, 9, 16}, {3, 7, 23},
		{4, 8, 27}, {4, 9, 23}, {5, 9, 13}, {6, 8, 15}, {7, 10, 17}, {8, 10, 11}, {9, 10, 13},
	} {
		dependencies = append(dependencies, gen.Dependency{Parent: e[0] - 1, Child: e[1] - 1, Bytes: float64(e[2])})
	}
	w := tabled(3, []float64{14, 16, 9, 13, 19, 18, 11, 13, 19, 13, 8, 17, 12, 13, 10, 13, 16, 9, 7, 15, 11, 5, 11, 14, 18, 12, 20, 21, 7, 16}, dependencies...)
	if s := fastest(t, "heft", w); s.Time != 80 || fmt.Sprint(s.Choices) != "[2 0 2 1 2 1 2 0 1 1]" {
		t.Errorf("HEFT takes %v on the devices %v", s.Time, s.Choices)
	}
	if s := fastest(t, "ga", w); s.Time >= 80 {
		t.Errorf("the genetic search stops at %v", s.Time)
	}
}

func TestEachRuleBeginsWithItsOwnJob(t *testing.T) {
	const no = gen.Forbidden
	// Every job begins on machine 0: one with the shortest operation, one with the most work, one with the most operations.
	w := tabled(2, []float64{1, no, 5, no, no, 50, 3, no, no, 1, 1, no},
		gen.Dependency{Parent: 1, Child: 2}, gen.Dependency{Parent: 3, Child: 4}, gen.Dependency{Parent: 4, Child: 5})
	for name, want := range map[string]string{"spt": "[0 3 4 1 5 2] 59", "mwkr": "[1 2 3 0 4 5] 57", "mopnr": "[3 1 4 0 2 5] 58"} {
		if s := fastest(t, name, w); fmt.Sprint(s.Order, s.Time) != want {
			t.Errorf("%s gives %v %v, want %s", name, s.Order, s.Time, want)
		}
	}
}

func TestEveryMethodReportsWhatItsScheduleGives(t *testing.T) {
	rng, generator := rand.New(rand.NewPCG(3, 3)), gen.DefaultWorkflowGenerator()
	generator.Graphs, generator.Tasks, generator.Tables = append(generator.Graphs, "flexible-jobshop"), []int{1, 14}, 0.3
	generator.Machines = 0.4
	for range 8 {
		instance := schedulable(t, generator.Generate(rng))
		for _, method := range methods(instance) {
			if method.Name == "ga" { // it has the operators of nsga2, and takes eleven times as long
				continue
			}
			answer, err := solve(t, method, instance, 2)
			if errors.Is(err, envs.ErrNotApplicable) && method.Name == "single" {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			for _, s := range answer.Solutions() {
				table, placed := instance.NewTimetable(), map[int32]bool{}
				for _, task := range s.Order {
					if placed[task] || slices.ContainsFunc(instance.Parents(task), func(p int32) bool { return !placed[p] }) {
						t.Fatalf("%s places task %d twice, or before a parent", method.Name, task)
					}
					placed[task] = true
					table.Place(task, s.Choices[task])
				}
				if got := table.Objectives().Over(instance.Scale()); len(placed) != instance.Tasks() || distance(got, s.Over(instance.Scale())) > 1e-9 {
					t.Fatalf("%s claims %+v, but its %d steps give %+v", method.Name, s.Objectives, len(placed), table.Objectives())
				}
			}
		}
	}
}

func distance(a, b envs.Objectives) float64 {
	return validate.IGD([]envs.Objectives{a}, []envs.Objectives{b})
}

// The makespans are the best known.
func TestMWKRHasItsKnownGapOnTaillardsInstances(t *testing.T) {
	gap := 0.0
	for i, best := range []float64{1231, 1244, 1218, 1175, 1224, 1238, 1227, 1217, 1274, 1241} {
		w, _, err := importer.ReadWorkflow(reference.Data(t, fmt.Sprintf("jobshop/ta%02d.txt", i+1)), nil)
		if err != nil {
			t.Fatal(err)
		}
		gap += 10 * (fastest(t, "mwkr", w).Time/best - 1)
	}
	if got := fmt.Sprintf("%.1f", gap); got != "19.2" {
		t.Errorf("the gap is %s%%, want 19.2%%", got)
	}
}
