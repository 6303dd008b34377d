package workflow

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// profile is what can be known of an instance before any task is placed.
type profile struct {
	tasks  []task
	ranked []int32
	// Work is in seconds at speed 1.
	totalWork, criticalWork float64
	meanWork                float64 // positive
	slots                   float64 // about how many tasks the devices can run at once
	criticalPath            []int32
	scale                   envs.Objectives
	quickest, slowest       float64  // about the makespans at the ends of the front
	balance                 *balance // nil unless there is a table of durations
}

type task struct {
	work          float64
	head, tail    float64 // the work on the longest path before it and after it
	depth         float64 // the tasks on the longest chain after it
	rank          float64 // upward, as in HEFT: the mean seconds from its start to the end of the graph
	position      int32   // in ranked
	criticalChild int32   // the child of highest rank, or -1
	choices       int     // the devices that can run it
	shortest      float64 // duration on any device
	cheapest      float64 // cost on any device
	input, output float64 // its largest transfers, in bytes
	width         float64 // how many tasks would run beside it if every one started as late as it could
}

func (in *Instance) analyze() {
	in.profile = profile{tasks: make([]task, in.Tasks())}
	var cheapest envs.Objectives // of running each task in turn where it costs least
	for i := range in.tasks {
		cheapest = cheapest.Plus(in.analyzeTask(int32(i)))
		in.totalWork += in.tasks[i].work
	}
	in.meanWork = positive(in.totalWork / float64(in.Tasks()))
	in.ranked = in.parentsFirst()
	in.analyzePaths()
	slices.SortStableFunc(in.ranked, func(a, b int32) int { return cmp.Compare(in.tasks[b].rank, in.tasks[a].rank) })
	for position, t := range in.ranked {
		in.tasks[t].position = int32(position)
	}
	in.analyzeWidths()
	if in.data.Durations != nil {
		in.balance = newBalance(in)
	}

	var fastest, together float64
	for _, d := range in.devices {
		fastest = max(fastest, d.speed)
		together += d.throughput
		in.slots += d.throughput / d.speed
	}
	bound := max(in.criticalWork/fastest, in.totalWork/together)
	if in.machines {
		in.findCriticalPath()
		bound, cheapest = in.withLeases(bound, cheapest)
	}
	in.quickest, in.slowest = positive(bound), positive(max(bound, cheapest.Time))
	if !in.shop {
		bound = math.Sqrt(bound * cheapest.Time)
	}
	in.scale = envs.Objectives{Time: positive(bound), Cost: positive(cmp.Or(cheapest.Cost, in.totalWork*in.meanRate()))}
}

// withLeases raises a bound on the makespan, and the totals of the cheapest schedule, by what machines add to them: the
// time to boot, the shortest lease, and the cores that stay idle beside the critical path.
func (in *Instance) withLeases(bound float64, cheapest envs.Objectives) (float64, envs.Objectives) {
	boot, lease := math.Inf(1), math.Inf(1)
	for d := range in.devices {
		if spec := &in.devices[d]; !math.IsInf(spec.shortest, 1) {
			boot, lease = min(boot, spec.boot), min(lease, spec.perLease*spec.billed(0, 0))
		}
	}
	path := in.pathAlone(0, 1)
	cheapest = envs.Objectives{Time: boot + max(cheapest.Time, path.Time), Cost: max(cheapest.Cost, path.Cost, lease)}
	return boot + bound, cheapest
}

func (in *Instance) findCriticalPath() {
	for next := in.ranked; len(next) > 0; {
		task := slices.MaxFunc(next, func(a, b int32) int {
			return cmp.Compare(in.tasks[a].work+in.tasks[a].tail, in.tasks[b].work+in.tasks[b].tail)
		})
		in.criticalPath = append(in.criticalPath, task)
		next = in.children.of(task)
	}
}

// pathAlone returns the totals of the critical path, if each of its tasks has the device to itself on which a second and
// a unit of cost, at some prices, add up to least.
func (in *Instance) pathAlone(perTime, perCost float64) (totals envs.Objectives) {
	for _, task := range in.criticalPath {
		best := envs.Objectives{}
		least := math.Inf(1)
		for _, d := range in.byRate {
			seconds := in.Duration(task, d)
			spec := &in.devices[d]
			cost := seconds * (spec.perLease + spec.perBusy*in.coreShare(task, d))
			if value := perTime*seconds + perCost*cost; value < least {
				best = envs.Objectives{Time: seconds, Cost: cost}
				least = value
			}
		}
		totals = totals.Plus(best)
	}
	return totals
}

// positive stands in for a unit that is zero, as it is when every task is empty or every device free.
func positive(unit float64) float64 {
	if unit < 1e-100 {
		return 1
	}
	return unit
}

// meanRate is the price of a unit of work when all the devices share it.
func (in *Instance) meanRate() float64 {
	var price, speed float64
	for _, d := range in.devices {
		price += d.price
		speed += d.throughput
	}
	return price / speed
}

// analyzeTask fills in what depends on the task alone, and returns the device's time that it takes up where it is
// cheapest, and its cost there.
func (in *Instance) analyzeTask(index int32) envs.Objectives {
	t := &in.tasks[index]
	*t = task{work: math.Inf(1), shortest: math.Inf(1), criticalChild: -1}
	cheapest := envs.Objectives{Time: math.Inf(1), Cost: math.Inf(1)}
	for d, seconds := range in.durationsOf(index) {
		if math.IsInf(seconds, 1) {
			continue
		}
		t.choices++
		t.work = min(t.work, seconds*in.devices[d].speed)
		t.shortest = min(t.shortest, seconds)
		t.rank += seconds
		cost := seconds * in.rate(index, int32(d))
		seconds *= in.footprint(index, int32(d))
		if cost < cheapest.Cost || (cost == cheapest.Cost && seconds < cheapest.Time) {
			cheapest = envs.Objectives{Time: seconds, Cost: cost}
		}
	}
	t.rank /= float64(t.choices)
	t.cheapest = cheapest.Cost
	return cheapest
}

// analyzePaths needs ranked to be in a topological order, and each rank to be the task's mean duration.
func (in *Instance) analyzePaths() {
	for _, index := range slices.Backward(in.ranked) {
		t, after := &in.tasks[index], 0.0
		for i, c := range in.children.of(index) {
			child, bytes := &in.tasks[c], in.children.bytesOf(index)[i]
			if path := in.link.time(bytes) + child.rank; path >= after {
				after = path
				t.criticalChild = c
			}
			t.tail, t.depth = max(t.tail, child.work+child.tail), max(t.depth, child.depth+1)
			t.output, child.input = max(t.output, bytes), max(child.input, bytes)
		}
		t.rank += after
		in.criticalWork = max(in.criticalWork, t.work+t.tail)
	}
	for _, index := range in.ranked {
		t := &in.tasks[index]
		for _, c := range in.children.of(index) {
			in.tasks[c].head = max(in.tasks[c].head, t.head+t.work)
		}
	}
}

func (in *Instance) analyzeWidths() {
	starts, ends := make([]float64, len(in.tasks)), make([]float64, len(in.tasks))
	for i, t := range in.tasks {
		ends[i] = t.tail
		starts[i] = t.tail + t.work
	}
	slices.Sort(starts)
	slices.Sort(ends)
	for i := range in.tasks {
		t := &in.tasks[i]
		ended, _ := slices.BinarySearch(ends, t.tail+t.work/2)
		started, _ := slices.BinarySearch(starts, t.tail+t.work/2)
		t.width = float64(max(ended-started, 1))
	}
}
