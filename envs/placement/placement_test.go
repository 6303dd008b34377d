package placement_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/internal/table"
)

func ExampleAssignment() {
	// Two jobs of two tasks, where the last task also needs the first.
	instance, err := placement.NewInstance(gen.Placement{
		Jobs: 2, Work: []float64{8, 8, 4, 4},
		Edges:   []envs.Edge{{From: 0, To: 1}, {From: 0, To: 3}, {From: 2, To: 3}},
		Devices: []envs.Device{{Speed: 2, Cost: 1, Latency: 10}, {Speed: 4, Cost: 20, Latency: 50}},
	}, 0)
	if err != nil {
		panic(err)
	}
	assignment := instance.OnCloud()
	fmt.Println(assignment.Objectives().Time, assignment.Objectives().Cost) // 24/4 + 50 for each of two roots
	assignment.Move(0, 0)
	fmt.Println(assignment.Objectives().Time, assignment.Objectives().Cost) // 8/2 + 10, then 16/4 + 50 for a root and for each of two edges
	// Output:
	// 106 80
	// 168 61
}

func settings(t *testing.T, flags map[string]string) *placement.Settings {
	t.Helper()
	s := placement.DefaultSettings()
	if err := setting.Apply(flags, s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestConformance(t *testing.T) {
	for _, flags := range []map[string]string{
		{"jobs": "5"},
		{"jobs": "1", "devices": "1"},
		{"jobs": "4", "devices": "300", "speeds": "0.1,2", "work": "0,200", "dependency-probability": "1"},
		{"jobs": "3", "costs": "0", "latencies": "0,5", "cloud": "1,0,0", "work": "0,1"},
		{"jobs": "6", "capacity": "8", "speeds": "1,2,4"},
		{"jobs": "4", "capacity": "1", "devices": "40"},
		{"jobs": "5", "capacity": "7", "devices": "2", "dependency-probability": "0.9"},
	} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) { envtest.Run(t, settings(t, flags)) })
	}
}

func TestPublishedTrajectories(t *testing.T) {
	path := reference.Data(t, "placement/trajectories.csv")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	weight := envs.TimeWeight(0.7)
	datasets, rows := map[string][]gen.Placement{}, 0
	var assignment *placement.Assignment
	err = table.Each(path, text, []string{"dataset", "step"}, func(row *table.Row) (err error) {
		name, before := row.Text("dataset"), 0.0
		if datasets[name] == nil {
			datasets[name], err = gen.ReadPlacements(reference.Data(t, "placement/"+name+".npz"))
			if err != nil {
				return err
			}
		}
		if row.Int("step") == 0 {
			instance, err := placement.NewInstance(datasets[name][row.Int("instance")], 0)
			if err != nil {
				return err
			}
			assignment = instance.OnCloud()
		} else {
			before = weight.Objective(assignment.Objectives())
			assignment.Move(int32(row.Int("task")), int32(row.Int("device")))
		}
		got := assignment.Objectives()
		reward := before - weight.Objective(got)
		// The published rewards were computed in float32.
		if got.Time != row.Float("time") || got.Cost != row.Float("cost") || math.Abs(reward-row.Float("reward")) > 1e-3 {
			return fmt.Errorf("got %+v and the reward %g", got, reward)
		}
		rows++
		return nil
	})
	if err != nil || rows < 300 {
		t.Fatalf("after %d rows: %v", rows, err)
	}
}

// byDefinition computes time and cost straight from the problem's statement.
func byDefinition(p gen.Placement, devices []int32) (o envs.Objectives) {
	for task, work := range p.Work {
		d, hops, root := p.Devices[devices[task]], 0.0, 1.0
		for _, e := range p.Edges {
			if int(e.To) == task {
				root = 0
				if devices[e.From] != devices[task] {
					hops++
				}
			}
		}
		o = o.Plus(envs.Objectives{Time: work/d.Speed + (hops+root)*d.Latency, Cost: d.Cost})
	}
	return o
}

func checkSolution(t *testing.T, p gen.Placement, capacity int, devices []int32, got envs.Objectives) {
	t.Helper()
	if want := byDefinition(p, devices); math.Abs(got.Time-want.Time) > 1e-9 || math.Abs(got.Cost-want.Cost) > 1e-9 {
		t.Fatalf("%v gave %+v, want %+v", devices, got, want)
	}
	held := make([]int, len(p.Devices))
	for _, d := range devices {
		held[d]++
	}
	if most := slices.Max(held[:len(held)-1]); capacity > 0 && most > capacity {
		t.Fatalf("%v puts %d tasks on a fog device of capacity %d", devices, most, capacity)
	}
}

func TestEpisodesAndDecoderFollowTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	g := settings(t, map[string]string{"jobs": "4", "devices": "3", "speeds": "1,3", "work": "1,30", "dependency-probability": "0.6"}).Generator
	for trial := range 60 {
		data, capacity := g.Generate(rng), trial%6
		instance, err := placement.NewInstance(data, capacity)
		if err != nil {
			t.Fatal(err)
		}
		episode, err := instance.Start(t.Context(), envs.TimeWeight(float64(trial%11)/10))
		if err != nil {
			t.Fatal(err)
		}
		devices, placed := slices.Repeat([]int32{3}, 16), make([]int32, 4)
		for step := range 16 {
			nodes := episode.Candidates().Nodes
			candidate := rng.IntN(len(nodes))
			task, ids := nodes[candidate], episode.Options(candidate).IDs
			if task%4 != placed[task/4] {
				t.Fatalf("task %d was offered after %d tasks of its job", task, placed[task/4])
			}
			option := rng.IntN(len(ids))
			devices[task] = ids[option]
			placed[task/4]++
			if outcome, err := episode.Step(t.Context(), candidate, option); err != nil || outcome.Done != (step == 15) {
				t.Fatalf("step %d gave %+v, %v", step, outcome, err)
			}
			checkSolution(t, data, capacity, devices, episode.Objectives())
		}
		for i := range devices {
			devices[i] = rng.Int32N(2)
		}
		decoded := envs.Solution{Choices: devices}
		instance.Decoder()(&decoded)
		checkSolution(t, data, capacity, devices, decoded.Objectives)
		var sum float64
		for task := range devices {
			sum += instance.TaskTime(devices, int32(task))
		}
		checkSolution(t, data, capacity, devices, envs.Objectives{Time: sum, Cost: decoded.Cost})
	}
}

func TestTwinsAreOfferedOnceAndDominatedDevicesStay(t *testing.T) {
	good, bad := envs.Device{Speed: 4, Cost: 1, Latency: 1}, envs.Device{Speed: 1, Cost: 9, Latency: 9}
	data := gen.Placement{Jobs: 1, Work: []float64{1, 1, 1}, Devices: []envs.Device{good, good, bad, good, bad}}
	// With a capacity the cloud differs from its twin, and using a device opens the next of its kind.
	for capacity, want := range map[int][][]int32{0: {{0, 2}, {0, 2}, {0, 2}}, 2: {{0, 2, 4}, {0, 2, 4, 1}, {2, 4, 1}}} {
		instance, err := placement.NewInstance(data, capacity)
		if err != nil {
			t.Fatal(err)
		}
		episode, _ := instance.Start(t.Context(), envs.TimeWeight(0.5))
		for step := range want {
			episode.Candidates()
			if got := episode.Options(0).IDs; !slices.Equal(got, want[step]) {
				t.Errorf("capacity %d, step %d: offered %v, want %v", capacity, step, got, want[step])
			}
			if _, err := episode.Step(t.Context(), 0, 0); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := episode.Step(t.Context(), 0, 0); err == nil {
			t.Error("a step after the end was accepted")
		}
	}
}
