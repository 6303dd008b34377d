package fleet

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/replay"
)

// Problem is the next run of a workflow, under some rules. It never changes.
type Problem struct {
	Rules Rules
	// Workflow has the next run's tasks, with the requests that the plans assume.
	Workflow *gen.Workflow

	billing   workflow.Rules
	kinds     []kind
	processes []process
	simulator *replay.Simulator
}

// process is a group of tasks.
type process struct {
	name  string
	tasks []int
	Request
	// packed is, by kind, the seconds of machines that its tasks fill. It is infinite unless all fit.
	packed []float64
	// cover, if no one kind holds all its tasks, is some that do together.
	cover []int
}

func (p *process) fits(kind int) bool { return !math.IsInf(p.packed[kind], 1) }

// NewProblem scales a workflow and sets its requests, as the rules say. It does not change the workflow.
func NewProblem(w *gen.Workflow, rules Rules) (*Problem, error) {
	p, err := prepare(w, rules, nil)
	if err != nil {
		return nil, err
	}
	for i := range p.processes {
		if err := p.findKinds(&p.processes[i]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// prepare takes the requests from a plan, unless that is nil.
func prepare(w *gen.Workflow, rules Rules, plan *Spec) (p *Problem, err error) {
	if err := cmp.Or(rules.Check(), w.Check()); err != nil {
		return nil, err
	}
	p = &Problem{Rules: rules, kinds: rules.kindsOf(w, plan)}
	if rules.Executor == Local {
		for i := range p.kinds {
			p.kinds[i].most = 1
		}
	}
	p.billing, _ = rules.Timetable() // it has been checked
	if err := p.billing.CheckData(w.Devices); err != nil {
		return nil, err
	}
	p.Workflow, err = scaled(w, rules.Scale)
	if err != nil {
		return nil, err
	}
	planned := map[string]Request{}
	if plan != nil {
		for _, process := range plan.Processes {
			if min(process.Cores, process.Memory, process.Retry) < 0 {
				return nil, fmt.Errorf("the request of %.80q is negative", process.Name)
			}
			planned[process.Name] = process.Request
		}
	}
	tasks := p.Workflow.Tasks
	for _, members := range byProcess(tasks) {
		process := process{name: tasks[members[0]].GroupName(), tasks: members}
		process.Request = planned[process.name]
		if plan == nil {
			process.Request = rules.request(tasks, members, p.kinds)
		}
		for _, t := range members {
			process.apply(&tasks[t])
		}
		p.processes = append(p.processes, process)
	}
	if w.Offers != nil {
		p.Workflow.Devices = p.holders(w.Devices[0])
	}
	p.simulator, err = replay.NewSimulator(p.Workflow)
	if err != nil {
		return nil, err
	}
	return p, p.checkSpot()
}

// holders returns a few of a price list's types, after a first device, so that each task fits one if any type holds it.
func (p *Problem) holders(first gen.Device) []gen.Device {
	devices := []gen.Device{first}
	for _, task := range p.Workflow.Tasks {
		if slices.ContainsFunc(devices, func(d gen.Device) bool { return d.Fits(task) }) {
			continue
		}
		if i := slices.IndexFunc(p.kinds, func(k kind) bool { return k.Fits(task) }); i >= 0 {
			devices = gen.AppendDevices(devices, p.kinds[i].Device, 1)
		}
	}
	return devices
}

// spotAttempts is how often the exports let a task begin. AWS Batch allows no more.
const spotAttempts = 10

// checkSpot refuses a task that is too likely to be interrupted at every attempt.
func (p *Problem) checkSpot() error {
	const mostRisk = 0.01
	for t := 0; t < len(p.Workflow.Tasks) && p.Rules.Spot; t++ {
		shortest := math.Inf(1)
		for i := range p.kinds {
			shortest = min(shortest, p.kinds[i].Boot+p.kinds[i].seconds(p.Workflow, t))
		}
		hours := (shortest + p.Rules.Overhead) / hour
		risk := math.Pow(-math.Expm1(-hours*p.Rules.Interruptions), spotAttempts)
		if risk > mostRisk && !math.IsInf(hours, 1) {
			return fmt.Errorf("task %.80q takes %.3g hours, so with --interruptions %g all of %d attempts fail in "+
				"%.0f%% of runs; plan without --spot", p.Workflow.Tasks[t].ID, hours, p.Rules.Interruptions,
				spotAttempts, 100*risk)
		}
	}
	return nil
}

// findKinds works out which kinds hold a process, within the quota.
func (p *Problem) findKinds(process *process) error {
	process.packed = make([]float64, len(p.kinds))
	for k := range p.kinds {
		for _, t := range process.tasks {
			process.packed[k] += p.packedSeconds(t, k)
		}
		if !p.kinds[k].Fits(gen.Task{Cores: process.Cores, Memory: process.Retry}) {
			process.packed[k] = math.Inf(1)
		}
	}
	if !math.IsInf(slices.Min(process.packed), 1) {
		return nil
	}
	for _, t := range process.tasks {
		holds := func(k int) bool { return !math.IsInf(p.packedSeconds(t, k), 1) }
		if slices.ContainsFunc(process.cover, holds) {
			continue
		}
		best := 0
		for k := range p.kinds {
			if p.packedSeconds(t, k)*p.rate(k) < p.packedSeconds(t, best)*p.rate(best) {
				best = k
			}
		}
		if !holds(best) {
			return fmt.Errorf("task %.80q fits no machine within --max-cores %d", p.Workflow.Tasks[t].ID, p.Rules.MaxCores)
		}
		process.cover = append(process.cover, best)
	}
	if len(process.cover) > 1 && !p.Rules.Executor.takesLists() {
		return fmt.Errorf("no one kind of machine holds all the tasks of %.80q, and --executor %s takes only one",
			process.name, p.Rules.Executor)
	}
	return nil
}

// packedSeconds is a task's part of the time of a machine that is full of its like. It is infinite if the task cannot
// run there.
func (p *Problem) packedSeconds(task, kind int) float64 {
	k := &p.kinds[kind]
	seconds := k.seconds(p.Workflow, task)
	if math.IsInf(seconds, 1) || !p.Rules.allows(k) {
		return math.Inf(1)
	}
	share := 1.0
	if t := &p.Workflow.Tasks[task]; k.Cores > 0 && p.Rules.Way() != replay.PerTask {
		share = 1 / math.Floor(min(k.Cores/t.CoresHeld(), cmp.Or(k.Memory, math.Inf(1))/t.Memory))
	}
	seconds += p.Rules.Overhead + 1 // so that a task with no work counts too
	return share * seconds
}

// rate is a kind's price, or its power if energy counts. It is above zero, so that it can multiply infinity.
func (p *Problem) rate(kind int) float64 {
	if p.billing.Cost == workflow.Energy {
		return max(p.kinds[kind].Power, tiny)
	}
	return max(p.kinds[kind].Price, tiny)
}

// tiny stands in for a time or a cost of zero.
const tiny = 1e-12

const hour = 3600 // seconds

// packedCost is in proportion to what some processes cost on machines of a kind that are full of them.
func (p *Problem) packedCost(kind int, processes ...int) (cost float64) {
	for _, i := range processes {
		cost += p.processes[i].packed[kind] * p.rate(kind)
	}
	return cost
}

// usesLists reports whether a search sends a process to several kinds of machine. A price list is a cloud's, whose
// executors mostly take one, and there a larger cap does as well.
func (p *Problem) usesLists() bool {
	return p.Rules.Executor == Slurm || p.Rules.Executor == "" && p.Workflow.Offers == nil
}
