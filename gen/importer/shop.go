package importer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gen/internal/dag"
)

// shopJob is a job under one reading of its line.
type shopJob struct {
	line       int
	operations []shopOperation
}

func (d *draft) readShop(s *shopText, path string) error {
	if s.jobs == 0 || s.machines == 0 {
		return fmt.Errorf("line %d: a job shop needs at least one job and one machine", s.line)
	}
	if err := dag.CheckLimits(s.jobs, 0, s.machines); err != nil {
		return fmt.Errorf("line %d: %w", s.line, err)
	}
	rows, err := s.rows()
	if err != nil {
		return err
	}
	jobs, err := d.shopJobs(s, rows)
	if err != nil {
		return err
	}
	first, err := d.firstMachine(jobs, s.machines, path)
	if err != nil {
		return err
	}
	d.Devices = make([]dag.Device, s.machines)
	for m := range d.Devices {
		d.Devices[m] = dag.Machine(strconv.Itoa(m))
	}
	for j, job := range jobs {
		for o, pairs := range job.operations {
			if err := d.addOperation(fmt.Sprintf("%d.%d", j, o), pairs, first, job.line); err != nil {
				return err
			}
			if task := int32(len(d.Tasks) - 1); o > 0 {
				d.Dependencies = append(d.Dependencies, dag.Dependency{Parent: task - 1, Child: task})
			}
		}
	}
	return nil
}

// shopJobs chooses between the plain and the flexible reading, since no mark in the file tells them apart.
func (d *draft) shopJobs(s *shopText, rows []shopRow) ([]shopJob, error) {
	plain, notPlain := readShopRows(rows, s.machines, shopRow.plain)
	flexible, notFlexible := readShopRows(rows, s.machines, shopRow.flexible)
	full := 0 // rows with as many pairs as there are machines, as in nearly every plain file
	for _, row := range rows {
		if len(row.numbers) == 2*s.machines {
			full++
		}
	}
	switch {
	case notPlain == nil && notFlexible == nil:
		jobs, chosen := flexible, "flexible"
		if !s.hasMean && !slices.ContainsFunc(plain, func(job shopJob) bool { return !job.visitsEachOnce(s.machines) }) {
			jobs, chosen = plain, "plain"
		}
		if !s.hasMean {
			d.warnf("the lines fit both a plain and a flexible job shop, and were read as %s; a third number in the header marks a flexible one", chosen)
		}
		return jobs, nil
	case notFlexible == nil:
		return flexible, nil
	case s.hasMean:
		return nil, notFlexible
	case notPlain == nil || 2*full >= len(rows):
		return plain, notPlain
	}
	return nil, notFlexible
}

func readShopRows(rows []shopRow, machines int, read func(shopRow, int) ([]shopOperation, error)) ([]shopJob, error) {
	jobs, tasks := make([]shopJob, len(rows)), 0
	for j, row := range rows {
		operations, err := read(row, machines)
		tasks += len(operations)
		if err = cmp.Or(err, dag.CheckLimits(max(tasks, 1), 0, machines)); err != nil {
			return nil, fmt.Errorf("line %d: job %d: %w", row.line, j, err)
		}
		jobs[j] = shopJob{row.line, operations}
	}
	return jobs, nil
}

func (j shopJob) visitsEachOnce(machines int) bool {
	visited := map[float64]bool{}
	for _, pairs := range j.operations {
		visited[pairs[0]] = true
	}
	return len(j.operations) == machines && len(visited) == machines
}

// firstMachine returns the number that the file gives its first machine.
func (d *draft) firstMachine(jobs []shopJob, machines int, path string) (int, error) {
	lineOf := make([]int, machines+1) // where each number is first used
	for _, job := range jobs {
		for _, pairs := range job.operations {
			for i := 0; i < len(pairs); i += 2 {
				lineOf[int(pairs[i])] = cmp.Or(lineOf[int(pairs[i])], job.line)
			}
		}
	}
	switch {
	case lineOf[0] > 0 && lineOf[machines] > 0:
		return 0, fmt.Errorf("line %d names machine 0 and line %d names machine %d, but there are %d machines; number them all from 0 or all from 1",
			lineOf[0], lineOf[machines], machines, machines)
	case lineOf[0] > 0:
		return 0, nil
	case lineOf[machines] > 0:
		return 1, nil
	}
	first := 0
	if strings.EqualFold(filepath.Ext(path), ".fjs") {
		first = 1
	}
	d.warnf("neither machine 0 nor machine %d is used, so the machines could be numbered from 0 or from 1; "+
		"they were read as from %d (from 1 is for a name that ends in .fjs)", machines, first)
	return first, nil
}

func (d *draft) addOperation(id string, pairs shopOperation, first, line int) error {
	row := slices.Repeat([]float64{dag.Forbidden}, len(d.Devices))
	for i := 0; i < len(pairs); i += 2 {
		m, seconds := int(pairs[i])-first, d.atLeastZero(pairs[i+1])
		if row[m] != dag.Forbidden && row[m] != seconds {
			return fmt.Errorf("line %d: operation %q has two durations on machine %v", line, id, pairs[i])
		}
		row[m] = seconds
	}
	d.Durations = append(d.Durations, row...)
	return d.addTask(id, shortestDuration(row), line)
}
