// Package online runs a shop whose jobs are unknown until their release, and whose durations are only estimates.
//
// A [Floor] simulates what really happens. Whoever decides, be it a rule, a search or a policy, is shown only its
// [State], which holds nothing about the future. A decision gives a job's next operation to an idle machine, which
// begins its set-up at once. The job may still be at work elsewhere; the machine then waits for it.
package online

import (
	"cmp"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// State is all that is known at a moment.
type State struct {
	Now float64
	// Jobs have been released, and have an operation that no machine has been given. They are in the order in which they
	// came into view, which is that of release unless there were more than [mostInView].
	Jobs     []*Job
	Machines []Machine
	// Arrivals counts the jobs that have come into view so far.
	Arrivals int

	shop *floor.Shop // whose operations and jobs are read only through Jobs
}

// Job is a job that has been released.
type Job struct {
	*floor.Job
	// Next is its first operation that no machine has been given, or End.
	Next int32
	// Ready is when that is expected to be free to start. Away says that an earlier one has not finished.
	Ready float64
	Away  bool
}

// Machine is the state of a machine.
type Machine struct {
	// Free is when it is expected to be done with what it was given, and at least now. It is then set up for Family.
	Free   float64
	Family int32
	Busy   bool
}

// Decision gives a job's next operation to an idle machine.
type Decision struct {
	Job  *Job
	Mode *floor.Mode
}

// Operation returns a job's next.
func (s *State) Operation(job *Job) *floor.Operation { return &s.shop.Operations[job.Next] }

// Route returns a job's operations from the next on.
func (s *State) Route(job *Job) []floor.Operation { return s.shop.Operations[job.Next:job.End] }

// Setup returns the time that a machine would need before an operation, if that came next there.
func (s *State) Setup(machine int32, o *floor.Operation) float64 {
	return s.shop.Setup(machine, s.Machines[machine].Family, o.Family)
}

// Try returns the slot that a job's next operation could expect, if it came next on a mode's machine.
func (s *State) Try(job *Job, mode *floor.Mode) floor.Slot {
	setup := s.Setup(mode.Machine, s.Operation(job))
	start := max(job.Ready, s.Machines[mode.Machine].Free+setup)
	return floor.Slot{Start: start, Finish: start + mode.Duration, Setup: setup}
}

// MayWait reports whether some machine is at work. If none is, something must start.
func (s *State) MayWait() bool {
	for m := range s.Machines {
		if s.Machines[m].Busy {
			return true
		}
	}
	return false
}

// Allows reports whether a decision is on offer. For a job that is away, it is if the machine has a set-up to do, and
// would not wait long after that. unit is [State.MeanDuration].
func (s *State) Allows(job *Job, mode *floor.Mode, unit float64) bool {
	const longestWait = 0.5 // in mean durations
	if s.Machines[mode.Machine].Busy {
		return false
	}
	if !job.Away {
		return true
	}
	setup := s.Setup(mode.Machine, s.Operation(job))
	return setup > 0 && job.Ready <= s.Now+setup+longestWait*unit
}

// HasChoice reports whether any decision is on offer.
func (s *State) HasChoice() bool {
	unit := s.MeanDuration()
	for _, job := range s.Jobs {
		modes := s.Operation(job).Modes
		for i := range modes {
			if s.Allows(job, &modes[i], unit) {
				return true
			}
		}
	}
	return false
}

// Work returns the sum of the mean durations of a job's operations from the next on.
func (s *State) Work(job *Job) float64 {
	if job.Next == job.End {
		return 0
	}
	return s.Operation(job).Work
}

// MeanDuration is that of the operations that the jobs have left, or 1 if that is zero.
func (s *State) MeanDuration() float64 {
	var work float64
	var count int32
	for _, job := range s.Jobs {
		work += s.Work(job)
		count += job.End - job.Next
	}
	return cmp.Or(work/float64(max(count, 1)), 1)
}
