package workflow_test

import (
	"cmp"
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
}

func TestConformance(t *testing.T) {
	for _, flags := range variety {
		t.Run(fmt.Sprint(flags), func(t *testing.T) { envtest.Run(t, settingsOf(t, flags)) })
	}
}

func newInstance(t *testing.T, w *gen.Workflow, billing workflow.Billing) *workflow.Instance {
	t.Helper()
	instance, err := workflow.NewInstance(w, billing)
	if err != nil {
		t.Fatal(err)
	}
	return instance
}

// naive follows the rules to the letter, with no care for speed.
func naive(w *gen.Workflow, billing workflow.Billing, s envs.Solution) (slots []envs.Slot, totals envs.Objectives) {
	slots, lanes := make([]envs.Slot, len(w.Tasks)), make([][]envs.Slot, len(w.Devices))
	for _, task := range s.Order {
		device, start := s.Choices[task], 0.0
		for _, d := range w.Dependencies {
			if from, to := w.Devices[s.Choices[d.Parent]], w.Devices[device]; d.Child == task && from == to {
				start = max(start, slots[d.Parent].Finish)
			} else if d.Child == task {
				start = max(start, slots[d.Parent].Finish+(to.Latency+d.Bytes/(1e6*min(from.Bandwidth, to.Bandwidth))))
			}
		}
		length := w.Duration(int(task), int(device))
		for _, busy := range lanes[device] {
			if start+length <= busy.Start {
				break
			}
			start = max(start, busy.Finish)
		}
		slots[task] = envs.Slot{Start: start, Finish: start + length}
		lanes[device] = append(lanes[device], slots[task])
		slices.SortFunc(lanes[device], func(a, b envs.Slot) int {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Finish, b.Finish))
		})
		totals.Time = max(totals.Time, start+length)
	}
	for device, lane := range lanes {
		for i, slot := range lane {
			if billing == workflow.Lease && i > 0 {
				slot.Start = lane[i-1].Finish
			}
			totals.Cost += (slot.Finish - slot.Start) * w.Devices[device].Price / 3600
		}
	}
	return slots, totals
}

// playRandomly also requires every feature and reward to be finite.
func playRandomly(t *testing.T, instance envs.Instance, weight envs.Weight, rng *rand.Rand) (s envs.Solution) {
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

func checkAgainstNaive(t *testing.T, w *gen.Workflow, billing workflow.Billing, rng *rand.Rand) {
	t.Helper()
	instance := newInstance(t, w, billing)
	for _, weight := range []envs.Weight{0, 0.4, 1} {
		s := playRandomly(t, instance, weight, rng)
		slots, want := naive(w, billing, s)
		if s.Time != want.Time || math.Abs(s.Cost-want.Cost) > 1e-9*want.Cost {
			t.Fatalf("the episode gives %+v, and the rules %+v", s.Objectives, want)
		}
		table := instance.NewTimetable()
		for _, task := range s.Order {
			if table = table.Clone(nil); table.Place(task, s.Choices[task]) != slots[task] {
				t.Fatalf("task %d is not at %+v", task, slots[task])
			}
		}
	}
}

func TestEpisodesFollowTheRules(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, flags := range variety {
		s := settingsOf(t, flags)
		for range 25 {
			checkAgainstNaive(t, s.Generator.Generate(rng), s.Billing, rng)
		}
	}
}

func TestExtremeQuantities(t *testing.T) {
	rng, generator := rand.New(rand.NewPCG(2, 2)), settingsOf(t, map[string]string{"table-probability": "0.3", "tasks": "1,15"}).Generator
	for range 300 {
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
		}
		for i := range w.Dependencies {
			bytes(&w.Dependencies[i].Bytes)
		}
		for _, weight := range []envs.Weight{0, 0.4, 1} {
			s := playRandomly(t, newInstance(t, w, workflow.Lease), weight, rng)
			if _, want := naive(w, workflow.Lease, s); s.Time != want.Time {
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
		workflow.Lease: "{0 10} {13.5 17.5} {0 5} {17.5 26.5} {26.5 126.5}",
		workflow.Busy:  "{0 10} {13.5 17.5} {0 5} {17.5 26.5} {26.5 118}",
	} {
		table := newInstance(t, w, billing).NewTimetable()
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
	episode, _ := newInstance(t, w, workflow.Lease).Start(t.Context(), 0.5)
	for _, want := range []string{"[19 18 17 16 15 14] [0 1]", "[18 17 16 15 14 13] [0 1 2]"} {
		if got := fmt.Sprint(episode.Candidates().Nodes, episode.Options(0).IDs); got != want {
			t.Errorf("offered %s, want %s", got, want)
		}
		if _, err := episode.Step(t.Context(), 0, 0); err != nil {
			t.Fatal(err)
		}
	}
}
