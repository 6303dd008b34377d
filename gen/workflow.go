package gen

import (
	"cmp"
	"math"
	"strings"
)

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
	// Links replace the devices' own bandwidth and latency, for the pairs that they list.
	Links []Link
	// Offers, if the devices were chosen from a price list, are all its types that may be rented, in order of price.
	Offers []Device
}

// Forbidden is the duration of a task on a device that cannot run it.
const Forbidden = -1

// Task runs unbroken on one device.
type Task struct {
	ID   string
	Work float64 // seconds at speed 1, with what it requests
	// Cores and Memory, in GB of 10^9 bytes, are held from its start to its finish. No cores means 1.
	Cores, Memory float64
	// Group is its process or rule. If it is empty, [Task.GroupName] takes one from the ID.
	Group string
	// External is the bytes that it reads and that no parent sends. Only a replay counts them.
	External float64
	// Declared is what the pipeline asked for in a recorded run, and Used is the task's mean load and peak memory
	// there. A figure that the record lacks is 0. Only Cores and Memory decide where the task fits.
	Declared, Used Resources
	// Tag names what it worked on, which is most often a sample. It is empty if the record does not say.
	Tag string
}

// Resources is an amount of cores, and of memory in GB of 10^9 bytes.
type Resources struct {
	Cores  float64 `json:"cores"`
	Memory float64 `json:"memory_gb"`
}

// CoresHeld returns Cores, or 1 if that is 0.
func (t Task) CoresHeld() float64 { return cmp.Or(t.Cores, 1) }

// GroupName returns Group, or else the ID without a trailing number: "align" for "align-12".
func (t Task) GroupName() string { return cmp.Or(t.Group, withoutNumber(t.ID)) }

func withoutNumber(id string) string {
	if stem := strings.TrimRight(id, "0123456789"); stem != id {
		return cmp.Or(strings.TrimRight(stem, "-_.:# "), id)
	}
	return id
}

// Dependency makes a task wait for its parent's output. Both are indices of tasks, in any order.
type Dependency struct {
	Parent, Child int32
	Bytes         float64
}

// Device is a machine that runs tasks. All that follows Latency may be left at 0.
type Device struct {
	Name      string
	Speed     float64
	Price     float64 // for an hour
	Bandwidth float64 // in MB a second, where a MB is 10^6 bytes
	Latency   float64 // seconds before a transfer to this device begins
	// Cores and Memory, in GB, bound the requests of the tasks that run at once. With no cores it runs one task at a
	// time, whatever that asks for. No memory means no limit.
	Cores, Memory float64
	// Boot is the seconds from the beginning of a lease until a task can start.
	Boot float64
	// A lease is raised to Minimum seconds, and then rounded up to a multiple of Increment.
	Minimum, Increment float64
	// Power and Idle are the watts that it draws with all cores busy, and with none.
	Power, Idle float64
}

// Fits reports whether the device has the cores and the memory for a task, when nothing else runs there.
func (d Device) Fits(t Task) bool {
	return (d.Cores == 0 || t.CoresHeld() <= d.Cores) && (d.Memory == 0 || t.Memory <= d.Memory)
}

// Kind returns "gpu" for the device "gpu-0". A name with no such number is its own kind.
func (d Device) Kind() string {
	if stem := strings.TrimRight(d.Name, "0123456789"); stem != d.Name && strings.HasSuffix(stem, "-") {
		return stem[:len(stem)-1]
	}
	return d.Name
}

// Link gives the time of transfers in one direction between two devices, which are indices. Data that stays on a
// device takes no time, unless a link joins the device to itself.
type Link struct {
	From, To  int32
	Bandwidth float64 // in MB a second
	Latency   float64 // in seconds
}

// Platform is a workflow's devices and links, without its tasks.
type Platform struct {
	Devices []Device
	Links   []Link
	// Offers, if there are any, are the types of a price list, in order of price. A reader of workflows replaces
	// Devices by some of those that suit the tasks.
	Offers []Device
	// LeftOut are the list's other types, in order of price.
	LeftOut []LeftOut
}

// LeftOut is a type of a price list that is not to be rented.
type LeftOut struct {
	Device
	// Reason completes a sentence about it, as in "has shared cores".
	Reason string
}

// Duration returns the seconds that a task takes on a device, which are infinite if it cannot run there.
func (w *Workflow) Duration(task, device int) float64 {
	if !w.Devices[device].Fits(w.Tasks[task]) {
		return math.Inf(1)
	}
	if w.Durations == nil {
		return w.Tasks[task].Work / w.Devices[device].Speed
	}
	if seconds := w.Durations[task*len(w.Devices)+device]; seconds != Forbidden {
		return seconds
	}
	return math.Inf(1)
}

// IsShop reports whether the workflow is a job shop: it has a table, no transfers, no prices and plain machines.
func (w *Workflow) IsShop() bool {
	for _, d := range w.Devices {
		if d.Price != 0 || d.Latency != 0 || d.Cores != 0 || d.Boot != 0 || d.Power != 0 {
			return false
		}
	}
	for _, d := range w.Dependencies {
		if d.Bytes != 0 {
			return false
		}
	}
	return w.Durations != nil && len(w.Links) == 0
}

// ShopDevice returns a job shop's device.
func ShopDevice(name string) Device { return Device{Name: name, Speed: 1, Bandwidth: 1} }
