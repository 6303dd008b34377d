package importer

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

// Taillard's layout has a row of durations for each job, and then a row of machines for each.
var (
	timesTitle    = regexp.MustCompile(`(?i)^\W*(processing )?times?\W*$`)
	machinesTitle = regexp.MustCompile(`(?i)^\W*machines?\W*$`)
)

// taillardText is the first instance of a file in that layout.
type taillardText struct {
	times, machines []shopRow
	titled          bool // the machines have their title
	openShop        bool // the times have the title that Taillard gives those of other shops
	next            int  // the line at which more numbers follow, or 0
}

// unsizedTaillard takes the size from the rows below the title of the times, for a file with no header. It returns
// nil unless as many rows follow the title of the machines.
func unsizedTaillard(body []byte, line int) *shopText {
	s := &shopText{line: line, body: body}
	routes, rows := 0, &s.jobs
	for content := range bytes.Lines(body) {
		if row, _ := s.numbers(line, content); machinesTitle.Match(content) {
			rows = &routes
		} else if row.numbers != nil {
			*rows++
			s.machines = len(row.numbers)
		}
	}
	if routes == 0 || routes != s.jobs {
		return nil
	}
	return &shopText{jobs: s.jobs, machines: s.machines, line: line, body: body}
}

// taillard returns nil if the text is in another layout.
func (s *shopText) taillard() (t *taillardText, err error) {
	if gen.CheckLimits(s.jobs*s.machines, 0, s.machines) != nil {
		return nil, nil //nolint:nilerr // a shop of this size can only have shorter jobs
	}
	t = new(taillardText)
	block, line := &t.times, s.line
	for content := range bytes.Lines(s.body) {
		line++
		row, notNumbers := s.numbers(line, content)
		complete := len(t.times)+len(t.machines) == 2*s.jobs
		switch {
		case complete && row.numbers == nil:
		case complete:
			t.next = line
			if !t.titled && (len(row.numbers) < 2 || row.numbers[0] != float64(s.jobs)) {
				return nil, nil
			}
			return t.ifPlausible(s), nil
		case timesTitle.Match(content):
			block = &t.times
			t.openShop = timesTitle.FindSubmatch(content)[1] != nil
		case machinesTitle.Match(content):
			block = &t.machines
			t.titled = true
		case notNumbers != nil && (t.titled || len(t.times) > 0):
			return nil, notNumbers
		case row.numbers != nil:
			if len(t.times) == s.jobs && !t.titled {
				block = &t.machines
			}
			*block = append(*block, row)
		}
	}
	return t.ifPlausible(s), nil
}

// ifPlausible takes a text without titles for this layout only if every job visits every machine once.
func (t *taillardText) ifPlausible(s *shopText) *taillardText {
	isNoRoute := func(row shopRow) bool {
		sorted := slices.Compact(slices.Sorted(slices.Values(row.numbers)))
		return len(sorted) != s.machines || sorted[0] > 1 || sorted[len(sorted)-1]-sorted[0] != float64(s.machines-1)
	}
	if t.titled || len(t.machines) == s.jobs && !slices.ContainsFunc(t.machines, isNoRoute) {
		return t
	}
	return nil
}

func (d *draft) taillardJobs(s *shopText, t *taillardText) ([]shopJob, error) {
	if len(t.times) != s.jobs || len(t.machines) != s.jobs {
		return nil, fmt.Errorf("line %d: it promises %d jobs, but %d rows of times and %d of machines follow",
			s.line, s.jobs, len(t.times), len(t.machines))
	}
	rows := make([]shopRow, s.jobs)
	for j := range rows {
		for _, row := range []shopRow{t.times[j], t.machines[j]} {
			if len(row.numbers) != s.machines {
				return nil, fmt.Errorf("line %d: job %d has %d numbers, for %d machines",
					row.line, j, len(row.numbers), s.machines)
			}
		}
		rows[j].line = t.machines[j].line
		for o, machine := range t.machines[j].numbers {
			rows[j].numbers = append(rows[j].numbers, machine, t.times[j].numbers[o])
		}
	}
	if t.next > 0 {
		d.warnf("line %d: another instance begins here, and only the first is read; give each a file of its own",
			t.next)
	}
	if t.openShop {
		d.warnf(`"processing times" is also the title in an open shop, but each job's operations were read as ordered`)
	}
	return readShopRows(rows, s.machines, shopRow.plain)
}
