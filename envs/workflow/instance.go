package workflow

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

// Instance is a workflow under some [Rules]. It implements [heuristics.Schedulable].
type Instance struct {
	data     *gen.Workflow
	warnings []string // of the file that it was read from
	rules    Rules
	meters   meters
	features Features
	shop     bool          // it has a table of durations, and no transfers or prices
	asShop   envs.Instance // the same in package shop, or nil
	// machines says that some device has cores, takes time to boot or is billed in steps.
	machines          bool
	parents, children links
	requests          []request // of each task
	devices           []device
	byRate            []int32   // the devices, from the cheapest for a unit of work to the costliest
	durations         []float64 // [tasks, devices], with the overhead; infinite where forbidden
	link              link      // the mean over pairs of devices
	selfLinks         bool      // on some device, data that stays there takes time

	profile
}

// link gives the time of a transfer.
type link struct{ latency, perByte float64 }

func (l link) time(bytes float64) float64 { return l.latency + bytes*l.perByte }

// NewInstance is [Rules.NewInstance] for a cost in money, with no overhead.
func NewInstance(w *gen.Workflow, billing Billing) (*Instance, error) {
	return Rules{Billing: billing}.NewInstance(w)
}

// newInstance takes a workflow that has passed its check.
func (r Rules) newInstance(w *gen.Workflow) (*Instance, error) {
	if err := r.CheckData(w.Devices); err != nil {
		return nil, err
	}
	in := &Instance{
		data: w, rules: r, meters: r.meters(), shop: w.IsShop(),
		durations: make([]float64, 0, len(w.Tasks)*len(w.Devices)),
		parents:   newLinks(w, func(d gen.Dependency) (int32, int32) { return d.Child, d.Parent }),
		children:  newLinks(w, func(d gen.Dependency) (int32, int32) { return d.Parent, d.Child }),
	}
	for _, d := range w.Devices {
		in.devices = append(in.devices, in.newDevice(d))
		in.machines = in.machines || !in.shop && d.Cores+d.Boot+d.Minimum+d.Increment > 0
	}
	for t, task := range w.Tasks {
		in.requests = append(in.requests, request{task.CoresHeld(), task.Memory})
		for d := range in.devices {
			seconds := w.Duration(t, d) + r.Overhead
			in.durations = append(in.durations, seconds)
			in.devices[d].shortest = min(in.devices[d].shortest, seconds)
		}
	}
	in.connect()
	in.findIdentical()
	in.rateDevices()
	in.analyze()
	if in.meters.hasThird() {
		in.scale.Third = in.repriced(0, 1).scale.Cost
	}
	return in, in.findShop()
}

// Tasks implements [heuristics.Platform].
func (in *Instance) Tasks() int { return len(in.data.Tasks) }

// Devices implements [heuristics.Platform]. A device's cost is its price for an hour, or its power if energy counts first.
func (in *Instance) Devices() (devices []envs.Device) {
	for _, d := range in.data.Devices {
		if in.meters.costs[0] == Energy {
			d.Price = d.Power
		}
		devices = append(devices, envs.Device{Speed: d.Speed, Cost: d.Price, Latency: d.Latency})
	}
	return devices
}

// OnDevice implements [heuristics.Platform].
func (in *Instance) OnDevice(device int) (result envs.Objectives, allowed bool) {
	for _, task := range in.ranked {
		result.Time += in.Duration(task, int32(device))
	}
	if math.IsInf(result.Time, 1) {
		return envs.Objectives{}, false
	}
	if spec := &in.devices[device]; !in.machines {
		result.Cost = result.Time * spec.price
		result.Third = spec.third.of(result.Time, result.Time)
		return in.meters.listed(result), true
	}
	table := in.newTimetable()
	for _, task := range in.ranked {
		table.Place(task, int32(device))
	}
	return table.Objectives(), true
}

// Shared implements [heuristics.Schedulable].
func (in *Instance) Shared(device int32) bool { return in.devices[device].shared }

// Parents implements [heuristics.Schedulable].
func (in *Instance) Parents(task int32) []int32 { return in.parents.of(task) }

// Children implements [heuristics.Schedulable].
func (in *Instance) Children(task int32) []int32 { return in.children.of(task) }

// Duration implements [heuristics.Schedulable].
func (in *Instance) Duration(task, device int32) float64 {
	return in.durations[int(task)*len(in.devices)+int(device)]
}

func (in *Instance) canRun(task, device int32) bool { return !math.IsInf(in.Duration(task, device), 1) }

func (in *Instance) durationsOf(task int32) []float64 {
	return in.durations[int(task)*len(in.devices):][:len(in.devices)]
}

// Ranked implements [heuristics.Schedulable].
func (in *Instance) Ranked() []int32 { return in.ranked }

// Scale implements [envs.Instance]. Cost and energy count in units of the least possible. Time counts in units of the
// geometric mean of a lower bound on the makespan and of running each task in turn where it is cheapest, which puts
// the middle of the front near equal weights. A job shop has only the lower bound.
func (in *Instance) Scale() envs.Objectives { return in.meters.listed(in.scale) }

// Decoder is as in [envs.Genome]. A task that cannot run on its device moves to the next that it can.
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
		s.Objectives = table.Objectives()
	}
}

// Workflow returns what the instance was made from. The caller must not change it.
func (in *Instance) Workflow() *gen.Workflow { return in.data }

// Rules returns those that the instance was made with.
func (in *Instance) Rules() Rules { return in.rules }
