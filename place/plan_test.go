package place_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
)

// handPlan has two tasks side by side on the second of two small machines, and then one on a big machine.
func handPlan(t *testing.T, change func(*gen.Workflow)) *place.Plan {
	t.Helper()
	small := gen.Device{Name: "small-0", Speed: 1, Price: 3.6, Bandwidth: 1, Cores: 2, Memory: 4, Boot: 10}
	other, big := small, gen.Device{Name: "big-0", Speed: 2, Price: 36, Bandwidth: 1, Cores: 8, Memory: 16, Boot: 20, Increment: 60}
	other.Name = "small-1"
	w := &gen.Workflow{
		Tasks:        []gen.Task{{ID: "cut-1", Work: 100}, {ID: "cut-2", Work: 50}, {ID: "join", Work: 100, Cores: 2}},
		Dependencies: []gen.Dependency{{Parent: 0, Child: 2, Bytes: 50e6}, {Parent: 1, Child: 2}},
		Devices:      []gen.Device{small, other, big},
		Links:        []gen.Link{{From: 1, To: 2, Bandwidth: 10}},
	}
	change(w)
	instance, err := workflow.NewInstance(w, workflow.Lease)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := place.NewPlan(instance, place.Schedule{Objectives: envs.Objectives{Time: 165, Cost: 1.31}, Tasks: []envs.Assignment{
		{ID: w.Tasks[2].ID, Device: w.Devices[2].Name, Start: 115, Finish: 165},
		{ID: w.Tasks[0].ID, Device: "small-1", Start: 10, Finish: 110}, {ID: w.Tasks[1].ID, Device: "small-1", Start: 10, Finish: 60},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func TestAPlanByHand(t *testing.T) {
	plan := handPlan(t, func(*gen.Workflow) {})
	const machines = "device,kind,cores,memory_gb,start_s,end_s,price_per_hour,price,energy_wh,tasks\n" +
		"small-1,small,2,4,0,110,3.6,0.11,,2\nbig-0,big,8,16,95,215,36,1.2,,1\n"
	const tasks = "id,group,device,kind,cores,memory_gb,start_s,finish_s,critical\n" +
		"cut-1,cut,small-1,small,1,,10,110,true\ncut-2,cut,small-1,small,1,,10,60,false\njoin,join,big-0,big,2,,115,165,true\n"
	if got := string(plan.MachinesCSV()) + string(plan.TasksCSV()); got != machines+tasks {
		t.Errorf("the plan is\n%s", got)
	}
	routes := []place.Route{{"cut", []place.Share{{"small", 2}}}, {"join", []place.Share{{"big", 1}}}}
	if got := plan.Routes(); !reflect.DeepEqual(got, routes) {
		t.Errorf("the routes are %v", got)
	}
	// The second task is dispatched at 70, and the third at 140, when its machine begins to boot. It fetches for 50 s from
	// the first small machine, which stays until the end. Rented throughout, the big one is up by then.
	run, err := plan.OnEngine(replay.Engine{Dispatch: 70})
	if err != nil || run.Time != 260 || !near(run.Cost, 0.26+1.2, 1e-9) || !near(run.Throughout, 0.25+3, 1e-9) {
		t.Errorf("the engine's run is %+v, %v", run, err)
	}
}

func TestTheSpreadOfAPlanByHand(t *testing.T) {
	// The time is 165 plus a draw within 30 and one within 15. Past 195 lies a corner of 15 by 15, which is 1/16 of all.
	plan, trial := handPlan(t, func(*gen.Workflow) {}), place.Trial{Noise: 0.3, Deadline: 195, Replays: 20_000, Threads: 1}
	got, err := plan.Spread(t.Context(), trial)
	if err != nil || !near(*got.OnTime, 15.0/16, 0.006) || !near(got.Time.P50, 165, 1) || !near(got.Time.Max, 209, 1) {
		t.Fatalf("the spread is %+v with %v on time, %v", got, *got.OnTime, err)
	}
	trial.Threads = 3
	if again, _ := plan.Spread(t.Context(), trial); !reflect.DeepEqual(got, again) {
		t.Errorf("three threads give %+v, and one %+v", again, got)
	}
}

func TestATableKeepsNamesAsText(t *testing.T) {
	plan := handPlan(t, func(w *gen.Workflow) { w.Tasks[2].ID, w.Devices[2].Name = "=join", "it's\n" })
	if text := string(plan.TasksCSV()); !slices.Contains(strings.Split(text, "\n"), `'=join,'=join,"it's`) {
		t.Errorf("the table is\n%s", text)
	}
}

func TestAnExportsFirstKindFitsTheWholeGroup(t *testing.T) {
	plan := handPlan(t, func(w *gen.Workflow) { w.Tasks[2].Group, w.Tasks[2].Memory = "cut", 10 })
	rules := fleet.DefaultRules()
	if profile := plan.ToFleet(rules).Snakemake(rules).Seven; !bytes.Contains(profile, []byte("cut:machine_type=big")) {
		t.Errorf("a task of 10 GB is sent to a machine of 4 by\n%s", profile)
	}
}

func TestASavedAnswerOpens(t *testing.T) {
	saved, err := place.ReadSaved(filepath.Join("testdata", "answer-v1.json"))
	if err != nil || saved.Answer.Deadline != 1800 || saved.Answer.Rentals[1].Kind != "server" || saved.Front[0].Tasks[1].ID != "train" {
		t.Fatalf("got %+v, %v", saved, err)
	}
	var again bytes.Buffer
	original, _ := os.ReadFile(filepath.Join("testdata", "answer-v1.json"))
	if err := saved.WriteJSON(&again); err != nil || again.String() != strings.ReplaceAll(string(original), "\r", "") {
		t.Errorf("it is written again as\n%s, %v", &again, err)
	}
}

// limited solves a workflow with a short search, and limits that are set from the front that it has without them.
func limited(t *testing.T, seed uint64, limit func(*place.Options, place.Front)) (plain, r *place.Result) {
	t.Helper()
	w, short := generate(seed), func(o *place.Options) { o.Episodes, o.Samples, o.Moves = 11, 0, 8000 }
	plain = solved(t, w, short)
	return plain, solved(t, w, func(o *place.Options) {
		short(o)
		limit(o, plain.Front)
	})
}

func TestALimitKeepsTheFrontAndImprovesItThere(t *testing.T) {
	none, better := math.Inf(1), 0
	for seed := range uint64(4) {
		deadline, budget := none, none
		plain, r := limited(t, seed, func(o *place.Options, f place.Front) {
			if seed%2 == 0 {
				deadline = 1.3 * f[0].Time
				o.Deadline = deadline
			} else {
				budget = (f[0].Cost + f[len(f)-1].Cost) / 2
				o.Budget = &budget
			}
		})
		for _, s := range plain.Front {
			if len(r.Front.Within(s.Time, s.Cost)) == 0 {
				t.Errorf("seed %d: the limit lost %+v", seed, s.Objectives)
			}
		}
		before, after := plain.Front.Within(deadline, budget), r.Front.Within(deadline, budget)
		if seed%2 == 0 && after.Cheapest().Cost < before.Cheapest().Cost || seed%2 == 1 && after[0].Time < before[0].Time {
			better++
		}
		bounds := r.Workflow.Bounds()
		for _, s := range r.Front {
			if bounds.CostWithin(s.Time) > s.Cost*(1+1e-6) || bounds.TimeWithin(s.Cost) > s.Time*(1+1e-6) {
				t.Errorf("seed %d: %+v beats the bounds", seed, s.Objectives)
			}
		}
	}
	if better < 3 {
		t.Errorf("the search at the limit helped %d times of 4", better)
	}
}

func TestTheSafestPlanIsOnTimeInFreshReplaysAndNoCheaperOneIs(t *testing.T) {
	for seed, confidence := range []float64{0.8, 0.95, 1} {
		trial := place.Trial{Noise: 0.3, Replays: 1000, Seed: 99}
		_, r := limited(t, uint64(seed), func(o *place.Options, f place.Front) {
			trial.Deadline = 1.5 * f[0].Time
			o.Deadline, o.Confidence, o.Noise = trial.Deadline, confidence, trial.Noise
		})
		onTime := func(s place.Schedule) float64 {
			plan, err := place.NewPlan(r.Workflow, s)
			if err != nil {
				t.Fatal(err)
			}
			spread, _ := plan.Spread(t.Context(), trial)
			return *spread.OnTime
		}
		if got := onTime(r.Safest.Schedule); !r.Safest.Met || got < confidence-0.02 {
			t.Errorf("at a confidence of %v, the plan is on time in %v of the replays", confidence, got)
		}
		for _, s := range r.Front.Within(trial.Deadline, r.Safest.Cost*0.999) {
			if got := onTime(s); got > confidence+0.045 {
				t.Errorf("%+v is cheaper than %+v, and on time in %v of the replays", s.Objectives, r.Safest.Objectives, got)
			}
		}
	}
}
