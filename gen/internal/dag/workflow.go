// Package dag defines a workflow and its checks. It lies beneath both gen, which gives its types their public names,
// and gen/importer.
package dag

import "math"

// Limits on a workflow.
const (
	MaxTasks        = 100_000
	maxDependencies = 2_000_000
	MaxDevices      = 1000
	// MaxPairs bounds tasks times devices.
	MaxPairs = 20_000_000
	MaxBytes = 1e18 // of one dependency
	// Work, speed, cost and latency stay within these, so that no total can overflow.
	MaxQuantity = 1e12
	MinSpeed    = 1e-9
)

// Workflow is a graph of tasks, and the devices that can run them.
type Workflow struct {
	Tasks        []Task
	Dependencies []Dependency
	Devices      []Device
	// Durations, unless it is nil, gives each task's seconds on each device, in place of work over speed.
	// It is [Tasks, Devices], and holds [Forbidden] where a task cannot run.
	Durations []float64
}

// Forbidden is the duration of a task on a device that cannot run it.
const Forbidden = -1

// Task runs unbroken on one device.
type Task struct {
	ID   string
	Work float64 // seconds at speed 1
}

// Dependency makes a task wait for its parent's output. Both are indices of tasks, in any order.
type Dependency struct {
	Parent, Child int32
	Bytes         float64
}

// Device runs one task at a time.
type Device struct {
	Name      string
	Speed     float64
	Price     float64 // for an hour
	Bandwidth float64 // in MB a second, where a MB is 10^6 bytes
	Latency   float64 // seconds before a transfer to this device begins
}

// Duration returns the seconds that a task takes on a device, which are infinite if it cannot run there.
func (w *Workflow) Duration(task, device int) float64 {
	if w.Durations == nil {
		return w.Tasks[task].Work / w.Devices[device].Speed
	}
	if seconds := w.Durations[task*len(w.Devices)+device]; seconds != Forbidden {
		return seconds
	}
	return math.Inf(1)
}

// IsShop reports whether the workflow is a job shop: it has a table, no transfers and no prices.
func (w *Workflow) IsShop() bool {
	for _, d := range w.Devices {
		if d.Price != 0 || d.Latency != 0 {
			return false
		}
	}
	for _, d := range w.Dependencies {
		if d.Bytes != 0 {
			return false
		}
	}
	return w.Durations != nil
}

// Machine returns a job shop's device.
func Machine(name string) Device { return Device{Name: name, Speed: 1, Bandwidth: 1} }
