package gen

import (
	"math"
	"time"
)

// Shop is a flexible job shop. Only its jobs' operations and its machines' names are needed. All its times are in one
// unit, which is the second if the file gave dates or units.
type Shop struct {
	Jobs     []ShopJob
	Machines []Machine
	Setups   []Setup
	// Origin is the date of time 0, or the zero time if the shop has no dates.
	Origin time.Time
	// TimeUnit is "s" and EnergyUnit "kWh" if the file said enough to tell. Otherwise they are empty.
	TimeUnit, EnergyUnit string
}

// ShopJob is a chain of operations.
type ShopJob struct {
	Name string
	// Release is the time before which it cannot start.
	Release float64
	// Due is the time after which it is late, or nil if it never is.
	Due *float64
	// Weight multiplies its tardiness. Readers and generators give 1 unless told otherwise.
	Weight float64
	// Family decides the set-ups before and after its operations. If it is empty, the job's name stands for it.
	Family     string
	Operations []Operation
}

// Operation runs unbroken, in one of its modes. Results call it by its job's name, a dot and its own name.
type Operation struct {
	Name  string
	Modes []Mode
	// ID, unless it is empty, is what results call it instead.
	ID string
}

// Mode is one machine that can run an operation.
type Mode struct {
	Machine  int // an index into the shop's machines
	Duration float64
	Cost     float64
}

// Machine runs one operation at a time.
type Machine struct {
	Name string
	// Power is its energy for a unit of time while it works or is set up, and IdlePower that for the rest of the makespan.
	Power     float64
	IdlePower float64
	// Available is the time before which it does nothing, not even a set-up.
	Available float64
	// Family is what it is set up for at first. If it is empty, its first operation needs no set-up.
	Family string
}

// Setup is the time that a machine needs between an operation of one family and the next, of another or the same.
type Setup struct {
	From, To string
	// Machine is the name of the only machine for which this holds, in place of a row that names none.
	Machine  string
	Duration float64
}

// DueTime returns the job's due time, which is infinite if it has none.
func (j *ShopJob) DueTime() float64 {
	if j.Due == nil {
		return math.Inf(1)
	}
	return *j.Due
}

// FamilyName returns the job's family, or else its name.
func (j *ShopJob) FamilyName() string {
	if j.Family == "" {
		return j.Name
	}
	return j.Family
}

// OperationID returns what results call one of the job's operations.
func (j *ShopJob) OperationID(index int) string {
	operation := &j.Operations[index]
	if operation.ID != "" {
		return operation.ID
	}
	return j.Name + "." + operation.Name
}

// Operations returns the number of operations in all jobs.
func (s *Shop) Operations() int {
	count := 0
	for j := range s.Jobs {
		count += len(s.Jobs[j].Operations)
	}
	return count
}
