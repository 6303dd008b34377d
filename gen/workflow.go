package gen

import "github.com/ppotrain/ppotrain/gen/internal/dag"

// Workflow is a graph of tasks, and the devices that can run them. Its fields are Tasks, Dependencies, Devices and
// Durations. Durations, unless it is nil, gives each task's seconds on each device in place of work over speed: a row
// for each task, with [Forbidden] where it cannot run.
//
// Check reports the first fault that would keep it from being scheduled, Duration(task, device) returns seconds, and
// IsShop reports whether it is a job shop.
type Workflow = dag.Workflow

// Task runs unbroken on one device. It has an ID, and its Work in seconds at speed 1.
type Task = dag.Task

// Dependency makes the task Child wait for some Bytes of output from the task Parent. Both are indices of tasks.
type Dependency = dag.Dependency

// Device runs one task at a time. It has a Name, a Speed, a Price for an hour, a Bandwidth in MB (10^6 bytes) a
// second, and a Latency: the seconds before a transfer to it begins.
type Device = dag.Device

// Forbidden is the duration of a task on a device that cannot run it.
const Forbidden = dag.Forbidden

// DefaultPlatform returns ten devices of four kinds. A faster kind costs more for the same work.
func DefaultPlatform() []Device { return dag.DefaultPlatform() }
