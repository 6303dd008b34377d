package workflow

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// The widths of the features. Every feature is relative to the instance, so that one policy serves all sizes.
const (
	nodeFeatures      = 16
	candidateFeatures = 34
	optionFeatures    = 36
	stateFeatures     = 20
)

// view holds what the policy sees.
type view struct {
	nodes, candidates, options, state []float32
	edges                             []envs.Edge
	tasks, ids                        []int32
	offers                            []*offer // behind the options last offered
}

// crumb is a mean task's part of the objective.
func (e *episode) crumb() float64 { return e.initial / float64(e.instance.Tasks()) }

// horizon is the time from the frontier to the expected end. It is positive.
func (e *episode) horizon() float64 { return e.outlook.makespan - e.outlook.frontier + e.tick/8 }

func (e *episode) Graph() envs.Graph {
	if e.view.nodes == nil {
		e.describeNodes()
	}
	return envs.Graph{Nodes: e.instance.Tasks(), Features: e.view.nodes, Edges: e.view.edges}
}

func (e *episode) describeNodes() {
	in, v := e.instance, &e.view
	v.nodes, v.edges = make([]float32, 0, in.Tasks()*nodeFeatures), make([]envs.Edge, len(in.data.Dependencies))
	for i, d := range in.data.Dependencies {
		v.edges[i] = envs.Edge{From: d.Parent, To: d.Child}
	}
	critical, devices := positive(in.criticalWork), float64(len(in.devices))
	for i := range in.tasks {
		t, index := &in.tasks[i], int32(i)
		scarcity := float32(0)
		if b := in.balance; b != nil {
			scarcity = feature.Contrast(b.tolls[b.homes[i]], 1)
		}
		v.nodes = append(v.nodes,
			0, // set by notePlaced
			feature.Lean(e.weight), feature.Contrast(t.work, in.meanWork), feature.Squash(t.work, critical/4),
			float32(t.head/critical), float32(t.tail/critical), float32((t.head+t.work+t.tail)/critical),
			feature.Squash(float64(len(in.parents.of(index))), 2), feature.Squash(float64(len(in.children.of(index))), 2),
			feature.Squash(t.input*in.link.perByte, e.tick), feature.Squash(t.output*in.link.perByte, e.tick),
			feature.Contrast(t.width, 3), feature.Contrast(t.width, devices), feature.Contrast(in.totalWork/critical, devices),
			feature.Squash(float64(t.choices-1), 2), scarcity)
	}
}

func (e *episode) notePlaced(task int32) {
	e.Graph().Features[int(task)*nodeFeatures] = 1
}

// describeState writes what the critics see.
func (e *episode) describeState() {
	in, o, horizon := e.instance, &e.outlook, e.horizon()
	var used, loads, free, ends, starts, idle float64
	for d, device := range o.devices {
		used += float64(feature.Flag(e.table.lanes[d].used))
		loads += float64(feature.Squash(o.makespan-device.free-device.load, horizon/4))
		free += float64(feature.Squash(device.free-o.frontier, e.tick))
	}
	for _, p := range e.window.prospects {
		ends += float64(feature.Squash(o.makespan-p.end, horizon/4))
		starts += float64(feature.Squash(p.start-p.arrival, e.tick))
		idle += float64(feature.Squash(e.idle(p.best), e.tick))
	}
	devices, prospects := float64(len(o.devices)), float64(len(e.window.prospects))
	e.view.state = append(e.view.state[:0],
		feature.Lean(e.weight), float32(e.placed)/float32(in.Tasks()), feature.Portion(e.remaining, in.totalWork), feature.Squash(float64(in.Tasks()-e.placed), 20),
		feature.Portion(horizon, o.makespan), feature.Squash(e.perTime*horizon, e.initial), feature.Squash(e.perTime*e.tick, e.initial/20),
		feature.Squash(o.objective-e.initial, e.initial/4),
		feature.Squash(o.makespan-o.path, horizon/8), feature.Squash(o.makespan-o.fluid, horizon/8), feature.Squash(o.makespan-o.crowded, horizon/8),
		feature.Squash(o.makespan-e.table.totals.Time, horizon/4),
		float32(used/devices), float32(loads/devices), float32(free/devices),
		float32(ends/prospects), float32(starts/prospects), float32(idle/prospects),
		feature.Squash(e.ready(), 4), feature.Contrast(e.ready(), devices))
}

// ready counts the tasks whose parents are placed.
func (e *episode) ready() float64 { return float64(len(e.window.prospects) + len(e.window.backlog)) }

// idle returns the time that an offer leaves unused at the end of its lane, or zero if it fills a gap.
func (e *episode) idle(o *offer) float64 {
	l := &e.table.lanes[o.device]
	if !l.used {
		return o.Start - e.outlook.frontier
	}
	return max(o.Start-l.last, 0)
}

// waste returns what an offer adds to the objective for idle time. It is negative in a gap that is already paid for.
func (e *episode) waste(o *offer) float64 {
	return e.perCost * (o.charge - o.length*e.instance.devices[o.device].price)
}

func (e *episode) fillsGap(o *offer) float32 {
	return feature.Flag(o.Start < e.table.lanes[o.device].last)
}

// slack returns how long before the expected end a device of a table would be done.
func (e *episode) slack(device int32) float64 {
	d := &e.outlook.devices[device]
	return e.outlook.makespan - d.free - d.load
}
