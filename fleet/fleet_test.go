package fleet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/replay"
)

func offer(name string, cores, memory, price float64) gen.Device {
	return gen.Device{Name: name, Speed: 1, Bandwidth: 125, Cores: cores, Memory: memory, Price: price, Boot: 60, Minimum: 60, Increment: 1}
}

// onList puts a workflow on a price list of three shapes in five sizes.
func onList(w *gen.Workflow) *gen.Workflow {
	for cores := 2.0; cores <= 32; cores *= 2 {
		w.Offers = append(w.Offers, offer(fmt.Sprint("c.", cores), cores, 2*cores, 0.04*cores),
			offer(fmt.Sprint("m.", cores), cores, 4*cores, 0.05*cores), offer(fmt.Sprint("r.", cores), cores, 8*cores, 0.065*cores))
	}
	w.Devices = gen.AppendDevices(nil, w.Offers[len(w.Offers)-1], 1)
	return w
}

// pipeline has an index, two steps for each sample, and a report. Its tasks use a quarter of the memory that they declare.
func pipeline(samples int, seed uint64) *gen.Workflow {
	w := new(gen.Workflow)
	rng := rand.New(rand.NewPCG(seed, 0))
	add := func(group, tag string, work, cores, memory float64, parents ...int32) int32 {
		task := int32(len(w.Tasks))
		w.Tasks = append(w.Tasks, gen.Task{
			ID: group + " " + tag, Group: group, Tag: tag, Work: work * (0.5 + rng.Float64()), Cores: cores, Memory: memory,
			Declared: gen.Resources{Cores: cores, Memory: memory}, Used: gen.Resources{Cores: cores, Memory: memory / 4},
		})
		for _, parent := range parents {
			w.Dependencies = append(w.Dependencies, gen.Dependency{Parent: parent, Child: task})
		}
		return task
	}
	index := add("INDEX", "genome", 1800, 2, 60)
	var calls []int32
	for i := range samples {
		tag := fmt.Sprint("s", i)
		calls = append(calls, add("CALL", tag+"-chr1", 1200, 1, 8, add("ALIGN", tag, 3600, 8, 12, index)))
	}
	add("REPORT", "", 600, 1, 2, calls...)
	return onList(w)
}

func solve(t *testing.T, w *gen.Workflow, change func(*Rules, *Options)) (*Result, Rules) {
	t.Helper()
	rules, options := DefaultRules(), DefaultOptions()
	options.Effort, options.Brief = 0.2, true
	change(&rules, &options)
	problem, err := NewProblem(w, rules)
	if err != nil {
		t.Fatal(err)
	}
	r, err := problem.Search(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return r, rules
}

func score(t *testing.T, plan *Spec, w *gen.Workflow, rules Rules, replays int) *Point {
	t.Helper()
	point, err := plan.On(t.Context(), w, rules, replay.Trial{Seed: 99, Replays: replays})
	if err != nil {
		t.Fatal(err)
	}
	return point
}

func oneType(w *gen.Workflow, renting replay.Renting, kind string, machines int) *Spec {
	plan := &Spec{Renting: renting, Pools: []Pool{{Kind: kind, Cap: machines}}}
	for _, use := range Uses(w.Tasks) {
		plan.Processes = append(plan.Processes, Process{Name: use.Process, Kinds: []string{kind}})
	}
	return plan
}

func TestABillByHand(t *testing.T) {
	// Two tasks side by side, of 100 and 1000 s, and then one of 100 s. A machine boots in 60 s and costs 1 a second.
	w := &gen.Workflow{
		Tasks:        []gen.Task{{ID: "a-1", Work: 100}, {ID: "a-2", Work: 1000}, {ID: "b", Work: 100}},
		Dependencies: []gen.Dependency{{Parent: 0, Child: 2}, {Parent: 1, Child: 2}},
		Devices:      gen.AppendDevices(nil, offer("vm", 1, 1, 3600), 2),
	}
	rules := DefaultRules()
	rules.Noise, rules.Idle = 0, 300
	for renting, want := range map[replay.Renting][2]float64{
		replay.Throughout: {1160, 2 * 1160}, replay.Autoscale: {1160, 460 + 1160}, replay.PerTask: {1220, 160 + 1060 + 160},
	} {
		p := score(t, oneType(w, renting, "vm", 2), w, rules, 0)
		billed := 0.0
		for _, lease := range p.Leases {
			billed += lease.Price
		}
		if got := [2]float64{p.Time, p.Cost}; got != want || billed != p.Cost || !slices.Equal(p.CriticalPath, []int32{1, 2}) {
			t.Errorf("%s takes and costs %v, with leases for %v and the critical path %v", renting, got, billed, p.CriticalPath)
		}
	}
}

func TestTheChosenPlanKeepsItsWord(t *testing.T) {
	for seed, executor := range []Executor{"", Slurm, AWSBatch, GoogleBatch} {
		w := pipeline(6+4*seed, uint64(seed))
		r, rules := solve(t, w, func(r *Rules, _ *Options) { r.Deadline, r.Executor = 4*3600, executor })
		fresh := score(t, r.Chosen.Spec, w, rules, 1000) // which fails if a task fits none of its machines
		if !r.Chosen.Meets() || *fresh.Spread.OnTime < 0.93 || math.Abs(fresh.Spread.Cost.P50/r.Chosen.Cost-1) > 0.05 {
			t.Errorf("%q: a bill of %v has the fresh replays %+v", executor, r.Chosen.Cost, fresh.Spread)
		}
		if executor != GoogleBatch && r.Chosen.Cost > r.OneType.Cost {
			t.Errorf("%q: the plan costs %v, and one type %v", executor, r.Chosen.Cost, r.OneType.Cost)
		}
	}
}

func TestNoFleetOfOneTypeBeatsTheOneThatIsShown(t *testing.T) {
	w := pipeline(10, 1)
	r, rules := solve(t, w, func(r *Rules, _ *Options) { r.Deadline, r.Noise = 4*3600, 0 })
	least := math.Inf(1)
	for _, kind := range w.Offers {
		for machines := 1; machines <= 12 && kind.Memory >= 60 && kind.Cores >= 8; machines++ {
			if p := score(t, oneType(w, replay.Throughout, kind.Name, machines), w, rules, 0); p.Meets() {
				least = min(least, p.Cost)
			}
		}
	}
	if r.OneType.Cost != least || r.Chosen.Cost > 0.9*least {
		t.Errorf("the best type costs %v, the one that is shown %v, and the plan %v", least, r.OneType.Cost, r.Chosen.Cost)
	}
}

func TestOneTypeIsPreferredWhenItIsAsCheap(t *testing.T) {
	w := onList(&gen.Workflow{Tasks: []gen.Task{{ID: "only", Work: 3600, Cores: 2, Memory: 3}}})
	r, _ := solve(t, w, func(r *Rules, _ *Options) { r.Deadline = 7200 })
	if r.Chosen != r.OneType || r.Chosen.Spec.Pools[0].Kind != "c.2" || r.Chosen.Time != 3660 {
		t.Errorf("the plan is %+v, and takes %v", r.Chosen.Spec, r.Chosen.Time)
	}
	r, _ = solve(t, w, func(r *Rules, _ *Options) { r.Renting = replay.Autoscale })
	if r.Chosen.Spec.Renting != replay.Autoscale || r.OneType.Spec.Renting != replay.Throughout {
		t.Errorf("asked to autoscale, it chose %+v", r.Chosen.Spec)
	}
}

func TestLimitsAndTheQuota(t *testing.T) {
	w := pipeline(12, 2)
	r, _ := solve(t, w, func(r *Rules, o *Options) { r.MaxCores, o.Brief = 24, false })
	for i, p := range r.Front {
		cores := 0.0
		for _, pool := range p.Spec.Pools {
			cores += float64(pool.Cap) * pool.Cores
		}
		if cores > 24 || i > 0 && (p.Time <= r.Front[i-1].Time || p.Cost >= r.Front[i-1].Cost) {
			t.Errorf("plan %d has %v cores, and the totals %v", i, cores, p.Objectives)
		}
	}
	budget := 1.2 * r.Chosen.Cost
	within, _ := solve(t, w, func(r *Rules, _ *Options) { r.Budget = budget })
	if within.Chosen.Cost > budget || within.Chosen.Time >= r.Front[0].Time {
		t.Errorf("within %v it chose %v", budget, within.Chosen.Objectives)
	}
	late, _ := solve(t, w, func(r *Rules, _ *Options) { r.Deadline = 3600 })
	if !late.Chosen.Late || late.Needed < late.Chosen.Spread.Time.P50 {
		t.Errorf("in an hour it chose %v, which needs %v", late.Chosen.Objectives, late.Needed)
	}
	local, _ := solve(t, w, func(r *Rules, _ *Options) { r.Executor = Local })
	if local.Chosen.Spec.Machines() != 1 {
		t.Errorf("the local executor has %+v", local.Chosen.Spec.Pools)
	}
}

func TestTheThreadsDoNotMatter(t *testing.T) {
	plans := func(threads int) (all []Spec) {
		r, _ := solve(t, pipeline(5, 3), func(r *Rules, o *Options) { r.Deadline, r.Spot, o.Brief, o.Threads = 5*3600, true, false, threads })
		for _, p := range r.Points() {
			all = append(all, *p.Spec)
		}
		return all
	}
	if one, three := plans(1), plans(3); !reflect.DeepEqual(one, three) {
		t.Errorf("one thread gives %v, and three %v", one, three)
	}
}

func TestInterruptionsLoseWork(t *testing.T) {
	// An attempt of an hour survives a rate of 0.5 in exp(-0.5) of its tries.
	w := onList(&gen.Workflow{Tasks: []gen.Task{{ID: "only", Work: 3540}}})
	rules := DefaultRules()
	rules.Noise, rules.Spot, rules.Interruptions = 0, true, 0.5
	s := score(t, oneType(w, replay.Autoscale, "c.2", 1), w, rules, 20_000).Spread
	if math.Abs(s.Retries-math.Expm1(0.5)) > 0.03 || s.Time.P50 != 3600 || s.Time.P95 < 7200 || s.Cost.P95 < 0.16 {
		t.Errorf("the spread is %+v", s)
	}
	rules.Interruptions = 5
	if _, err := NewProblem(w, rules); err == nil || !strings.Contains(err.Error(), "plan without --spot") {
		t.Errorf("a task that can hardly end gave %v", err)
	}
}

func TestObservedRequestsHaveAMarginAndSave(t *testing.T) {
	w := pipeline(8, 4)
	declared, _ := solve(t, w, func(*Rules, *Options) {})
	observed, _ := solve(t, w, func(r *Rules, _ *Options) { r.Requests = Observed })
	before, after := declared.Chosen.Spec.Processes[0].Request, observed.Chosen.Spec.Processes[0].Request
	if before != (Request{Cores: 2, Memory: 60}) || after.Memory < 1.25*15 || after.Memory > 19.1 || after.Retry != 2*after.Memory {
		t.Errorf("the index asks for %+v, and then for %+v", before, after)
	}
	if observed.Chosen.Cost > 0.98*declared.Chosen.Cost || w.Tasks[0].Memory != 60 {
		t.Errorf("the bill goes from %v to %v", declared.Chosen.Cost, observed.Chosen.Cost)
	}
	// On 8 cores a load of 2 is a seventh of the time on all of them, which on 2 cores takes four times as long.
	if got := slowdown(8, 2, 2); math.Abs(got-10.0/7) > 1e-9 {
		t.Errorf("the slowdown is %v", got)
	}
}

func TestScalingGivesTheGraphOfMoreSamples(t *testing.T) {
	samples := FindSamples(pipeline(2, 0))
	want := Samples{Names: []string{"s0", "s1"}, Repeated: []string{"ALIGN", "CALL"}, Shared: []string{"INDEX", "REPORT"}}
	if !reflect.DeepEqual(samples, want) {
		t.Errorf("the samples are %+v", samples)
	}
	edges := func(w *gen.Workflow) map[[2]string]int {
		counts := map[[2]string]int{}
		for _, d := range w.Dependencies {
			counts[[2]string{w.Tasks[d.Parent].Group, w.Tasks[d.Child].Group}]++
		}
		return counts
	}
	w, err := scaled(pipeline(2, 0), 4)
	if err != nil || w.Check() != nil || len(w.Tasks) != 18 || !reflect.DeepEqual(edges(w), edges(pipeline(8, 0))) {
		t.Errorf("got %v, %v", w, err)
	}
	if _, err := scaled(pipeline(2, 0), 100_000); err == nil {
		t.Error("400,000 tasks were accepted")
	}
}
