package placement

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/ragged"
	"github.com/ppotrain/ppotrain/gen"
)

// Instance is one placement problem. It implements [envs.Instance] and [envs.CloudPlatform].
type Instance struct {
	data     gen.Placement
	length   int // tasks in a job
	capacity int // of a fog device; the number of tasks if that is no limit
	tieShare float64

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
type load struct{ tasks, work, roots float64 }

func (l load) plus(other load) load {
	return load{l.tasks + other.tasks, l.work + other.work, l.roots + other.roots}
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
	in := &Instance{data: data, length: tasks / data.Jobs, capacity: tasks, rest: make([]load, tasks)}
	if s.Capacity > 0 && s.Capacity < tasks {
		in.capacity, in.tieShare = s.Capacity, s.TieShare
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
	for t := tasks - 1; t >= 0; t-- {
		in.rest[t] = in.own(int32(t))
		in.whole = in.whole.plus(in.rest[t])
		if (t+1)%in.length != 0 {
			in.rest[t] = in.rest[t].plus(in.rest[t+1])
		}
	}
	return in
}

func (in *Instance) job(task int32) int { return int(uint32(task) / uint32(in.length)) }

func (in *Instance) own(task int32) load {
	l := load{tasks: 1, work: in.data.Work[task]}
	if len(in.predecessors.Of(task)) == 0 {
		l.roots = 1
	}
	return l
}

// Scale implements [envs.Instance]: as published, time and cost are weighted as they are.
func (*Instance) Scale() envs.Objectives { return envs.Objectives{Time: 1, Cost: 1} }

// Devices implements [envs.Platform].
func (in *Instance) Devices() []envs.Device { return in.data.Devices }

// Tasks implements [envs.Platform].
func (in *Instance) Tasks() int { return len(in.data.Work) }

// Cloud implements [envs.CloudPlatform].
func (in *Instance) Cloud() int { return len(in.data.Devices) - 1 }

// OnDevice implements [envs.Platform].
func (in *Instance) OnDevice(device int) (envs.Objectives, bool) {
	return in.whole.on(in.data.Devices[device]), in.limit(device) == in.Tasks()
}

// limit returns the most tasks that a device can hold.
func (in *Instance) limit(device int) int {
	if device == in.Cloud() {
		return in.Tasks()
	}
	return in.capacity
}
