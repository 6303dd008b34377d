package fleet

import (
	"math"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/replay"
)

// maxCap is how many machines of a price list's type a plan may have at once.
const maxCap = 5000

// kind is machines that nothing can tell apart. The device's name is the kind's.
type kind struct {
	gen.Device
	most    int
	devices []int32 // the workflow's, unless it is a type of a price list
}

func (k *kind) pool(machines int) replay.Pool {
	return replay.Pool{Machine: k.Device, Cap: machines, Devices: k.devices}
}

// quota returns what a machine counts against a quota of cores.
func (k *kind) quota() int { return max(int(math.Ceil(k.Cores)), 1) }

// allows reports whether one machine of a kind is within the quota.
func (r Rules) allows(k *kind) bool { return r.MaxCores == 0 || k.quota() <= r.MaxCores }

// machineName names the machine in a place of the kind's pool.
func (k *kind) machineName(w *gen.Workflow, place int) string {
	if k.devices != nil {
		return w.Devices[k.devices[place]].Name
	}
	return k.Name + "-" + strconv.Itoa(place)
}

// seconds returns a task's runtime, which is infinite if it cannot run on the kind.
func (k *kind) seconds(w *gen.Workflow, task int) float64 {
	switch {
	case k.devices != nil:
		return w.Duration(task, int(k.devices[0]))
	case k.Fits(w.Tasks[task]):
		return w.Tasks[task].Work / k.Speed
	}
	return math.Inf(1)
}

// kindsOf returns the kinds of a platform, or the types of a price list that are worth renting or that a plan names.
func (r Rules) kindsOf(w *gen.Workflow, plan *Spec) (kinds []kind) {
	if w.Offers == nil {
		return platformKinds(w)
	}
	worth := gen.Undominated(w.Offers)
	if r.MaxCores > 0 { // more cores are then no longer better
		byCores := map[float64][]gen.Device{}
		for _, offer := range w.Offers {
			byCores[offer.Cores] = append(byCores[offer.Cores], offer)
		}
		for _, offers := range byCores {
			worth = append(worth, gen.Undominated(offers)...)
		}
	}
	for _, offer := range w.Offers {
		named := plan != nil && slices.ContainsFunc(plan.Pools, func(p Pool) bool { return p.Kind == offer.Name })
		if named || plan == nil && slices.Contains(worth, offer) {
			kinds = append(kinds, kind{Device: offer, most: maxCap})
		}
	}
	return kinds
}

// platformKinds joins the devices of one [gen.Device.Kind]. If they differ, each is a kind of its own.
func platformKinds(w *gen.Workflow) (kinds []kind) {
	firsts := map[string]int{}
	mixed := map[string]bool{}
	for d, device := range w.Devices {
		if first, seen := firsts[device.Kind()]; !seen {
			firsts[device.Kind()] = d
		} else if !alike(w, first, d) {
			mixed[device.Kind()] = true
		}
	}
	indices := map[string]int{}
	for d, device := range w.Devices {
		if !mixed[device.Kind()] {
			device.Name = device.Kind()
		}
		if _, seen := indices[device.Name]; !seen {
			indices[device.Name] = len(kinds)
			kinds = append(kinds, kind{Device: device})
		}
		k := &kinds[indices[device.Name]]
		k.devices = append(k.devices, int32(d))
		k.most++
	}
	return kinds
}

func alike(w *gen.Workflow, a, b int) bool {
	for row := range slices.Chunk(w.Durations, len(w.Devices)) {
		if row[a] != row[b] {
			return false
		}
	}
	renamed := w.Devices[b]
	renamed.Name = w.Devices[a].Name
	return renamed == w.Devices[a]
}
