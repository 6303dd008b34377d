package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

// shopJob is a job under one reading of its line.
type shopJob struct {
	line       int
	operations []shopOperation
}

// readAnyShop returns nil if the text is no job shop, given why it is no task list.
func readAnyShop(text []byte, path string, options ShopOptions, notTaskList error) (d *draft, err error) {
	var readers []func(*draft) error
	if cells := withTabs(text); isShopTable(cells) { // its header could also be a title above a job shop's numbers
		readers = append(readers, func(d *draft) error { return d.readShopTables(cells, options.withSiblings(path)) })
	}
	for _, s := range findShops(text) {
		if s.isShop(notTaskList) {
			readers = append(readers, func(d *draft) error { return s.explain(d.readShopText(s, path, options)) })
		}
	}
	for _, read := range readers {
		d = newDraft()
		failure := read(d)
		if failure == nil {
			return d, nil
		}
		err = cmp.Or(err, failure)
		if d.isShop {
			break
		}
	}
	return d, err
}

func (d *draft) readShopText(s *shopText, path string, options ShopOptions) error {
	if s.jobs == 0 || s.machines == 0 {
		return fmt.Errorf("line %d: a job shop needs at least one job and one machine", s.line)
	}
	if err := gen.CheckLimits(s.jobs, 0, s.machines); err != nil {
		return fmt.Errorf("line %d: %w", s.line, err)
	}
	jobs, err := d.jobsInAnyLayout(s)
	if err != nil {
		return err
	}
	d.warnOfMarks(&s.marks)
	first, err := d.firstMachine(jobs, s.machines, path)
	if err != nil {
		return err
	}
	d.isShop = true
	if options != (ShopOptions{}) {
		return errors.New("--jobs, --machines, --setups, --start and --time-unit apply to a table of operations, " +
			"with the columns job, operation, machine and duration")
	}
	d.Devices = make([]gen.Device, s.machines)
	for m := range d.Devices {
		d.Devices[m] = gen.ShopDevice(strconv.Itoa(m))
	}
	for j, job := range jobs {
		for o, pairs := range job.operations {
			if err := d.addOperation(fmt.Sprintf("%d.%d", j, o), pairs, first, job.line); err != nil {
				return err
			}
			if task := int32(len(d.Tasks) - 1); o > 0 {
				d.Dependencies = append(d.Dependencies, gen.Dependency{Parent: task - 1, Child: task})
			}
		}
	}
	return nil
}

func (d *draft) jobsInAnyLayout(s *shopText) ([]shopJob, error) {
	rows, err := s.rows()
	if err != nil {
		t, unreadable := s.taillard()
		if t == nil {
			return nil, cmp.Or(unreadable, err)
		}
		return d.taillardJobs(s, t)
	}
	jobs, err := d.shopJobs(s, rows)
	isOther := func(row shopRow) bool { return len(row.numbers) != s.machines }
	if err != nil && len(rows) > 1 && !slices.ContainsFunc(rows, isOther) {
		err = fmt.Errorf("%w; if the rows hold durations alone, as an open shop's or a flow shop's do, "+
			"put its machine before each", err)
	}
	return jobs, err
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
	isPartial := func(job shopJob) bool { return !job.visitsEachOnce(s.machines) }
	classic := notPlain == nil && !slices.ContainsFunc(plain, isPartial)
	switch {
	case notPlain == nil && notFlexible == nil:
		jobs, chosen := flexible, "flexible"
		if !s.hasMean() && classic {
			jobs, chosen = plain, "plain"
		}
		if !s.hasMean() {
			d.warnf("the lines fit both a plain and a flexible job shop, and were read as %s; a third number in the header marks a flexible one", chosen)
		}
		return jobs, nil
	case notFlexible == nil:
		return flexible, nil
	case s.hasMean() && !classic:
		return nil, notFlexible
	case s.hasMean():
		d.warnf("line %d: the third number suggests a flexible job shop, but the lines fit only a plain one", s.line)
		return plain, nil
	case notPlain == nil || 2*full >= len(rows):
		return plain, notPlain
	}
	return nil, notFlexible
}

func readShopRows(rows []shopRow, machines int, read func(shopRow, int) ([]shopOperation, error)) ([]shopJob, error) {
	jobs := make([]shopJob, len(rows))
	tasks := 0
	for j, row := range rows {
		operations, err := read(row, machines)
		tasks += len(operations)
		err = cmp.Or(err, gen.CheckLimits(max(tasks, 1), 0, machines))
		if err != nil {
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
	row := slices.Repeat([]float64{gen.Forbidden}, len(d.Devices))
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] == gen.Forbidden && len(pairs) > 2 {
			continue
		}
		m := int(pairs[i]) - first
		seconds := d.atLeastZero(pairs[i+1])
		if row[m] != gen.Forbidden && row[m] != seconds {
			return fmt.Errorf("line %d: operation %.80q has two durations on machine %s", line, id, d.Devices[m].Name)
		}
		row[m] = seconds
	}
	d.noteInstant(id, row)
	d.Durations = append(d.Durations, row...)
	return d.addTask(id, shortestDuration(row), line)
}
