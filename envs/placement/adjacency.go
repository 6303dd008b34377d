package placement

import (
	"cmp"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/ragged"
)

// adjacency is an instance as its walkers read it. They share one.
type adjacency struct {
	instance   *Instance
	tasks      []need
	neighbours ragged.Lists[int32] // predecessors and successors
	sites      []site              // by device
	useful     []int32             // the devices that are worth using
	latency    float64             // their mean, or a task's mean time if they have none
}

// need is what a task asks of its device.
type need struct {
	work, demand float64
	inputs       float64 // how often it pays the latency if no neighbour shares the device
	first, last  bool    // in its job
}

// site is a device.
type site struct {
	perWork, latency float64
	mean             envs.Objectives // of an average task, with no edge cut
	limit            float64
}

func newAdjacency(in *Instance) *adjacency {
	t := &adjacency{instance: in, useful: usefulDevices(in)}
	for task, work := range in.data.Work {
		t.tasks = append(t.tasks, need{
			work: work, demand: in.demand(int32(task)), inputs: float64(max(len(in.predecessors.Of(int32(task))), 1)),
			first: in.beginsJob(int32(task)), last: in.endsJob(int32(task)),
		})
	}
	t.neighbours = ragged.Group(in.Tasks(), func(add func(int32, int32)) {
		for _, e := range in.data.Edges {
			add(e.From, e.To)
			add(e.To, e.From)
		}
	})
	average := load{tasks: 1, work: in.whole.work / in.whole.tasks, roots: in.whole.roots / in.whole.tasks}
	for index, d := range in.data.Devices {
		t.sites = append(t.sites, site{
			perWork: 1 / d.Speed, latency: d.Latency, mean: average.on(d), limit: in.limits[index],
		})
	}
	var latency, time float64
	for _, device := range t.useful {
		latency += t.sites[device].latency
		time += t.sites[device].mean.Time
	}
	t.latency = cmp.Or(latency, time) / float64(len(t.useful))
	return t
}

// usefulDevices leaves out each device for which others that are no worse in any way have room for every task. Under a
// capacity they need room for one device's more, since filling them to the brim cuts edges.
func usefulDevices(in *Instance) (useful []int32) {
	devices := in.data.Devices
	order := make([]int32, len(in.data.Devices))
	for i := range order {
		order[i] = int32(i)
	}
	// A device comes after all that are no worse.
	slices.SortStableFunc(order, func(i, j int32) int {
		a, b := devices[i], devices[j]
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Latency, b.Latency), cmp.Compare(b.Speed, a.Speed),
			cmp.Compare(in.limits[j], in.limits[i]))
	})
	outdone := func(d envs.Device) bool {
		room := 0.0
		for _, other := range useful {
			if o, limit := devices[other], in.limits[other]; o.Latency <= d.Latency && o.Speed >= d.Speed {
				room += limit
				if limit == in.ample || room >= in.ample+limit {
					return true
				}
			}
		}
		return false
	}
	for _, device := range order {
		if in.usable(int(device)) && !outdone(devices[device]) {
			useful = append(useful, device)
		}
	}
	return useful
}
