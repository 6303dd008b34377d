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
	// What the features [Full] append:
	moreCandidateFeatures = 8
	moreOptionFeatures    = 32
	moreStateFeatures     = 6
)

// view holds what the policy sees.
type view struct {
	feature.Tables
	edges      []envs.Edge
	tasks, ids []int32
	offers     []*offer // behind the options last offered
}

// meanTaskCost is a mean task's part of the objective.
func (e *episode) meanTaskCost() float64 { return e.initial / float64(e.instance.Tasks()) }

// horizon is the time from the earliest start of a candidate to the expected end. It is positive.
func (e *episode) horizon() float64 {
	return e.forecast.makespan - e.forecast.earliest + e.meanDuration/8
}

func (e *episode) Graph() envs.Graph {
	if e.NodeRows.Values == nil {
		e.describeNodes()
	}
	return envs.Graph{Nodes: e.instance.Tasks(), Features: e.NodeRows.Values, Edges: e.edges}
}

func (e *episode) describeNodes() {
	in := e.instance
	row := e.NodeRows.Reset(e.instance.Tasks() * nodeFeatures)
	e.edges = make([]envs.Edge, len(in.data.Dependencies))
	for i, d := range in.data.Dependencies {
		e.edges[i] = envs.Edge{From: d.Parent, To: d.Child}
	}
	critical := positive(in.criticalWork)
	devices := in.slots
	weight := feature.Weight(e.weight)
	for i := range int32(in.Tasks()) {
		t, scarcity := &in.tasks[i], float32(0)
		if b := in.balance; b != nil {
			scarcity = feature.Contrast(b.shadowPrices[b.preferred[i]], 1)
		}
		row.Add("is_placed", 0).Add("weight", weight) // notePlaced sets the first
		row.Contrast("work_vs_mean", t.work, in.meanWork).Squash("work_vs_critical_path", t.work, critical/4)
		row.Add("path_before", float32(t.head/critical)).Add("path_after", float32(t.tail/critical))
		row.Add("path_through", float32((t.head+t.work+t.tail)/critical))
		row.Count("parents", len(in.parents.of(i)), 2).Count("children", len(in.children.of(i)), 2)
		row.Squash("input_transfer", t.input*in.link.perByte, e.meanDuration)
		row.Squash("output_transfer", t.output*in.link.perByte, e.meanDuration)
		row.Contrast("width", t.width, 3).Contrast("width_vs_devices", t.width, devices)
		row.Contrast("parallelism_vs_devices", in.totalWork/critical, devices)
		row.Count("other_devices", t.choices-1, 2).Add("device_scarcity", scarcity)
	}
}

func (e *episode) notePlaced(task int32) { e.Graph().Features[int(task)*nodeFeatures] = 1 }

// describeState writes what the critics see.
func (e *episode) describeState() {
	in := e.instance
	f := &e.forecast
	horizon := e.horizon()
	row := e.StateRow.Reset(stateFeatures + moreStateFeatures)
	var used, deviceSlack, free, pathSlack, queueing, idle float64
	for d, device := range f.devices {
		used += float64(feature.Flag(e.table.calendars[d].used))
		deviceSlack += float64(feature.Squash(e.slack(int32(d)), horizon/4))
		free += float64(feature.Squash(device.free-f.earliest, e.meanDuration))
	}
	for _, p := range e.window.candidates {
		pathSlack += float64(feature.Squash(f.makespan-p.end, horizon/4))
		queueing += float64(feature.Squash(p.start-p.arrival, e.meanDuration))
		idle += float64(feature.Squash(e.idle(p.best), e.meanDuration))
	}
	devices, candidates := float64(len(f.devices)), float64(len(e.window.candidates))
	row.Add("weight", feature.Weight(e.weight)).Add("tasks_placed", float32(e.placed)/float32(in.Tasks()))
	row.Portion("work_left", e.remaining, in.totalWork).Count("tasks_left", in.Tasks()-e.placed, 20)
	row.Portion("time_left", horizon, f.makespan).Squash("time_left_cost", e.perTime*horizon, e.initial)
	row.Squash("mean_duration_cost", e.perTime*e.meanDuration, e.initial/20)
	row.Squash("forecast_rise", f.objective-e.initial, e.initial/4)
	row.Squash("path_slack", f.makespan-f.pathEnd, horizon/8).Squash("work_slack", f.makespan-f.workEnd, horizon/8)
	row.Squash("load_slack", f.makespan-f.loadEnd, horizon/8)
	row.Squash("makespan_to_come", f.makespan-e.table.totals.Time, horizon/4)
	row.Add("devices_used", float32(used/devices)).Add("mean_device_slack", float32(deviceSlack/devices))
	row.Add("mean_device_busy", float32(free/devices)).Add("mean_path_slack", float32(pathSlack/candidates))
	row.Add("mean_queueing", float32(queueing/candidates)).Add("mean_idle", float32(idle/candidates))
	row.Squash("ready_tasks", e.ready(), 4).Contrast("ready_vs_devices", e.ready(), in.slots)
	if in.features == Full {
		e.describeFleet(row)
		e.describeDeadline(row)
	}
}

// ready counts the tasks whose parents are placed.
func (e *episode) ready() float64 { return float64(len(e.window.candidates) + len(e.window.backlog)) }

// idle returns the time that an offer leaves unused after its device's last task, or zero if it fills a gap.
func (e *episode) idle(o *offer) float64 {
	if c := &e.table.calendars[o.device]; c.used {
		return max(o.Start-c.last, 0)
	}
	return o.Start - e.forecast.earliest
}

// idleCost returns what an offer adds to the objective for idle time. It is negative in a gap that is already paid for.
func (e *episode) idleCost(o *offer) float64 {
	return e.perCost * (o.charge - o.length*e.instance.rate(o.task, o.device))
}

func (e *episode) fillsGap(o *offer) bool { return o.Start < e.table.calendars[o.device].last }

// overlaps reports whether two offers want the same device at the same time.
func (o *offer) overlaps(other *offer) bool {
	return o.device == other.device && o.Start < other.Finish && other.Start < o.Finish
}

// slack returns how long before the expected end a device would be done with its load.
func (e *episode) slack(device int32) float64 {
	d := &e.forecast.devices[device]
	return e.forecast.makespan - d.free - d.load
}
