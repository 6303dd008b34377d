package workflow

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

// Instance is a workflow under one kind of billing. It implements [envs.Schedulable] and [envs.Searchable].
type Instance struct {
	data              *gen.Workflow
	billing           Billing
	features          Features
	shop              bool
	parents, children links
	devices           []device
	byRate            []int32   // the devices, from the cheapest for a unit of work to the costliest
	durations         []float64 // [tasks, devices]; infinite where forbidden
	link              link      // the mean over pairs of devices

	profile
}

// device is a [gen.Device] in seconds and bytes.
type device struct {
	speed, price, bandwidth, latency float64
	shortest                         float64 // of the tasks' durations on it
	nextIdentical                    int32   // the next device that nothing can tell from this one, or -1
	duplicate                        bool    // an earlier device is identical
}

// link gives the time of a transfer.
type link struct{ latency, perByte float64 }

func (l link) time(bytes float64) float64 { return l.latency + bytes*l.perByte }

// NewInstance checks a workflow and prepares it for scheduling. The workflow must not change afterwards.
func NewInstance(w *gen.Workflow, billing Billing) (*Instance, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	return newInstance(w, billing), nil
}

func newInstance(w *gen.Workflow, billing Billing) *Instance {
	const hour, megabyte = 3600, 1e6
	in := &Instance{
		data: w, billing: billing, shop: w.IsShop(), durations: make([]float64, 0, len(w.Tasks)*len(w.Devices)),
		parents:  newLinks(w, func(d gen.Dependency) (int32, int32) { return d.Child, d.Parent }),
		children: newLinks(w, func(d gen.Dependency) (int32, int32) { return d.Parent, d.Child }),
	}
	for i, d := range w.Devices {
		in.byRate = append(in.byRate, int32(i))
		in.devices = append(in.devices, device{
			speed: d.Speed, price: d.Price / hour, bandwidth: d.Bandwidth * megabyte, latency: d.Latency,
			shortest: math.Inf(1), nextIdentical: -1,
		})
	}
	slices.SortStableFunc(in.byRate, func(i, j int32) int {
		a, b := &in.devices[i], &in.devices[j]
		return cmp.Or(cmp.Compare(a.price/a.speed, b.price/b.speed), cmp.Compare(b.speed, a.speed))
	})
	for t := range w.Tasks {
		for d := range in.devices {
			seconds := w.Duration(t, d)
			in.durations, in.devices[d].shortest = append(in.durations, seconds), min(in.devices[d].shortest, seconds)
		}
	}
	in.findIdentical()
	in.averageLinks()
	in.analyze()
	return in
}

func (in *Instance) findIdentical() {
	alike := func(a, b int32) bool {
		x, y := in.data.Devices[a], in.data.Devices[b]
		x.Name = y.Name
		same := x == y
		for t := int32(0); same && in.data.Durations != nil && int(t) < in.Tasks(); t++ {
			same = in.Duration(t, a) == in.Duration(t, b)
		}
		return same
	}
	for a := range int32(len(in.devices)) {
		for b := a + 1; int(b) < len(in.devices); b++ {
			if !in.devices[b].duplicate && alike(a, b) {
				in.devices[a].nextIdentical, in.devices[b].duplicate = b, true
				break
			}
		}
	}
}

func (in *Instance) averageLinks() {
	pairs := float64(len(in.devices) * (len(in.devices) - 1))
	for i, from := range in.devices {
		for j, to := range in.devices {
			if i != j {
				in.link.latency += to.latency / pairs
				in.link.perByte += 1 / min(from.bandwidth, to.bandwidth) / pairs
			}
		}
	}
}

// Tasks implements [envs.Platform].
func (in *Instance) Tasks() int { return len(in.data.Tasks) }

// Devices implements [envs.Platform]. A device's cost is its price for an hour.
func (in *Instance) Devices() (devices []envs.Device) {
	for _, d := range in.data.Devices {
		devices = append(devices, envs.Device{Speed: d.Speed, Cost: d.Price, Latency: d.Latency})
	}
	return devices
}

// OnDevice implements [envs.Platform].
func (in *Instance) OnDevice(device int) (result envs.Objectives, allowed bool) {
	for _, task := range in.ranked {
		result.Time += in.Duration(task, int32(device))
	}
	if math.IsInf(result.Time, 1) {
		return envs.Objectives{}, false
	}
	result.Cost = result.Time * in.devices[device].price
	return result, true
}

// Parents implements [envs.Schedulable].
func (in *Instance) Parents(task int32) []int32 { return in.parents.of(task) }

// Children implements [envs.Schedulable].
func (in *Instance) Children(task int32) []int32 { return in.children.of(task) }

// Duration implements [envs.Schedulable].
func (in *Instance) Duration(task, device int32) float64 { return in.durationsOf(task)[device] }

func (in *Instance) durationsOf(task int32) []float64 {
	return in.durations[int(task)*len(in.devices):][:len(in.devices)]
}

// Ranked implements [envs.Schedulable].
func (in *Instance) Ranked() []int32 { return in.ranked }

// Scale implements [envs.Instance]. Cost counts in units of the least possible. Time counts in units of the
// geometric mean of a lower bound on the makespan and of running each task in turn where it is cheapest, which puts
// the middle of the front near equal weights. A job shop has only the lower bound.
func (in *Instance) Scale() envs.Objectives { return in.scale }

// Decoder implements [envs.Searchable]. A task that cannot run on its device moves to the next that it can.
func (in *Instance) Decoder() func(*envs.Solution) {
	table := in.newTimetable()
	return func(s *envs.Solution) {
		table.clear()
		for _, task := range s.Order {
			for math.IsInf(in.Duration(task, s.Choices[task]), 1) {
				s.Choices[task] = (s.Choices[task] + 1) % int32(len(in.devices))
			}
			table.Place(task, s.Choices[task])
		}
		s.Objectives = table.totals
	}
}
