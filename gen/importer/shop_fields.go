package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

func (b *shopBuilder) addJobFields() error {
	names, err := indexNames("job", b.places[gen.JobTable])
	if err != nil {
		return err
	}
	listed := map[int]shopRecord{}
	for _, row := range b.jobs {
		j, found := names.find(row.name("job"))
		if !found {
			return row.errorf("unknown job %.80q, which has no operation; the jobs are %s",
				row.name("job"), gen.QuotedNames(names.names, ", "))
		}
		if first, twice := listed[j]; twice {
			return row.errorf("job %.80q is listed twice; see also line %d", row.name("job"), first.Line)
		}
		listed[j] = row
		b.jobRows[j] = append(b.jobRows[j], row)
	}
	for j, rows := range b.jobRows {
		if err := b.readJobFields(&b.Jobs[j], rows); err != nil {
			return err
		}
	}
	return nil
}

func (b *shopBuilder) readJobFields(job *gen.ShopJob, rows []shopRecord) error {
	release, releaseErr := agreed(job, rows, "release", b.clock.moment)
	due, dueErr := agreed(job, rows, "due", b.clock.moment)
	weight, weightErr := agreed(job, rows, "weight", func(r shopRecord, field string) (float64, error) {
		return r.amount(field, noUnits)
	})
	family, familyErr := agreed(job, rows, "family", func(r shopRecord, field string) (string, error) {
		return r.name(field), r.need(field)
	})
	job.Due = due
	if release != nil {
		job.Release = max(*release, 0) // a job that came before the start is simply there
	}
	if weight != nil {
		job.Weight = *weight
	}
	if family != nil {
		job.Family = *family
	}
	return cmp.Or(releaseErr, dueErr, weightErr, familyErr)
}

// agreed returns the value that a job's rows give a field, or nil if none gives it.
func agreed[T float64 | string](job *gen.ShopJob, rows []shopRecord, field string,
	read func(shopRecord, string) (T, error)) (*T, error) {
	var value *T
	var first shopRecord
	for _, row := range rows {
		if !row.has(field) {
			continue
		}
		own, err := read(row, field)
		switch {
		case err != nil:
			return nil, err
		case value == nil:
			value = &own
			first = row
		case own != *value:
			return nil, row.errorf("job %.80q has the %s %.40q here, but %.40q at %s; a job has one",
				job.Name, field, row.Value(field).Text, first.Value(field).Text, first.place())
		}
	}
	return value, nil
}

func (b *shopBuilder) addMachineFields() error {
	names, err := indexNames("machine", b.places[gen.MachineTable])
	if err != nil {
		return err
	}
	used := len(b.Machines)
	listed := map[int]shopRecord{}
	for _, row := range b.machines {
		m, found := names.find(row.name("machine"))
		if !found {
			m = len(b.Machines)
			names.add(row.name("machine"))
			b.Machines = append(b.Machines, gen.Machine{Name: row.name("machine")})
			b.places[gen.MachineTable] = append(b.places[gen.MachineTable], row)
		}
		if first, twice := listed[m]; twice {
			return row.errorf("machine %.80q is listed twice; see also line %d", row.name("machine"), first.Line)
		}
		listed[m] = row
		if err := b.readMachineFields(&b.Machines[m], row); err != nil {
			return err
		}
	}
	if err := b.checkMachineNames(names.names, used, listed); err != nil {
		return err
	}
	hasPower := func(r shopRecord) bool { return r.has("power") }
	if first := slices.IndexFunc(b.machines, func(r shopRecord) bool { return !hasPower(r) }); first >= 0 &&
		slices.ContainsFunc(b.machines, hasPower) {
		b.draft.warnf("%s: the machine has no power, though others do, so it uses no energy", b.machines[first].place())
	}
	return b.settlePowerUnit()
}

func (b *shopBuilder) readMachineFields(machine *gen.Machine, row shopRecord) error {
	var powerErr, idleErr error
	machine.Family = row.name("family")
	machine.Power, powerErr = readPower(row, "power")
	machine.IdlePower, idleErr = readPower(row, "idle_power")
	if err := cmp.Or(powerErr, idleErr); err != nil || !row.has("available") {
		return err
	}
	available, err := b.clock.moment(row, "available")
	machine.Available = max(available, 0)
	return err
}

// checkMachineNames looks for a misspelt name on either side. The operations use the first machines, and the rest
// are only listed.
func (b *shopBuilder) checkMachineNames(names []string, used int, listed map[int]shopRecord) error {
	rows := b.places[gen.MachineTable]
	unlisted := -1
	for m := range used {
		if _, found := listed[m]; !found && unlisted < 0 {
			unlisted = m
		}
	}
	if len(names) > used && !b.moment {
		// A file of machines serves many weeks' orders, and numbered machines are there whether they are used or not.
		if unlisted >= 0 || rows[used].file == "" && !countsUp(names) {
			return rows[used].errorf("unknown machine %.80q, which no operation names; the machines are %s",
				names[used], gen.QuotedNames(names[:used], ", "))
		}
		b.draft.notef("no operation can run on %s, which will stand idle", gen.QuotedNames(names[used:], ", "))
	}
	if unlisted >= 0 && slices.ContainsFunc(b.Machines, func(m gen.Machine) bool { return m.Power > 0 }) {
		return rows[unlisted].errorf("unknown machine %.80q: the table of machines gives the others' power, and has no "+
			"row for it", names[unlisted])
	}
	return nil
}

// addSetups spells each family in one way, and each machine as the operations do.
func (b *shopBuilder) addSetups() error {
	families, machines := new(nameIndex), new(nameIndex)
	inSetups := map[string]bool{}
	for _, row := range b.setups {
		inSetups[row.name("from")] = true
		inSetups[row.name("to")] = true
	}
	for j := range b.Jobs {
		if name := b.Jobs[j].FamilyName(); inSetups[name] {
			families.add(name)
		}
	}
	for j := range b.Jobs {
		job := &b.Jobs[j]
		if job.Family != "" {
			job.Family = families.spelling(job.Family)
		}
		families.add(job.FamilyName())
	}
	for m := range b.Machines {
		machine := &b.Machines[m]
		machines.add(machine.Name)
		if machine.Family != "" {
			machine.Family = families.spelling(machine.Family)
			families.add(machine.Family)
		}
	}
	for _, row := range b.setups {
		duration, err := b.clock.length(row, "duration")
		if err != nil {
			return err
		}
		b.Setups = append(b.Setups, gen.Setup{
			From: families.spelling(row.name("from")), To: families.spelling(row.name("to")),
			Machine: machines.spelling(row.name("machine")), Duration: duration,
		})
	}
	b.places[gen.SetupTable] = b.setups
	return nil
}

func (b *shopBuilder) check() error {
	err := b.Check()
	if err == nil {
		var warnings []string
		warnings, err = b.CheckFamilies(b.moment)
		b.draft.warnings = append(b.draft.warnings, warnings...)
	}
	var fault gen.ShopError
	if !errors.As(err, &fault) {
		return err
	}
	row := b.places[fault.Table][fault.Index]
	switch fault.Table {
	case gen.JobTable:
		row = rowWithFamily(b.jobRows[fault.Index], row)
	case gen.MachineTable:
		isOther := func(r shopRecord) bool { return foldName(r.name("machine")) != foldName(row.name("machine")) }
		row = rowWithFamily(slices.DeleteFunc(slices.Clone(b.machines), isOther), row)
	case gen.SetupTable:
	}
	return fmt.Errorf("%s: %w", row.place(), err)
}

// rowWithFamily finds where a family was given. The other fields are checked as they are read.
func rowWithFamily(rows []shopRecord, otherwise shopRecord) shopRecord {
	if at := slices.IndexFunc(rows, func(r shopRecord) bool { return r.has("family") }); at >= 0 {
		return rows[at]
	}
	return otherwise
}
