package gen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ppotrain/ppotrain/envs"
)

// Limits on a placement instance.
const (
	MaxPlacedTasks = 128 * 128
	MaxFogDevices  = 100_000
)

// Placement is an instance of the fog placement problem. The published problem has only its first four fields.
type Placement struct {
	// Jobs divides the tasks into runs. Without Starts they are equal: task t belongs to job t / (len(Work) / Jobs).
	Jobs int
	// Work is each task's time on a device of speed 1.
	Work []float64
	// Edges run from a predecessor to a later task, ordered by that task and then by the predecessor.
	Edges []envs.Edge
	// Devices lists the fog devices and then the cloud.
	Devices []envs.Device

	// Starts, unless it is nil, has the first task of each job.
	Starts []int32
	// Demands has what each task takes of its device's capacity. If it is nil, each takes 1.
	Demands []float64
	// Capacities, unless it is nil, has the most demand that each device holds, or infinity. The cloud must hold it all.
	Capacities []float64
	// TaskNames and DeviceNames, unless they are nil, take the place of indices in results.
	TaskNames, DeviceNames []string
}

// Validate names the first fault of an instance, by the dataset array that would hold it.
func (p *Placement) Validate() error {
	tasks := len(p.Work)
	if tasks < 1 || tasks > MaxPlacedTasks || p.Jobs < 1 || (tasks%p.Jobs != 0 && p.Starts == nil) {
		return fmt.Errorf(`array "times": %d tasks in %d jobs; there must be 1 to %d tasks, in jobs of equal length`, tasks, p.Jobs, MaxPlacedTasks)
	}
	for t, work := range p.Work {
		if err := CheckQuantity("work", work, 0); err != nil {
			return fmt.Errorf(`array "times": task %d: %w`, t, err)
		}
	}
	for i, e := range p.Edges {
		if e.From < 0 || e.From >= e.To || int(e.To) >= tasks || (i > 0 && CompareEdges(p.Edges[i-1], e) >= 0) {
			return fmt.Errorf(`array "adj": task %d depends on task %d; edges must lead to a later task, in order, once each`, e.To, e.From)
		}
	}
	if len(p.Devices) < 1 || len(p.Devices) > MaxFogDevices+1 {
		return fmt.Errorf(`array "feat": %d devices; there must be the cloud and at most %d others`, len(p.Devices), MaxFogDevices)
	}
	for d, device := range p.Devices {
		for _, err := range []error{
			CheckQuantity("speed", device.Speed, MinSpeed),
			CheckQuantity("cost", device.Cost, 0),
			CheckQuantity("latency", device.Latency, 0),
		} {
			if err != nil {
				return fmt.Errorf(`array "feat": device %d: %w`, d, err)
			}
		}
	}
	return cmp.Or(p.checkStarts(), p.checkRoom(), p.checkNames())
}

func (p *Placement) checkStarts() error {
	if p.Starts == nil {
		return nil
	}
	ordered := slices.IsSorted(p.Starts) && len(slices.Compact(slices.Clone(p.Starts))) == p.Jobs
	if len(p.Starts) != p.Jobs || !ordered || p.Starts[0] != 0 || int(p.Starts[p.Jobs-1]) >= len(p.Work) {
		return fmt.Errorf(`array "job": each of the %d jobs must begin at a later task than the one before, and the first at 0`, p.Jobs)
	}
	return nil
}

func (p *Placement) checkRoom() error {
	if p.Demands != nil && len(p.Demands) != len(p.Work) {
		return fmt.Errorf(`array "demand": %d values for %d tasks`, len(p.Demands), len(p.Work))
	}
	for t, demand := range p.Demands {
		if err := CheckQuantity("demand", demand, 0); err != nil {
			return fmt.Errorf(`array "demand": task %d: %w`, t, err)
		}
	}
	if p.Capacities == nil {
		return nil
	}
	if len(p.Capacities) != len(p.Devices) {
		return fmt.Errorf(`array "capacity": %d values for %d devices`, len(p.Capacities), len(p.Devices))
	}
	for d, capacity := range p.Capacities {
		if !(capacity > 0) {
			return fmt.Errorf(`array "capacity": device %d has %v; it must be positive, or inf for no limit`, d, capacity)
		}
	}
	if cloud := p.Capacities[len(p.Devices)-1]; !p.FitsIn(cloud) {
		return fmt.Errorf(`array "capacity": the last device is the cloud, and must hold all the tasks, but its capacity is %v `+
			"and they ask for %v", cloud, p.Demand())
	}
	return nil
}

func (p *Placement) checkNames() error {
	if (p.TaskNames != nil && len(p.TaskNames) != len(p.Work)) || (p.DeviceNames != nil && len(p.DeviceNames) != len(p.Devices)) {
		return errors.New("there must be a name for every task or for none, and so for the devices")
	}
	return nil
}

// Demand returns the sum of the tasks' demands.
func (p *Placement) Demand() float64 {
	if p.Demands == nil {
		return float64(len(p.Work))
	}
	return floats.Sum(p.Demands)
}

// FitsIn reports whether all the tasks together are within a capacity, but for rounding.
func (p *Placement) FitsIn(capacity float64) bool { return p.Demand() <= capacity*(1+1e-9) }

// JobStarts returns the first task of each job, and then the number of tasks.
func (p *Placement) JobStarts() (starts []int32) {
	starts = slices.Clone(p.Starts)
	for job := 0; p.Starts == nil && job < p.Jobs; job++ {
		starts = append(starts, int32(job*(len(p.Work)/p.Jobs)))
	}
	return append(starts, int32(len(p.Work)))
}

// CompareEdges gives the order of [Placement.Edges].
func CompareEdges(a, b envs.Edge) int {
	if a.To != b.To {
		return int(a.To - b.To)
	}
	return int(a.From - b.From)
}
