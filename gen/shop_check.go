package gen

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Limits on a shop. Its machines have the limit of a workflow's devices.
const (
	// MaxOperations is for a stream. A shop that is planned as a whole may have [MaxTasks].
	MaxOperations = 1_000_000
	// MaxFamilies bounds the families that set-ups name.
	MaxFamilies = 2000
	// MaxSetupCells bounds the tables of set-ups. Each has a cell for every pair of those families. There is one for the
	// shop, and one for each machine that has rows of its own.
	MaxSetupCells = 20_000_000
)

// ShopTable is one of the lists in a [Shop].
type ShopTable int

// The tables of a shop.
const (
	JobTable ShopTable = iota
	MachineTable
	SetupTable
)

// ShopError lets a reader add the place in its file of the job, machine or set-up at fault.
type ShopError struct {
	error
	Table ShopTable
	Index int
}

// Check reports the first fault that would keep the shop from being scheduled. A due time may be negative, for a job
// that is already late; no other number may.
func (s *Shop) Check() error {
	if err := CheckShopLimits(s.Operations(), len(s.Machines)); err != nil {
		return err
	}
	machines, err := s.checkMachines()
	if err != nil {
		return err
	}
	if err := s.checkJobs(); err != nil {
		return err
	}
	return s.checkSetups(machines)
}

// CheckShopLimits reports whether a shop of this size is allowed.
func CheckShopLimits(operations, machines int) error {
	switch {
	case operations == 0:
		return errors.New("the shop has no operations")
	case machines == 0:
		return errors.New("the shop has no machines")
	case operations > MaxOperations:
		return fmt.Errorf("the shop passes the limit of %d operations", MaxOperations)
	case machines > MaxDevices:
		return fmt.Errorf("the shop passes the limit of %d machines", MaxDevices)
	case operations*machines > MaxPairs:
		return fmt.Errorf("%d operations times %d machines pass the limit of %d", operations, machines, MaxPairs)
	}
	return nil
}

// nameSet holds the names that are taken.
type nameSet map[string]bool

func (taken nameSet) add(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("it has no name")
	case taken[name]:
		return errors.New("another has the same name")
	}
	taken[name] = true
	return nil
}

func (s *Shop) checkMachines() (nameSet, error) {
	names := nameSet{}
	for index, m := range s.Machines {
		err := cmp.Or(names.add(m.Name), CheckQuantity("power", m.Power, 0),
			CheckQuantity("idle_power", m.IdlePower, 0), CheckQuantity("available", m.Available, 0))
		if err != nil {
			return nil, ShopError{fmt.Errorf("machine %.80q: %w", m.Name, err), MachineTable, index}
		}
	}
	return names, nil
}

func (s *Shop) checkJobs() error {
	names, ids := nameSet{}, nameSet{}
	lastUser := make([]*Operation, len(s.Machines))
	for index := range s.Jobs {
		job := &s.Jobs[index]
		if err := cmp.Or(names.add(job.Name), job.check()); err != nil {
			return ShopError{fmt.Errorf("job %.80q: %w", job.Name, err), JobTable, index}
		}
		for o := range job.Operations {
			id := job.OperationID(o)
			if err := cmp.Or(ids.add(id), s.checkModes(&job.Operations[o], lastUser)); err != nil {
				return ShopError{fmt.Errorf("operation %.80q: %w", id, err), JobTable, index}
			}
		}
	}
	return nil
}

func (j *ShopJob) check() error {
	if len(j.Operations) == 0 {
		return errors.New("it has no operations")
	}
	if j.Due != nil {
		if err := CheckQuantity("due", *j.Due, -MaxQuantity); err != nil {
			return err
		}
	}
	return cmp.Or(CheckQuantity("release", j.Release, 0), CheckQuantity("weight", j.Weight, 0))
}

// checkModes notes in lastUser, by machine, the last operation that had a mode there.
func (s *Shop) checkModes(operation *Operation, lastUser []*Operation) error {
	if len(operation.Modes) == 0 {
		return errors.New("no machine can run it")
	}
	for _, mode := range operation.Modes {
		if mode.Machine < 0 || mode.Machine >= len(s.Machines) {
			return fmt.Errorf("it names machine %d, but the machines are 0 to %d", mode.Machine, len(s.Machines)-1)
		}
		err := cmp.Or(CheckQuantity("duration", mode.Duration, 0), CheckQuantity("cost", mode.Cost, 0))
		if lastUser[mode.Machine] == operation {
			err = errors.New("it is listed twice")
		}
		if err != nil {
			return fmt.Errorf("on machine %.80q: %w", s.Machines[mode.Machine].Name, err)
		}
		lastUser[mode.Machine] = operation
	}
	return nil
}

func (s *Shop) checkSetups(machines nameSet) error {
	seen := make(map[Setup]bool, len(s.Setups))
	for index, row := range s.Setups {
		pair := Setup{From: row.From, To: row.To, Machine: row.Machine}
		err := CheckQuantity("duration", row.Duration, 0)
		switch {
		case row.From == "" || row.To == "":
			err = errors.New("it needs a family in both from and to")
		case row.Machine != "" && !machines[row.Machine]:
			err = fmt.Errorf("it names the unknown machine %.80q", row.Machine)
		case seen[pair]:
			err = errors.New("it is listed twice")
		}
		if err != nil {
			return ShopError{fmt.Errorf("the set-up from %.80q to %.80q: %w", row.From, row.To, err), SetupTable, index}
		}
		seen[pair] = true
	}
	families := len(s.familyNumbers())
	if families > MaxFamilies {
		return fmt.Errorf("the set-ups name %d families, which passes the limit of %d", families, MaxFamilies)
	}
	if s.SetupCells() > MaxSetupCells {
		return fmt.Errorf("%d families, in the shop's table of set-ups and %d machines' own, pass the limit of %d cells; "+
			"use fewer families, or fewer rows that name a machine", families, s.setupTables()-1, MaxSetupCells)
	}
	return nil
}

// SetupCells returns what [MaxSetupCells] bounds.
func (s *Shop) SetupCells() int {
	families := len(s.familyNumbers())
	return s.setupTables() * families * families
}

func (s *Shop) setupTables() int {
	tables := nameSet{"": true}
	for _, row := range s.Setups {
		tables[row.Machine] = true
	}
	return len(tables)
}
