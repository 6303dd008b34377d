package placement

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// limited is an instance whose episodes keep within a goal's limit on the cost.
type limited struct {
	*limitTables
	least float64 // cost of any solution
}

// limitTables is what an instance's limits share.
type limitTables struct {
	instance *Instance
	useful   []quotaSite
	nodes    []float32 // the nodes' features
	// hop is the time that a typical choice gains or loses, and the unit of the features and the rewards.
	hop float64
	// span is about how far apart the front's ends are.
	span envs.Objectives
}

func (in *Instance) aiming() envs.Aiming {
	t := &limitTables{instance: in, useful: in.usefulSites()}
	var nodes feature.Rows
	in.describeNodes(&nodes)
	t.nodes = nodes.Values
	slowest, fastest := t.useful[0].Speed, t.useful[0].Speed
	for i := range t.useful {
		s := &t.useful[i]
		s.taskTime = (in.whole.on(s.Device).Time + in.between*(1-s.room/in.whole.tasks)*s.Latency) / in.whole.tasks
		t.hop += s.Latency / float64(len(t.useful))
		slowest, fastest = min(slowest, s.Speed), max(fastest, s.Speed)
	}
	t.hop = cmp.Or(t.hop+in.whole.work/in.whole.tasks*(1/slowest-1/fastest)/2, 1)
	r := newRelaxation(t.useful)
	cheap, fast := r.ends(in.whole.tasks)
	t.span = envs.Objectives{Time: max(cheap.Time-fast.Time, 4*t.hop), Cost: cmp.Or(fast.Cost-cheap.Cost, fast.Cost, 1)}
	strict := limited{t, cheap.Cost}
	return envs.Aiming{
		Least: envs.Objectives{Time: fast.Time, Cost: cheap.Cost}, Most: envs.Objectives{Time: cheap.Time, Cost: fast.Cost},
		Strict: true, Instance: strict, Shape: limitedShape,
		Features: func() (envs.FeatureNames, error) { return feature.NamesOf(strict, limitedShape) },
	}
}

// Describe implements [envs.Described].
func (limited) Describe() envs.Description {
	return envs.Description{MostOffered: func() (candidates, options int) { return mostLeads, mostOffers }}
}

// Scale implements [envs.Instance].
func (l limited) Scale() envs.Objectives { return l.span }

// limitedEpisode places a run of consecutive tasks in each step. A candidate is a stretch: as many unplaced tasks as
// follow one another in a job. An option is a run of that stretch and a device for it.
//
// The tasks that are not yet placed count as spread over the sites in the shares that the [relaxation] gives them.
// That prices the runs, and shapes the rewards; it places nothing.
type limitedEpisode struct {
	limited
	relaxation
	assignment *Assignment
	stretches  []stretch
	left       int     // tasks
	budget     float64 // for those
	committed  float64 // the placed tasks' time, as if all their edges from unplaced tasks were cut
	spent      float64 // the placed tasks' cost
	shared     float64 // the tasks that the quotas were last set for
	outlook    float64 // the latest survey's

	tasks []taskState
	ties  []int32 // [sites, tasks]: a task's neighbours that are placed on a site
	pricing
	offering

	candidateNodes, optionIDs []int32
	partners                  []float64 // scratch, by job
	feature.Tables
}

// stretch is the tasks from start up to end.
type stretch struct{ start, end int32 }

func (s stretch) tasks() float64 { return float64(s.end - s.start) }

// taskState is what is known of an unplaced task's edges. An edge between two unplaced tasks of one job is taken to
// stay whole, unless a run ends between them.
type taskState struct {
	placed bool
	// entries counts the latencies that the task may pay: as a root, and for its predecessors but those whole edges.
	entries float64
	// looseIn and looseOut count its predecessors and its successors that are unplaced tasks of other jobs.
	looseIn, looseOut float64
	// crossing counts the whole edges that a cut before this task would break.
	crossing float64
}

// Start implements [envs.Instance].
func (l limited) Start(_ context.Context, goal envs.Goal) (envs.Episode, error) {
	const rounding = 1 + 1e-12
	in := l.instance
	limit := cmp.Or(goal.Limits.Cost, math.Inf(1))
	e := &limitedEpisode{
		limited: l, relaxation: newRelaxation(l.useful), assignment: in.OnCloud(), left: in.Tasks(), shared: 1,
		budget: max(limit, l.least) * rounding, tasks: make([]taskState, in.Tasks()), ties: make([]int32, in.Tasks()*len(l.useful)),
	}
	for job := range in.data.Jobs {
		e.stretches = append(e.stretches, stretch{in.starts[job], in.starts[job+1]})
	}
	for task := range e.tasks {
		e.tasks[task].entries = in.own(int32(task)).roots
	}
	for _, edge := range in.data.Edges {
		if in.job(edge.From) == in.job(edge.To) {
			e.cross(edge.From, edge.To, 1)
			continue
		}
		e.tasks[edge.From].looseOut++
		e.tasks[edge.To].looseIn++
		e.tasks[edge.To].entries++
	}
	e.relax()
	e.outlook = e.survey()
	return e, nil
}

func (e *limitedEpisode) cross(from, to int32, edges float64) {
	for task := from + 1; task <= to; task++ {
		e.tasks[task].crossing += edges
	}
}

func (e *limitedEpisode) Objectives() envs.Objectives { return e.assignment.Objectives() }

func (e *limitedEpisode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	if candidate < 0 || candidate >= len(e.leads) || option < 0 || option >= len(e.offersOf(candidate)) {
		return envs.Outcome{}, fmt.Errorf("candidate %d and option %d were not offered", candidate, option)
	}
	whole, taken := e.leads[candidate].whole, e.offersOf(candidate)[option]
	for task := taken.start; task < taken.end; task++ {
		e.place(task, taken.site)
	}
	e.stretches = slices.DeleteFunc(e.stretches, func(s stretch) bool { return s == whole })
	for _, rest := range []stretch{{whole.start, taken.start}, {taken.end, whole.end}} {
		if rest.start < rest.end {
			e.stretches = append(e.stretches, rest)
		}
	}
	before := e.outlook
	e.relax()
	e.outlook = e.survey()
	outcome := envs.Outcome{Reward: before - e.outlook, Done: e.left == 0}
	if outcome.Done {
		outcome.Choices = slices.Clone(e.assignment.devices) // a step is not one task's
	}
	return outcome, nil
}

func (e *limitedEpisode) place(task int32, at int) {
	in, s, own := e.instance, &e.sites[at], &e.tasks[task]
	ties := e.ties[at*len(e.tasks):]
	for _, before := range in.predecessors.Of(task) {
		ties[before]++
		switch {
		case e.tasks[before].placed:
		case in.job(before) == in.job(task):
			e.cross(before, task, -1)
			own.entries++
		default:
			e.tasks[before].looseOut--
		}
	}
	for _, after := range in.successors.Of(task) {
		ties[after]++
		switch {
		case e.tasks[after].placed:
		case in.job(after) == in.job(task):
			e.cross(task, after, -1)
			e.tasks[after].entries++
		default:
			e.tasks[after].looseIn--
		}
	}
	e.committed += in.data.Work[task]/s.Speed + s.Latency*(own.entries-float64(ties[task]))
	e.assignment.Move(task, s.index)
	own.placed = true
	s.room--
	e.left--
	e.budget -= s.Cost
	e.spent += s.Cost
	s.free -= in.demand(task)
}

// relax shares the unplaced tasks out among the sites.
func (e *limitedEpisode) relax() {
	if e.left == 0 {
		return
	}
	in, left := e.instance, float64(e.left)
	var work, entries, loose, demand float64
	for _, s := range e.stretches {
		for task := s.start; task < s.end; task++ {
			t := &e.tasks[task]
			work += in.data.Work[task]
			entries += t.entries
			loose += t.looseIn
			demand += in.demand(task)
		}
	}
	for i := range e.sites {
		s := &e.sites[i]
		if in.demands != nil {
			s.room = left
			if s.free < demand {
				s.room = math.Floor(s.free / demand * left)
			}
		}
		ties := 0.0
		for _, st := range e.stretches {
			for _, n := range e.ties[i*len(e.tasks):][st.start:st.end] {
				ties += float64(n)
			}
		}
		// The share of the loose edges that stay whole lies between the most that the site has room for and the share
		// that it had a step ago.
		const inertia = 0.3
		whole := min(s.room/left, 1)
		whole -= inertia * max(whole-s.quota/e.shared, 0)
		s.taskTime = (work/s.Speed + s.Latency*(entries-ties-whole*loose)) / left
	}
	e.solve(left, e.budget)
	e.shared = left
}
