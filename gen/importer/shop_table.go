package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

// scheduleOptKeys are the top-level keys of the JSON files of ScheduleOpt's benchmarks.
var scheduleOptKeys = []string{
	"instance", "family", "familylong", "year", "format", "jobs", "machines", "operations", "precedences",
}

var (
	jobKeys     = []string{"job", "job_id"}
	machineKeys = []string{"machine", "machine_id", "resource"}

	shopSchema = document.Schema{List: "data", Beside: scheduleOptKeys, Keys: [][]string{
		jobKeys, {"operation", "operation_id", "op", "step", "task", "task_id", "position", "sequence"}, machineKeys,
		{"duration", "duration_s", "processing_time", "time", "seconds"}, {"option"},
	}}
	precedenceSchema = document.Schema{List: "precedences", Beside: scheduleOptKeys, Keys: [][]string{
		{"before"}, {"after"}, {"job"},
	}}

	machineField   = regexp.MustCompile(`(?im)"machine(_?id)?"|(^|[-{,])\s*'?machine(_?id)?'?\s*:`)
	durationField  = regexp.MustCompile(`(?i)"(duration|processing_time)"|\b(duration|processing_time)'?\s*:`)
	operationsList = regexp.MustCompile(`(?m)("operations"|^operations)\s*:`)
	precedenceList = regexp.MustCompile(`(?m)("precedences"|^precedences)\s*:`)
)

var (
	spacedHeader = regexp.MustCompile(`(?im)^ *job(_?id)?( +\w+)* +machine(_?id)?( +\w+)* *$`)
	spacedGap    = regexp.MustCompile(`(\S) +`)
)

// withTabs puts tabs between the cells of a table that has spaces there, and returns other text as it is.
func withTabs(text []byte) []byte {
	if !spacedHeader.Match(text[:min(len(text), 8<<10)]) || isShopTable(text) {
		return text
	}
	return spacedGap.ReplaceAll(text, []byte("$1\t"))
}

// isShopTable reports whether the text lists operations, each with its machine, as CSV, YAML or JSON.
func isShopTable(text []byte) bool {
	has := func(header, spellings []string) bool {
		return slices.ContainsFunc(header, func(cell string) bool {
			return slices.ContainsFunc(spellings, func(name string) bool { return table.Key(name) == table.Key(cell) })
		})
	}
	if document.Resembles(text) && machineField.Match(text) && durationField.Match(text) {
		return true
	}
	isHeader := func(header []string) bool { return has(header, jobKeys) && has(header, machineKeys) }
	return table.Find(text, isHeader) != nil
}

// shopEntry is a row of the table: one machine that can run an operation.
type shopEntry struct {
	job, operation, machine string
	seconds                 float64
	line                    int
}

// readShopTable keeps the file's own names for jobs, operations and machines.
func (d *draft) readShopTable(text []byte) error {
	schema, linked := shopSchema, precedenceList.Match(text)
	if operationsList.Match(text) {
		schema.List = "operations"
	}
	var entries []shopEntry
	steps := map[string]int{}
	warnings, err := schema.Each(text, func(record document.Record) error {
		entry, err := readShopEntry(record, linked)
		if _, numbered := record.Fields["operation"]; !numbered {
			entry.operation = strconv.Itoa(steps[entry.job])
			steps[entry.job]++
		}
		entries = append(entries, entry)
		return err
	})
	if err != nil {
		return err
	}
	d.warnings = append(d.warnings, warnings...)
	if err := d.addShopEntries(entries, linked); err != nil || !linked {
		return err
	}
	return d.readPrecedences(text)
}

// readShopEntry reads a row. If the file is linked by precedences, a row need name no job.
func readShopEntry(record document.Record, linked bool) (e shopEntry, err error) {
	e.line = record.Line
	for i, into := range []*string{&e.job, &e.operation, &e.machine} {
		name := shopSchema.Keys[i][0]
		_, present := record.Fields[name]
		optional := name == "job" && linked || name == "operation" && !linked && !present
		if record.Value(name).Kind != document.Scalar && !optional {
			return e, fmt.Errorf("line %d: the row names no %s", e.line, name)
		}
		*into = quantity.Label(record.Value(name).Text)
	}
	if e.seconds = gen.Forbidden; !saysNever(record.Value("duration").Text) {
		e.seconds, err = timeUnits.read(record.Value("duration"), "duration")
	}
	return e, err
}

func (d *draft) addShopEntries(entries []shopEntry, linked bool) error {
	machines := ranks(entries, func(e shopEntry) string { return e.machine })
	if err := gen.CheckLimits(min(len(entries), 1), 0, len(machines)); err != nil {
		return err
	}
	d.Devices = make([]gen.Device, len(machines))
	for name, m := range machines {
		d.Devices[m] = gen.ShopDevice(name)
	}
	jobs := ranks(entries, func(e shopEntry) string { return e.job })
	for _, job := range groupByRank(entries, len(jobs), func(e shopEntry) int { return jobs[e.job] }) {
		order := ranks(job, func(e shopEntry) string { return e.operation })
		for o, options := range groupByRank(job, len(order), func(e shopEntry) int { return order[e.operation] }) {
			var pairs shopOperation
			for _, e := range options {
				pairs = append(pairs, float64(machines[e.machine]), e.seconds)
			}
			id := options[0].operation
			if !linked {
				id = options[0].job + "." + id
			}
			if len(options) == 1 && options[0].seconds == gen.Forbidden {
				return fmt.Errorf("line %d: no device can run %.80q", options[0].line, id)
			}
			if err := d.addOperation(id, pairs, 0, options[len(options)-1].line); err != nil {
				return err
			}
			if task := int32(len(d.Tasks) - 1); o > 0 && !linked {
				d.Dependencies = append(d.Dependencies, gen.Dependency{Parent: task - 1, Child: task})
			}
		}
	}
	return nil
}

// ranks numbers the distinct names in a column. Names such as 10 and 20, or M1 and M2, go by their numbers, and
// others by their first rows.
func ranks(entries []shopEntry, column func(shopEntry) string) map[string]int {
	var names []string
	rank, numbers, prefixes := map[string]int{}, map[string]float64{}, map[string]bool{}
	numbered := true
	for _, e := range entries {
		name := column(e)
		if _, seen := rank[name]; seen {
			continue
		}
		digits := strings.TrimLeftFunc(name, func(r rune) bool { return r < '0' || r > '9' })
		number, err := quantity.Float(digits)
		rank[name], numbers[name], names = 0, number, append(names, name)
		prefixes[strings.TrimSuffix(name, digits)], numbered = true, numbered && err == nil
	}
	if numbered && len(prefixes) == 1 {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
	}
	for i, name := range names {
		rank[name] = i
	}
	return rank
}

func groupByRank(entries []shopEntry, count int, rank func(shopEntry) int) [][]shopEntry {
	groups := make([][]shopEntry, count)
	for _, e := range entries {
		groups[rank(e)] = append(groups[rank(e)], e)
	}
	return groups
}

func (d *draft) readPrecedences(text []byte) error {
	seen := map[[2]int32]bool{}
	_, err := precedenceSchema.Each(text, func(record document.Record) error {
		var ends [2]int32
		for i, name := range []string{"before", "after"} {
			var found bool
			if ends[i], found = d.mentioned(record.Value(name).Text); !found {
				return fmt.Errorf("line %d: %s names the unknown operation %.80q",
					record.Line, name, record.Value(name).Text)
			}
		}
		if seen[ends] {
			return nil
		}
		seen[ends] = true
		return d.addDependency(ends[0], ends[1], 0)
	})
	return err
}
