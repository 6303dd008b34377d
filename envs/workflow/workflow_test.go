package workflow_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/setting"
)

func settingsOf(t *testing.T, flags map[string]string) *workflow.Settings {
	t.Helper()
	s := workflow.DefaultSettings()
	s.Generator.Tasks = []int{1, 40}
	if err := setting.Apply(flags, s); err != nil {
		t.Fatal(err)
	}
	return s
}

var variety = []map[string]string{
	{}, {"billing": "busy", "table-probability": "1"}, {"graphs": "jobshop"}, {"graphs": "flexible-jobshop"},
	{"devices": "1", "transfer-ratio": "0"}, {"tasks": "1"}, {"transfer-ratio": "1000", "devices": "30"},
	{"machine-probability": "1", "graphs": "samples,mosaic,layered"}, {"machine-probability": "1", "billing": "busy"},
	{"machine-probability": "0.8", "features": "full"},
	{"machine-probability": "1", "cost": "energy", "overhead": "3", "table-probability": "0.5", "devices": "1,4"},
}

var otherObjectives = []map[string]string{
	{"objectives": "time,cost,energy"}, {"objectives": "energy,time,cost", "machine-probability": "1", "features": "full"},
	{"objectives": "cost,energy", "billing": "busy"}, {"objectives": "energy,time"}, {"objectives": "energy"},
	{"objectives": "time", "machine-probability": "0.5"},
}

func TestConformance(t *testing.T) {
	for _, flags := range slices.Concat(variety, otherObjectives) {
		t.Run(fmt.Sprint(flags), func(t *testing.T) { envtest.Run(t, settingsOf(t, flags)) })
	}
}

func newInstance(t *testing.T, w *gen.Workflow, rules workflow.Rules) *workflow.Instance {
	t.Helper()
	instance, err := rules.NewInstance(w)
	if err != nil {
		t.Fatal(err)
	}
	return instance
}

// playRandomly also requires every feature and reward to be finite.
func playRandomly(t *testing.T, instance envs.Instance, weight envs.Goal, rng *rand.Rand) (s envs.Solution) {
	t.Helper()
	episode, err := instance.Start(t.Context(), weight)
	for outcome := (envs.Outcome{}); err == nil && !outcome.Done; {
		c := episode.Candidates()
		candidate := rng.IntN(len(c.Nodes))
		o := episode.Options(candidate)
		option := rng.IntN(len(o.IDs))
		s.Choose(c.Nodes[candidate], o.IDs[option])
		seen := slices.Concat(episode.Graph().Features, c.Features, c.State, o.Features)
		outcome, err = episode.Step(t.Context(), candidate, option)
		if i := slices.IndexFunc(seen, func(v float32) bool { return !(v >= -2 && v <= 2) }); i >= 0 || outcome.Reward*0 != 0 {
			t.Fatalf("at weight %v, feature %d of %d is out of range, or the reward %v", weight, i, len(seen), outcome.Reward)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	s.Objectives = episode.Objectives()
	return s
}

func checkAgainstNaive(t *testing.T, w *gen.Workflow, rules workflow.Rules, rng *rand.Rand) {
	t.Helper()
	instance := newInstance(t, w, rules)
	for _, weight := range []envs.Goal{envs.TimeWeight(0), envs.TimeWeight(0.4), envs.TimeWeight(1)} {
		s := playRandomly(t, instance, weight, rng)
		slots, want := naive(w, rules, s)
		if s.Time != want.Time || math.Abs(s.Cost-want.Cost) > 1e-9*want.Cost {
			t.Fatalf("the episode gives %+v, and the rules %+v", s.Objectives, want)
		}
		table := instance.NewTimetable()
		for _, task := range s.Order {
			table = table.Clone(nil)
			if table.Place(task, s.Choices[task]) != slots[task] {
				t.Fatalf("task %d is not at %+v", task, slots[task])
			}
		}
		billed := 0.0
		for _, rental := range rules.Bill(w, s.Choices, slots) {
			billed += map[workflow.Cost]float64{workflow.Money: rental.Price, workflow.Energy: rental.Energy}[rules.Cost]
		}
		if math.Abs(billed-want.Cost) > 1e-9*want.Cost {
			t.Fatalf("the bill adds up to %v, and the rules give %v", billed, want.Cost)
		}
	}
}

func TestEpisodesFollowTheRules(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, flags := range variety {
		s := settingsOf(t, flags)
		for range 25 {
			checkAgainstNaive(t, s.Generator.Generate(rng), s.Rules(), rng)
		}
	}
}

func TestExtremeQuantities(t *testing.T) {
	rng, generator := rand.New(rand.NewPCG(2, 2)), settingsOf(t, map[string]string{"table-probability": "0.3", "tasks": "1,15"}).Generator
	for i := range 450 {
		generator.Machines = float64(i % 3 / 2)
		w := generator.Generate(rng)
		spoil := func(values ...float64) func(*float64) {
			value, share := values[rng.IntN(len(values))], []float64{0, 0.5, 1}[rng.IntN(3)]
			return func(v *float64) {
				if rng.Float64() < share && *v != gen.Forbidden {
					*v = value
				}
			}
		}
		work, price, speed, bytes := spoil(0, 1e-300, 1e12), spoil(0, 1e-300, 1e12), spoil(1e-9, 1e12), spoil(0, 1e18)
		for i := range w.Tasks {
			work(&w.Tasks[i].Work)
		}
		for i := range w.Durations {
			work(&w.Durations[i])
		}
		for i := range w.Devices {
			price(&w.Devices[i].Price)
			speed(&w.Devices[i].Speed)
			speed(&w.Devices[i].Bandwidth)
			if generator.Machines > 0 {
				work(&w.Devices[i].Boot)
				price(&w.Devices[i].Increment)
			}
		}
		for i := range w.Dependencies {
			bytes(&w.Dependencies[i].Bytes)
		}
		for _, weight := range []envs.Goal{envs.TimeWeight(0), envs.TimeWeight(0.4), envs.TimeWeight(1)} {
			instance, _ := newInstance(t, w, workflow.Rules{}).Describe().InView("full")
			s := playRandomly(t, instance, weight, rng)
			if _, want := naive(w, workflow.Rules{}, s); s.Time != want.Time {
				t.Fatalf("the episode takes %v, and the rules %v", s.Time, want.Time)
			}
		}
	}
}

func TestAWorkedExample(t *testing.T) {
	w := &gen.Workflow{
		Tasks:        []gen.Task{{ID: "a", Work: 20}, {ID: "b", Work: 4}, {ID: "filler", Work: 5}, {ID: "too long", Work: 9}},
		Dependencies: []gen.Dependency{{Parent: 0, Child: 1, Bytes: 6e6}},
		Devices:      []gen.Device{{Name: "slow", Speed: 1, Price: 3600, Bandwidth: 2, Latency: 0.5}, {Name: "fast", Speed: 2, Price: 36000, Bandwidth: 9, Latency: 7}},
	}
	// b waits for the receiver's latency and for 6 MB at the smaller bandwidth. The filler fits before it.
	for billing, want := range map[workflow.Billing]string{
		workflow.Lease: "{0 10} {13.5 17.5} {0 5} {17.5 26.5} {26.5 126.5 0 0}",
		workflow.Busy:  "{0 10} {13.5 17.5} {0 5} {17.5 26.5} {26.5 118 0 0}",
	} {
		table := newInstance(t, w, workflow.Rules{Billing: billing}).NewTimetable()
		if got := fmt.Sprint(table.Place(0, 1), table.Place(1, 0), table.Place(2, 0), table.Place(3, 0), table.Objectives()); got != want {
			t.Errorf("%s: got %s, want %s", &billing, got, want)
		}
	}
}

func TestWhatIsOffered(t *testing.T) {
	w := &gen.Workflow{Devices: []gen.Device{
		{Name: "a", Speed: 1, Price: 1, Bandwidth: 1}, {Name: "dominated", Speed: 1, Price: 9, Bandwidth: 1}, {Name: "twin", Speed: 1, Price: 1, Bandwidth: 1},
	}}
	for i := range 20 {
		w.Tasks = append(w.Tasks, gen.Task{ID: strconv.Itoa(i), Work: float64(i + 1)})
	}
	episode, _ := newInstance(t, w, workflow.Rules{}).Start(t.Context(), envs.TimeWeight(0.5))
	for _, want := range []string{"[19 18 17 16 15 14] [0 1]", "[18 17 16 15 14 13] [0 1 2]"} {
		if got := fmt.Sprint(episode.Candidates().Nodes, episode.Options(0).IDs); got != want {
			t.Errorf("offered %s, want %s", got, want)
		}
		if _, err := episode.Step(t.Context(), 0, 0); err != nil {
			t.Fatal(err)
		}
	}
}
