package replay

import (
	"errors"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

// Renting says when a machine is paid for. It is a [flag.Value].
type Renting string

// The ways of renting.
const (
	// Throughout pays for every machine from the run's start to its end.
	Throughout Renting = "throughout"
	// Autoscale rents a machine when a ready task fits none that is up or booting, and keeps it until it has been
	// idle for a while or the run ends.
	Autoscale Renting = "autoscale"
	// PerTask boots a machine for each task alone.
	PerTask Renting = "per-task"
)

func (r Renting) String() string { return string(r) }

// Set takes "throughout", "autoscale" or "per-task".
func (r *Renting) Set(text string) error {
	way := Renting(strings.ToLower(strings.TrimSpace(text)))
	if way != Throughout && way != Autoscale && way != PerTask {
		return errors.New("expected throughout, autoscale or per-task")
	}
	*r = way
	return nil
}

// Fleet is the machines that an engine may use, and how they are rented.
type Fleet struct {
	Pools []Pool
	// Routes lists, for each of [Simulator.Groups], the pools that its tasks may use, in order of preference.
	Routes  [][]int
	Renting Renting
	// Idle is the seconds for which [Autoscale] keeps a machine that has no task.
	Idle float64
	// Interruptions is how often a machine is taken away, per hour that it is rented. Its tasks then start afresh.
	Interruptions float64
}

// Pool is machines of one kind, of which at most Cap are rented at once.
type Pool struct {
	Machine gen.Device
	Cap     int
	// Devices holds the workflow's device for each place up to Cap, to look up durations and links. It may be nil if
	// the workflow has neither.
	Devices []int32
}

// Lease is one machine, from the beginning of its boot until it is given back or taken away.
type Lease struct {
	// Place numbers the machines that a pool has at once. A later lease may have the same place.
	Pool, Place int
	Start, End  float64
	// Busy is the seconds of all its cores that tasks held.
	Busy float64
	// Tasks counts those that finished on it.
	Tasks int
}

// Outcome is a run on a fleet. Its slices are valid until the simulator plays again.
type Outcome struct {
	// Time is when the last task finishes. It is infinite if interruptions keep the run from ending.
	Time float64
	// Tasks are in the workflow's order, and each Device is an index into Leases.
	Tasks  []Slot
	Leases []Lease
	// Retries counts the attempts that were interrupted.
	Retries int
	// Steps measures the work of the simulation, the same on any computer.
	Steps int
}
