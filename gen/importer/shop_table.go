package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

var (
	jobKeys     = []string{"job", "job_id", "job_name", "order_id", "work_order"}
	machineKeys = []string{"machine", "machine_id", "machine_name", "resource"}
	familyKeys  = []string{"family", "product_family", "setup_family"}

	// jobFieldKeys may stand in the table of jobs, or in a job's operations.
	jobFieldKeys = [][]string{
		withTimeUnits("release", "release_date", "release_time", "arrival"),
		withTimeUnits("due", "due_date", "due_time", "deadline"),
		{"weight"}, familyKeys,
	}
	durationKeys = append(withTimeUnits("duration", "processing_time", "processing", "time"), "seconds", "minutes", "hours")

	operationSchema = document.Schema{List: "data", Limits: shopLimits, Beside: scheduleOptKeys, Keys: append([][]string{
		jobKeys, {"operation", "operation_id", "op", "step", "task", "task_id", "position", "sequence"}, machineKeys,
		durationKeys, {"cost"}, {"option"},
	}, jobFieldKeys...)}
	jobSchema = document.Schema{List: "jobs", Limits: shopLimits, Keys: append([][]string{
		slices.Concat(jobKeys, []string{"name", "id"}),
	}, jobFieldKeys...)}
	machineSchema = document.Schema{List: "machines", Keys: [][]string{
		slices.Concat(machineKeys, []string{"name", "id"}),
		{"power", "power_kw", "power_w"}, {"idle_power", "idle_power_kw", "idle_power_w"},
		withTimeUnits("available", "available_from"), familyKeys,
	}}
	setupSchema = document.Schema{List: "setups", Keys: [][]string{
		{"from", "from_family"}, {"to", "to_family"}, machineKeys,
		slices.Concat(durationKeys, withTimeUnits("setup", "setup_time")),
	}}
	precedenceSchema = document.Schema{List: "precedences", Keys: [][]string{{"before"}, {"after"}, {"job"}}}

	costUnits = unitSystem{bare: 1, hint: "an amount", signs: priceUnits.signs}
)

// shopRecord is a row of one of a shop's tables.
type shopRecord struct {
	*document.Record
	file string // if it is not the shop's own
}

// place says where a row is, for a message.
func (r shopRecord) place() string {
	if r.file == "" {
		return fmt.Sprintf("line %d", r.Line)
	}
	return fmt.Sprintf("%s: line %d", r.file, r.Line)
}

func (r shopRecord) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.place(), fmt.Errorf(format, args...))
}

func (r shopRecord) has(field string) bool { return r.Value(field).Kind != document.Null }

// key returns a field's name as the file spells it, under [table.Key].
func (r shopRecord) key(name string) string {
	field, _ := r.Field(name)
	return table.Key(field.Key)
}

// name returns a field that names a job, an operation, a machine or a family, or "" if it is left out.
func (r shopRecord) name(field string) string {
	if r.Value(field).Kind != document.Scalar {
		return ""
	}
	return quantity.Label(r.Value(field).Text)
}

// need checks that the row names each of some things.
func (r shopRecord) need(fields ...string) error {
	for _, field := range fields {
		if r.name(field) == "" {
			return r.errorf("the row names no %s", field)
		}
	}
	return nil
}

// amount reads a number that cannot be negative.
func (r shopRecord) amount(field string, units unitSystem) (float64, error) {
	value, err := units.read(r.Value(field), field)
	switch {
	case err != nil && r.file != "":
		return 0, fmt.Errorf("%s: %w", r.file, err)
	case err != nil:
		return 0, err
	}
	if err := gen.CheckQuantity(field, value, 0); err != nil {
		return 0, r.errorf("%w", err)
	}
	return value, nil
}

// shopBuilder makes a shop of its tables.
type shopBuilder struct {
	*shopTables
	gen.Shop
	draft *draft // for warnings and notes
	clock *shopClock
	// moment is as in [ShopOptions].
	moment bool
	// The rows that define each of the shop's jobs, machines and set-ups.
	places [3][]shopRecord
	// jobRows are, for each job, all the rows that may give its fields.
	jobRows [][]shopRecord
}

func (d *draft) readShopTables(text []byte, options ShopOptions) error {
	b, err := d.buildShop(text, options)
	if err != nil {
		return err
	}
	return d.takeShop(b)
}

// buildShop keeps the file's own names for jobs, operations and machines.
func (d *draft) buildShop(text []byte, options ShopOptions) (*shopBuilder, error) {
	tables, err := d.findShopTables(text, options)
	if err != nil {
		return nil, err
	}
	b := &shopBuilder{shopTables: tables, draft: d, moment: options.Moment}
	b.clock, err = newShopClock(tables, d)
	if err != nil {
		return nil, err
	}
	b.Origin = b.clock.origin.Time
	if b.clock.inSeconds {
		b.TimeUnit = "s"
	}
	for _, step := range []func() error{b.addOperations, b.addJobFields, b.addMachineFields, b.addSetups, b.check} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return b, b.clock.noStart
}

func (b *shopBuilder) addOperations() error {
	machineOf := func(r shopRecord) string { return r.name("machine") }
	machines := groupInOrder(b.operations, machineOf)
	if err := gen.CheckShopLimits(min(len(b.operations), 1), len(machines)); err != nil {
		return err
	}
	index := map[string]int{}
	for m, rows := range machines {
		for _, row := range rows {
			index[machineOf(row)] = m
		}
		b.Machines = append(b.Machines, gen.Machine{Name: machineOf(rows[0])})
		b.places[gen.MachineTable] = append(b.places[gen.MachineTable], rows[0])
	}
	b.jobRows = groupInOrder(b.operations, func(r shopRecord) string { return r.name("job") })
	for _, rows := range b.jobRows {
		job := gen.ShopJob{Name: cmp.Or(rows[0].name("job"), "0"), Weight: 1}
		for o, modes := range operationsOf(rows) {
			job.Operations = append(job.Operations, gen.Operation{Name: cmp.Or(modes[0].name("operation"), strconv.Itoa(o))})
			if b.linked {
				job.Operations[o].ID = job.Operations[o].Name
			}
			if err := b.addModes(&job.Operations[o], job.OperationID(o), modes, index); err != nil {
				return err
			}
		}
		b.Jobs = append(b.Jobs, job)
		b.places[gen.JobTable] = append(b.places[gen.JobTable], rows[0])
	}
	b.warnOfMissingCosts()
	return nil
}

// operationsOf groups a job's rows by operation. Without that column, each row is an operation.
func operationsOf(rows []shopRecord) [][]shopRecord {
	position := 0
	return groupInOrder(rows, func(r shopRecord) string {
		if name := r.name("operation"); name != "" {
			return name
		}
		position++
		return strconv.Itoa(position - 1)
	})
}

func (b *shopBuilder) addModes(operation *gen.Operation, id string, rows []shopRecord, machines map[string]int) error {
	for _, row := range rows {
		if saysNever(row.Value("duration").Text) {
			continue
		}
		mode, err := b.readMode(row)
		if err != nil {
			return err
		}
		mode.Machine = machines[row.name("machine")]
		at, twice := slices.BinarySearchFunc(operation.Modes, mode, func(a, b gen.Mode) int { return a.Machine - b.Machine })
		switch {
		case !twice:
			operation.Modes = slices.Insert(operation.Modes, at, mode)
		case operation.Modes[at].Duration != mode.Duration:
			return row.errorf("operation %.80q has two durations on machine %.80s", id, row.name("machine"))
		case operation.Modes[at].Cost != mode.Cost:
			return row.errorf("operation %.80q has two costs on machine %.80s", id, row.name("machine"))
		}
	}
	if len(operation.Modes) == 0 {
		return rows[0].errorf("no machine can run %.80q", id)
	}
	return nil
}

func (b *shopBuilder) readMode(row shopRecord) (mode gen.Mode, err error) {
	mode.Duration, err = b.clock.length(row, "duration")
	if err == nil && row.has("cost") {
		mode.Cost, err = row.amount("cost", costUnits)
	}
	return mode, err
}

func (b *shopBuilder) warnOfMissingCosts() {
	hasCost := func(r shopRecord) bool { return r.has("cost") }
	lacksCost := func(r shopRecord) bool { return !hasCost(r) && !saysNever(r.Value("duration").Text) }
	if first := slices.IndexFunc(b.operations, lacksCost); first >= 0 && slices.ContainsFunc(b.operations, hasCost) {
		b.draft.warnf("%s: the row has no cost, though others do; it and any like it count as free", b.operations[first].place())
	}
}
