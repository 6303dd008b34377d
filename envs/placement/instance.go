package placement

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/ragged"
	"github.com/ppotrain/ppotrain/gen"
)

// Instance is one placement problem. It implements [envs.Instance] and [heuristics.Platform].
type Instance struct {
	data     gen.Placement
	warnings []string // of the file that it was read from
	starts   []int32  // the first task of each job, and then the number of tasks
	jobs     []int32  // of each task
	length   int      // tasks in the longest job
	tieShare float64
	room

	predecessors, successors ragged.Lists[int32]
	// links holds each job's edges, except those from one of its tasks to the next.
	links ragged.Lists[envs.Edge]
	// rest describes, for each task, its job from that task on.
	rest  []load
	whole load
	// between counts the edges that join two jobs.
	between float64
}

// load is what some tasks ask of a device that they share.
type load struct{ tasks, work, roots, demand float64 }

func (l load) plus(other load) load {
	return load{l.tasks + other.tasks, l.work + other.work, l.roots + other.roots, l.demand + other.demand}
}

// on returns the load's time and cost on a device, leaving out edges to tasks elsewhere.
func (l load) on(d envs.Device) envs.Objectives {
	return envs.Objectives{Time: l.work/d.Speed + l.roots*d.Latency, Cost: l.tasks * d.Cost}
}

// NewInstance checks the data, which must not change afterwards, and indexes it. capacity is as in [Settings].
func NewInstance(data gen.Placement, capacity int) (*Instance, error) {
	s := DefaultSettings()
	s.Capacity = capacity
	return s.Instance(data)
}

func (s *Settings) newInstance(data gen.Placement) *Instance {
	tasks := len(data.Work)
	in := &Instance{
		data: data, starts: data.JobStarts(), jobs: make([]int32, 0, tasks), room: newRoom(&data, s.Capacity),
	}
	for job := range data.Jobs {
		in.length = max(in.length, in.jobLength(job))
		for range in.jobLength(job) {
			in.jobs = append(in.jobs, int32(job))
		}
	}
	if in.tight {
		in.tieShare = s.TieShare
	}
	in.predecessors = ragged.Group(tasks, func(add func(int32, int32)) {
		for _, e := range data.Edges {
			add(e.To, e.From)
		}
	})
	in.successors = ragged.Group(tasks, func(add func(int32, int32)) {
		for _, e := range data.Edges {
			add(e.From, e.To)
		}
	})
	in.links = ragged.Group(data.Jobs, func(add func(int32, envs.Edge)) {
		for _, e := range data.Edges {
			if from, to := int32(in.job(e.From)), int32(in.job(e.To)); from != to {
				add(from, e)
				add(to, e)
			} else if e.From+1 != e.To {
				add(to, e)
			}
		}
	})
	for _, e := range data.Edges {
		if in.job(e.From) != in.job(e.To) {
			in.between++
		}
	}
	in.sumLoads()
	return in
}

func (in *Instance) sumLoads() {
	in.rest = make([]load, in.Tasks())
	in.whole = load{}
	for t := in.Tasks() - 1; t >= 0; t-- {
		in.rest[t] = in.own(int32(t))
		in.whole = in.whole.plus(in.rest[t])
		if !in.endsJob(int32(t)) {
			in.rest[t] = in.rest[t].plus(in.rest[t+1])
		}
	}
}

func (in *Instance) job(task int32) int { return int(in.jobs[task]) }

func (in *Instance) jobLength(job int) int { return int(in.starts[job+1] - in.starts[job]) }

func (in *Instance) beginsJob(task int32) bool { return task == in.starts[in.jobs[task]] }

func (in *Instance) endsJob(task int32) bool { return task+1 == in.starts[in.jobs[task]+1] }

func (in *Instance) own(task int32) load {
	l := load{tasks: 1, work: in.data.Work[task], demand: in.demand(task)}
	if len(in.predecessors.Of(task)) == 0 {
		l.roots = 1
	}
	return l
}

// Scale implements [envs.Instance]: as published, time and cost are weighted as they are.
func (*Instance) Scale() envs.Objectives { return envs.Objectives{Time: 1, Cost: 1} }

// Devices implements [heuristics.Platform].
func (in *Instance) Devices() []envs.Device { return in.data.Devices }

// Tasks implements [heuristics.Platform].
func (in *Instance) Tasks() int { return len(in.data.Work) }

// Cloud returns the cloud's index among the devices.
func (in *Instance) Cloud() int { return len(in.data.Devices) - 1 }

// OnDevice implements [heuristics.Platform].
func (in *Instance) OnDevice(device int) (envs.Objectives, bool) {
	return in.whole.on(in.data.Devices[device]), in.limits[device] == in.ample
}
