package workflow

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/heuristics"
	"github.com/ppotrain/ppotrain/gen"
)

// oddInstance draws a small instance in which any of the rules may apply, and many figures are zero or alike.
func oddInstance(rng *rand.Rand, tasks int) *Instance {
	oneOf := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
	for {
		w, shop := new(gen.Workflow), rng.IntN(6) == 0
		for len(w.Devices) < 3 {
			d := gen.Device{Speed: oneOf(1, 2, 3.5), Bandwidth: oneOf(1, 100)}
			if !shop {
				d.Price, d.Latency, d.Cores, d.Memory = oneOf(0, 1, 2, 7), oneOf(0, 2), oneOf(0, 2, 4), oneOf(0, 4, 16)
				d.Boot, d.Minimum, d.Increment = oneOf(0, 0, 5, 300), oneOf(0, 0, 60), oneOf(0, 0, 1, 25)
				d.Power, d.Idle = oneOf(100, 300), oneOf(0, 40, 100)
			}
			for range 1 + rng.IntN(3-len(w.Devices)) {
				d.Name = "device-" + strconv.Itoa(len(w.Devices))
				w.Devices = append(w.Devices, d)
			}
		}
		for t := range int32(tasks) {
			w.Tasks = append(w.Tasks, gen.Task{
				ID: strconv.Itoa(int(t)), Work: oneOf(0, 10, 10, 100*rng.Float64()), Cores: oneOf(0, 0.5, 2, 3), Memory: oneOf(0, 3, 9),
			})
			for parent := range t {
				if rng.IntN(tasks) == 0 {
					w.Dependencies = append(w.Dependencies, gen.Dependency{Parent: parent, Child: t})
					if !shop {
						w.Dependencies[len(w.Dependencies)-1].Bytes = oneOf(0, 20e6)
					}
				}
			}
		}
		if shop || rng.IntN(4) == 0 {
			for range 3 * tasks {
				w.Durations = append(w.Durations, oneOf(gen.Forbidden, gen.Forbidden, 0, 4, 7, 30))
			}
		}
		if !shop && rng.IntN(4) == 0 {
			w.Links = []gen.Link{{From: 0, To: 1, Bandwidth: 1000}, {From: 2, To: 0, Bandwidth: 0.1, Latency: 1}}
		}
		rules := Rules{Billing: Billing(rng.IntN(2)), Cost: Cost(rng.IntN(2)), Overhead: oneOf(0, 0, 1.5)}
		if in, err := rules.NewInstance(w); err == nil {
			return in
		}
	}
}

// everySchedule tries each order of the tasks with each choice of devices.
func everySchedule(in *Instance, table heuristics.Timetable, placed uint, visit func(envs.Objectives)) {
	if placed == 1<<in.Tasks()-1 {
		visit(table.Objectives())
	}
	var spare heuristics.Timetable
	for task := range int32(in.Tasks()) {
		ready := placed>>task&1 == 0
		for _, parent := range in.Parents(task) {
			ready = ready && placed>>parent&1 == 1
		}
		for device := int32(0); ready && int(device) < len(in.devices); device++ {
			if !math.IsInf(in.Duration(task, device), 1) {
				spare = table.Clone(spare)
				spare.Place(task, device)
				everySchedule(in, spare, placed|1<<task, visit)
			}
		}
	}
}

func TestNoScheduleBeatsTheBounds(t *testing.T) {
	const instances = 400
	rng, reached := rand.New(rand.NewPCG(5, 6)), envs.Objectives{}
	for i := range instances {
		in := oddInstance(rng, 1+rng.IntN(4))
		bounds, least := in.Bounds(), envs.Objectives{Time: math.Inf(1), Cost: math.Inf(1)}
		everySchedule(in, in.NewTimetable(), 0, func(o envs.Objectives) {
			least = envs.Objectives{Time: min(least.Time, o.Time), Cost: min(least.Cost, o.Cost)}
			time, cost := bounds.TimeWithin(o.Cost), bounds.CostWithin(o.Time)
			if !(time <= o.Time*boundRounding+1e-9 && cost <= o.Cost*boundRounding+1e-9) {
				t.Fatalf("instance %d: %+v beats the time %v or the cost %v\n%+v\n%+v", i, o, time, cost, in.rules, in.data)
			}
		})
		reached.Time += (bounds.Time + 1e-9) / (least.Time + 1e-9) / instances
		reached.Cost += (bounds.Cost + 1e-9) / (least.Cost + 1e-9) / instances
	}
	if reached.Time < 0.9 || reached.Cost < 0.9 {
		t.Errorf("on average the bounds reach only %+v of the optima", reached)
	}
}

func TestBoundsByHand(t *testing.T) {
	// Eight tasks of an hour between two of a minute. The fast device does an hour's work for 2, and the slow one for 1.
	w := &gen.Workflow{
		Tasks:   []gen.Task{{ID: "split", Work: 60}, {ID: "join", Work: 60}},
		Devices: []gen.Device{{Name: "slow", Speed: 1, Price: 1, Bandwidth: 1}, {Name: "fast", Speed: 3, Price: 6, Bandwidth: 1}},
	}
	for task := int32(2); task < 10; task++ {
		w.Tasks = append(w.Tasks, gen.Task{ID: strconv.Itoa(int(task)), Work: 3600})
		w.Dependencies = append(w.Dependencies, gen.Dependency{Child: task}, gen.Dependency{Parent: task, Child: 1})
	}
	in, err := NewInstance(w, Lease)
	if err != nil {
		t.Fatal(err)
	}
	const hours = 8 + 2.0/60
	b := in.Bounds()
	if math.Abs(b.Time-(20+7200+20)) > 1e-6 || math.Abs(b.Cost-hours) > 1e-9 || !math.IsInf(b.CostWithin(7200), 1) {
		t.Errorf("the bounds are %+v", b.Objectives)
	}
	// In five hours the slow device does five hours' work at most.
	if got, want := b.CostWithin(5*3600), 5+2*(hours-5); got > want || got < 0.99*want {
		t.Errorf("the least cost in five hours is %v, and its bound %v", want, got)
	}
}

func randomSchedule(t *testing.T, in *Instance, rng *rand.Rand) (*Schedule, envs.Objectives) {
	t.Helper()
	s := envs.Solution{Order: in.parentsFirst()}
	for range in.Tasks() {
		s.Choices = append(s.Choices, rng.Int32N(3))
	}
	in.Decoder()(&s)
	tasks, _ := in.timeline(t.Context(), s)
	rng.Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
	p, err := in.NewSchedule(tasks)
	if err != nil {
		t.Fatal(err)
	}
	return p, s.Objectives
}

func TestAFollowedPlanKeepsTheRulesAndItsOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for i := range 300 {
		in := oddInstance(rng, 1+rng.IntN(8))
		p, totals := randomSchedule(t, in, rng)
		f, factors := p.NewFollower(), slices.Repeat([]float64{1}, in.Tasks())
		if got := f.Follow(factors); got.Time != totals.Time || math.Abs(got.Cost-totals.Cost) > 1e-9*(1+totals.Cost) {
			t.Fatalf("instance %d: without noise the totals are %+v, and not %+v", i, got, totals)
		}
		for task := range factors {
			factors[task] += rng.Float64()
		}
		if got := f.Follow(factors); got.Time < totals.Time {
			t.Fatalf("instance %d: longer tasks shortened the run from %v to %v", i, totals.Time, got.Time)
		}
		for task, slot := range f.slots {
			device, running, held := p.Devices[task], 0, request{}
			for other, s := range f.slots {
				if p.Devices[other] == device && s.Start <= slot.Start && slot.Start < s.Finish {
					running, held = running+1, request{held.cores + in.requests[other].cores, held.memory + in.requests[other].memory}
				}
				if p.Devices[other] == device && p.Slots[other].Start < p.Slots[task].Start && s.Start > slot.Start {
					t.Fatalf("instance %d: task %d passed task %d", i, task, other)
				}
			}
			spec := in.devices[device]
			overfull := spec.shared && (held.cores > spec.room.cores || held.memory > spec.room.memory) || !spec.shared && running > 1
			if arrival, _ := p.arrival(int32(task), f.slots); overfull || slot.Start < max(arrival, spec.boot) {
				t.Fatalf("instance %d: task %d cannot start at %v", i, task, slot.Start)
			}
		}
	}
}

func TestEachTaskOfTheCriticalPathDelaysTheEnd(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for i := range 300 {
		in := oddInstance(rng, 1+rng.IntN(8))
		p, totals := randomSchedule(t, in, rng)
		path := p.CriticalPath()
		if first := path[0]; p.Slots[first].Start != in.devices[p.Devices[first]].boot {
			t.Fatalf("instance %d: the path %v begins at %v", i, path, p.Slots[first].Start)
		}
		factors, added := make([]float64, in.Tasks()), 0.0
		for task := range factors {
			factors[task] = 1
		}
		for _, task := range path {
			factors[task], added = 1+1e-6, added+1e-6*in.Duration(task, p.Devices[task])
		}
		if got := p.NewFollower().Follow(factors).Time - totals.Time; got < added-1e-10 && !in.machines {
			t.Fatalf("instance %d: %v more on the path %v adds only %v", i, added, path, got)
		}
	}
}
