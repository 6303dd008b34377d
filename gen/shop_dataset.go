package gen

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
)

// modesKey is the array that only a shop dataset has.
const modesKey = "modes"

var shopParts = []part[Shop]{
	{"machines", 4, machineRows, addMachineRow},
	{"jobs", 4, jobRows, addJobRow},
	{modesKey, 5, modeRows, addModeRow},
	{"setups", 4, setupRows, addSetupRow},
}

// ReadShops reads a dataset that [WriteShops] wrote, or a dataset of workflows that [ShopOf] takes. Jobs, operations,
// machines and families are named by their numbers.
func ReadShops(path string) ([]*Shop, error) {
	return readDataset(path, "", func(archive *npz.Archive) ([]*Shop, error) {
		kind := kindOf(archive)
		switch kind {
		case shopKind:
			return decodeParts(archive, shopParts, (*Shop).Check)
		case workflowKind:
			return decodeWorkflowsAsShops(archive)
		default:
			return nil, otherKind(kind, shopKind)
		}
	})
}

func decodeWorkflowsAsShops(archive *npz.Archive) ([]*Shop, error) {
	workflows, err := decodeWorkflows(archive)
	if err != nil {
		return nil, err
	}
	shops := make([]*Shop, len(workflows))
	for i, w := range workflows {
		shops[i], err = ShopOf(w)
		if err != nil {
			return nil, fmt.Errorf("%w: instance %d: %w", otherKind(workflowKind, shopKind), i, err)
		}
	}
	return shops, nil
}

// WriteShops writes count instances as a dataset, without their names, dates and units. It asks for each one several
// times.
func WriteShops(w io.Writer, count int, instance func(index int) (*Shop, error)) error {
	sizes, err := countRows(shopParts, count, instance)
	if err != nil {
		return err
	}
	return writeParts(newDataset(w), shopParts, sizes, instance)
}

// familyNumbers counts the families that set-ups name from 1, so that any other is 0.
func (s *Shop) familyNumbers() map[string]float64 {
	numbers := map[string]float64{}
	for _, row := range s.Setups {
		for _, name := range [...]string{row.From, row.To} {
			if numbers[name] == 0 {
				numbers[name] = float64(len(numbers) + 1)
			}
		}
	}
	return numbers
}

func familyNamed(number float64) (string, error) {
	whole := wholeOrNegative(number)
	switch {
	case whole < 0:
		return "", fmt.Errorf("a row has the family %v; it must be a whole number", number)
	case whole == 0:
		return "", nil
	default:
		return "f" + strconv.Itoa(int(whole)), nil
	}
}

func machineRows(s *Shop) (values []float64) {
	families := s.familyNumbers()
	for _, m := range s.Machines {
		values = append(values, m.Power, m.IdlePower, m.Available, families[m.Family])
	}
	return values
}

func addMachineRow(s *Shop, row []float64) error {
	family, err := familyNamed(row[3])
	name := strconv.Itoa(len(s.Machines))
	s.Machines = append(s.Machines, Machine{Name: name, Power: row[0], IdlePower: row[1], Available: row[2], Family: family})
	return err
}

func jobRows(s *Shop) (values []float64) {
	families := s.familyNumbers()
	for j := range s.Jobs {
		job := &s.Jobs[j]
		values = append(values, job.Release, job.DueTime(), job.Weight, families[job.FamilyName()])
	}
	return values
}

func addJobRow(s *Shop, row []float64) error {
	family, err := familyNamed(row[3])
	job := ShopJob{Name: strconv.Itoa(len(s.Jobs)), Release: row[0], Weight: row[2], Family: family}
	if !math.IsInf(row[1], 1) {
		job.Due = new(row[1])
	}
	s.Jobs = append(s.Jobs, job)
	return err
}

func modeRows(s *Shop) (values []float64) {
	for j, job := range s.Jobs {
		for o, operation := range job.Operations {
			for _, mode := range operation.Modes {
				values = append(values, float64(j), float64(o), float64(mode.Machine), mode.Duration, mode.Cost)
			}
		}
	}
	return values
}

func addModeRow(s *Shop, row []float64) error {
	job, err := indexed(s.Jobs, row[0])
	if err != nil {
		return err
	}
	index := int(wholeOrNegative(row[1]))
	if index == len(job.Operations) {
		job.Operations = append(job.Operations, Operation{Name: strconv.Itoa(index)})
	}
	if index < 0 || index >= len(job.Operations) {
		return fmt.Errorf("job %s has the operation %v; its operations must come in order, from 0", job.Name, row[1])
	}
	mode := Mode{Machine: int(wholeOrNegative(row[2])), Duration: row[3], Cost: row[4]}
	job.Operations[index].Modes = append(job.Operations[index].Modes, mode)
	return nil
}

func setupRows(s *Shop) (values []float64) {
	families := s.familyNumbers()
	machines := map[string]float64{"": -1}
	for m, machine := range s.Machines {
		machines[machine.Name] = float64(m)
	}
	for _, row := range s.Setups {
		values = append(values, families[row.From], families[row.To], machines[row.Machine], row.Duration)
	}
	return values
}

func addSetupRow(s *Shop, row []float64) error {
	from, err := familyNamed(row[0])
	if err != nil {
		return err
	}
	to, err := familyNamed(row[1])
	setup := Setup{From: from, To: to, Duration: row[3]}
	if row[2] != -1 {
		setup.Machine = strconv.FormatFloat(row[2], 'f', -1, 64)
	}
	s.Setups = append(s.Setups, setup)
	return err
}
