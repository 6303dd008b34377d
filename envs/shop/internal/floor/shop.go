// Package floor holds the rules of a shop: its tables in the flat form that schedulers read, the seven objectives, and
// the timetable, which is the one authority on when an operation runs and what a schedule is worth.
package floor

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

// Shop is a [gen.Shop] with everything numbered. It never changes.
type Shop struct {
	// Operations are job after job, each job's in order.
	Operations []Operation
	Jobs       []Job
	Machines   []Machine
	// Families counts the families that some set-up names, and family 0, which stands for all the others.
	Families int
	// HasSetups says that some set-up takes time.
	HasSetups bool
}

// Operation is one step of a job.
type Operation struct {
	Job    int32
	Family int32
	// Next is the job's next operation, or -1.
	Next int32
	// Modes are in the order of their machines.
	Modes []Mode
	// Shortest is the least duration of its modes, and Tail the sum of that over the job's later operations.
	Shortest, Tail float64
	// Work is the sum of the mean durations of it and of the job's later operations.
	Work float64
}

// Mode is one machine that can run an operation.
type Mode struct {
	Machine        int32
	Duration, Cost float64
}

// Job has the operations from First up to, but not including, End.
type Job struct {
	First, End int32
	// Due is infinite for a job that is never late.
	Release, Due, Weight float64
}

// Machine is as in [gen.Machine].
type Machine struct {
	Power, IdlePower, Available float64
	Family                      int32
	// Setups is [from, to] by family. Machines with no rows of their own share one table.
	Setups []float64
}

// New numbers a shop that has passed its check.
func New(data *gen.Shop) *Shop {
	families := numberFamilies(data.Setups)
	s := &Shop{Families: len(families) + 1}
	for index := range data.Jobs {
		job := &data.Jobs[index]
		s.addJob(job, families[job.FamilyName()])
	}
	rows := map[string][]gen.Setup{} // by the name of their machine
	for _, row := range data.Setups {
		rows[row.Machine] = append(rows[row.Machine], row)
		s.HasSetups = s.HasSetups || row.Duration > 0
	}
	write := func(table []float64, rows []gen.Setup) []float64 {
		for _, row := range rows {
			table[int(families[row.From])*s.Families+int(families[row.To])] = row.Duration
		}
		return table
	}
	common := write(make([]float64, s.Families*s.Families), rows[""])
	for _, m := range data.Machines {
		machine := Machine{
			Power: m.Power, IdlePower: m.IdlePower, Available: m.Available, Family: families[m.Family], Setups: common,
		}
		if own := rows[m.Name]; len(own) > 0 {
			machine.Setups = write(slices.Clone(common), own)
		}
		s.Machines = append(s.Machines, machine)
	}
	return s
}

// numberFamilies counts from 1, so that a family which no set-up names is 0.
func numberFamilies(setups []gen.Setup) map[string]int32 {
	numbers := map[string]int32{}
	for _, row := range setups {
		for _, name := range [...]string{row.From, row.To} {
			if numbers[name] == 0 {
				numbers[name] = int32(len(numbers) + 1)
			}
		}
	}
	return numbers
}

func (s *Shop) addJob(job *gen.ShopJob, family int32) {
	first := int32(len(s.Operations))
	for _, operation := range job.Operations {
		o := Operation{
			Job: int32(len(s.Jobs)), Family: family, Next: int32(len(s.Operations) + 1), Shortest: math.Inf(1),
			Modes: make([]Mode, 0, len(operation.Modes)),
		}
		for _, mode := range operation.Modes {
			o.Modes = append(o.Modes, Mode{Machine: int32(mode.Machine), Duration: mode.Duration, Cost: mode.Cost})
			o.Shortest = min(o.Shortest, mode.Duration)
			o.Work += mode.Duration / float64(len(operation.Modes))
		}
		slices.SortFunc(o.Modes, func(a, b Mode) int { return int(a.Machine - b.Machine) })
		s.Operations = append(s.Operations, o)
	}
	end := int32(len(s.Operations))
	s.Operations[end-1].Next = -1
	for i := end - 2; i >= first; i-- {
		next := &s.Operations[i+1]
		s.Operations[i].Tail = next.Shortest + next.Tail
		s.Operations[i].Work += next.Work
	}
	s.Jobs = append(s.Jobs, Job{First: first, End: end, Release: job.Release, Due: job.DueTime(), Weight: job.Weight})
}

// Setup returns the time that a machine needs between two families.
func (s *Shop) Setup(machine, from, to int32) float64 {
	return s.Machines[machine].Setups[int(from)*s.Families+int(to)]
}

// On returns the operation's mode on a machine, or nil if it cannot run there.
func (o *Operation) On(machine int32) *Mode {
	for i := range o.Modes {
		if o.Modes[i].Machine == machine {
			return &o.Modes[i]
		}
	}
	return nil
}
