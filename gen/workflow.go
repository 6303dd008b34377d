package gen

import "github.com/ppotrain/ppotrain/gen/internal/dag"

// Workflow is a graph of tasks, and the devices that can run them. Its fields are Tasks, Dependencies, Devices,
// Durations and Links. Durations, unless it is nil, gives each task's seconds on each device in place of work over
// speed: a row for each task, with [Forbidden] where it cannot run.
//
// Check reports the first fault that would keep it from being scheduled, Duration(task, device) returns seconds, and
// IsShop reports whether it is a job shop.
type Workflow = dag.Workflow

// Task runs unbroken on one device. It has an ID, and its Work in seconds at speed 1. While it runs it holds its
// Cores (0 means 1, as CoresHeld returns) and its Memory in GB (10^9 bytes). Its Group is its process or rule;
// GroupName returns that, or else the ID without a trailing number. External is the bytes that it reads and that no
// parent sends, which only a replay counts.
type Task = dag.Task

// Resources is an amount of cores and memory.
type Resources = dag.Resources

// Dependency makes the task Child wait for some Bytes of output from the task Parent. Both are indices of tasks.
type Dependency = dag.Dependency

// Device is a machine. It has a Name, a Speed, a Price for an hour, a Bandwidth in MB (10^6 bytes) a second, and a
// Latency: the seconds before a transfer to it begins. The rest may be left at 0:
//
//   - Cores and Memory, in GB, bound the requests of the tasks that run at once. With no cores it runs one task at a
//     time, whatever that asks for. No memory means no limit.
//   - Boot is the seconds from the beginning of a lease until a task can start.
//   - A lease is raised to Minimum seconds, and then rounded up to a multiple of Increment.
//   - Power and Idle are its watts with all cores busy, and with none.
//
// Fits(task) reports whether it is large enough for a task, and Kind returns "gpu" for the device "gpu-0".
type Device = dag.Device

// Link gives the Bandwidth and Latency of transfers From one device To another, in place of the devices' own. Both
// are indices of devices.
type Link = dag.Link

// Platform is the Devices and Links of a workflow, without its tasks. One from a price list also has Offers: its
// types in order of price, from which importer.Load chooses the devices that suit a workflow.
type Platform = dag.Platform

// Forbidden is the duration of a task on a device that cannot run it.
const Forbidden = dag.Forbidden

// DefaultPlatform returns ten devices of four kinds. A faster kind costs more for the same work.
func DefaultPlatform() []Device { return dag.DefaultPlatform() }
