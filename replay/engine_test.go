package replay

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

func node(name string, cores, memory float64) gen.Device {
	return gen.Device{Name: name, Speed: 1, Bandwidth: 10, Cores: cores, Memory: memory}
}

func TestEachRuleByHand(t *testing.T) {
	late, slow := node("b-0", 4, 0), node("b-0", 4, 0)
	late.Boot, slow.Speed, slow.Latency = 3, 0.5, 1
	for name, c := range map[string]struct {
		engine  Engine
		devices []gen.Device
		routing Routing
		want    []Slot
	}{
		"a small task passes a large one": {
			devices: []gen.Device{node("a-0", 4, 0)}, want: []Slot{{0, 0, 10}, {0, 10, 15}, {0, 0, 2}, {0, 10, 11}},
		},
		"memory": {
			devices: []gen.Device{node("a-0", 9, 8)}, want: []Slot{{0, 0, 10}, {0, 0, 5}, {0, 10, 12}, {0, 10, 11}},
		},
		"one task at a time": {
			devices: []gen.Device{node("a-0", 0, 0)}, want: []Slot{{0, 0, 10}, {0, 10, 15}, {0, 15, 17}, {0, 17, 18}},
		},
		"the three constants": {
			engine:  Engine{Overhead: 1, Dispatch: 2, Bandwidth: 5},
			devices: []gen.Device{node("a-0", 9, 0)}, want: []Slot{{0, 0, 17}, {0, 2, 8}, {0, 4, 10}, {0, 17, 23}},
		},
		"boot": {
			devices: []gen.Device{late, node("a-0", 4, 0)}, want: []Slot{{1, 0, 10}, {0, 3, 8}, {1, 0, 2}, {0, 10, 13}},
		},
		"routing": {
			devices: []gen.Device{node("a-0", 9, 0), slow}, routing: Routing{"last": {"b"}},
			want: []Slot{{0, 0, 10}, {0, 0, 5}, {0, 0, 2}, {1, 10, 15}},
		},
	} {
		w := &gen.Workflow{
			Tasks: []gen.Task{
				{ID: "first", Work: 10, Cores: 3, Memory: 6, External: 30e6}, {ID: "wide", Work: 5, Cores: 2},
				{ID: "small", Work: 2, Memory: 4, External: 5e6}, {ID: "last-1", Work: 1},
			},
			Dependencies: []gen.Dependency{{Parent: 0, Child: 3, Bytes: 20e6}}, Devices: c.devices,
		}
		got, err := c.engine.Predict(w, c.routing)
		if err != nil || !slices.Equal(got.Tasks, c.want) ||
			got.Time != max(c.want[1].Finish, c.want[2].Finish, c.want[3].Finish) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
		if _, err := c.engine.Predict(w, Routing{"wide": {"c"}}); err == nil ||
			!strings.Contains(err.Error(), `"wide" fits no`) {
			t.Errorf("%s: a route to nowhere gave %v", name, err)
		}
	}
}

func randomWorkflow(rng *rand.Rand, tasks int) *gen.Workflow {
	w := &gen.Workflow{Devices: []gen.Device{node("a-0", 4, 8), node("b-0", 8, 16)}}
	for t := range tasks {
		w.Tasks = append(w.Tasks, gen.Task{
			ID: strconv.Itoa(t), Work: 1 + 30*rng.Float64(), Cores: float64(1 + rng.IntN(6)),
			Memory: 12 * rng.Float64(),
		})
		if t > 0 && rng.IntN(2) == 0 {
			w.Dependencies = append(w.Dependencies, gen.Dependency{Parent: rng.Int32N(int32(t)), Child: int32(t)})
		}
	}
	return w
}

// At each finish, the running tasks fit their devices, and no task that waits would.
func TestNoDeviceIsOverfullOrNeedlesslyIdle(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		w := randomWorkflow(rng, 1+rng.IntN(60))
		got, err := Engine{Overhead: 2}.Predict(w, nil)
		if err != nil {
			t.Fatal(err)
		}
		ready := make([]float64, len(w.Tasks))
		for _, d := range w.Dependencies {
			ready[d.Child] = got.Tasks[d.Parent].Finish
		}
		for _, event := range append([]Slot{{}}, got.Tasks...) {
			now, free := event.Finish, slices.Clone(w.Devices)
			for i, slot := range got.Tasks {
				if slot.Start <= now && now < slot.Finish {
					free[slot.Device].Cores -= w.Tasks[i].Cores
					free[slot.Device].Memory -= w.Tasks[i].Memory
				}
			}
			for i, slot := range got.Tasks {
				task := w.Tasks[i]
				hasRoom := func(d gen.Device) bool { return d.Cores >= task.Cores && d.Memory >= task.Memory }
				if ready[i] <= now && now < slot.Start && slices.ContainsFunc(free, hasRoom) || slot.Start < ready[i] ||
					min(free[slot.Device].Cores, free[slot.Device].Memory) < 0 ||
					math.Abs(slot.Finish-slot.Start-2-w.Tasks[i].Work) > 1e-9 {
					t.Fatalf("at %v, task %d has %v, and %v is free", now, i, slot, free)
				}
			}
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	w := randomWorkflow(rand.New(rand.NewPCG(1, 2)), 100_000)
	for b.Loop() {
		if _, err := (Engine{Overhead: 2, Dispatch: 0.1}).Predict(w, nil); err != nil {
			b.Fatal(err)
		}
	}
}
