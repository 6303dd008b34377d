package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

var taskListSchema = document.Schema{
	List: "tasks",
	Keys: append([][]string{
		{"id", "task", "task_id"},
		{"work", "runtime", "seconds", "work_s", "runtime_s", "work_seconds", "runtime_seconds", "runtimeInSeconds",
			"duration", "duration_s", "duration_seconds", "elapsed"},
		{"parents", "parent", "after", "needs", "depends_on", "dependencies"},
		{"output", "output_size"},
		{"output_mb"},
		{"output_bytes"},
		{"durations"},
		{"name"},
		{"group", "process", "rule"},
	}, sizeKeys...),
	Prefix: "on",
}

// listedTask holds what can be read only once every task is known.
type listedTask struct {
	parents   *document.Node
	output    float64 // bytes
	hasWork   bool
	durations []document.Field // by device or kind
}

func (d *draft) readTaskList(text []byte) error {
	var tasks []listedTask
	err := d.keepWarnings(taskListSchema.Each(text, func(record document.Record) error {
		task, err := d.addListedTask(record)
		tasks = append(tasks, task)
		return err
	}))
	if err != nil {
		return err
	}
	if err := d.connectListed(tasks); err != nil {
		return err
	}
	if slices.ContainsFunc(tasks, func(task listedTask) bool { return len(task.durations) > 0 }) {
		return d.fillDurations(tasks)
	}
	return nil
}

func (d *draft) addListedTask(record document.Record) (task listedTask, err error) {
	id := record.Value("id")
	if _, hasID := record.Field("id"); !hasID {
		id = record.Value("name") // beside an id, a name is only a label
	}
	if err := d.addTask(id.Text, 0, record.Line); err != nil {
		return task, err
	}
	owner := fmt.Sprintf("task %.80q", id.Text)
	work, hasWork, err := readQuantity(record, owner, unitField{"work", timeUnits})
	if err != nil {
		return task, err
	}
	output, _, err := readQuantity(record, owner, unitField{"output", sizeUnits},
		unitField{"output_mb", sizeUnits.withBare(1e6)}, unitField{"output_bytes", sizeUnits.withBare(1)})
	if err != nil {
		return task, err
	}
	added := &d.Tasks[len(d.Tasks)-1]
	added.Cores, added.Memory, err = readSize(record, owner)
	if err != nil {
		return task, err
	}
	added.Work = d.atLeastZero(work)
	if record.Value("group").Kind != document.Null {
		added.Group = record.Value("group").Text
		if added.Group == "" {
			return task, fmt.Errorf("line %d: %s: the group must be one name", record.Line, owner)
		}
	}
	durations := cmp.Or(document.Literal(record.Value("durations")), record.Value("durations"))
	if durations.Kind != document.Map && durations.Kind != document.Null {
		return task, fmt.Errorf("line %d: %s: durations must be by device, as in {gpu: 20}, or in CSV columns such as on_gpu; "+
			"one time for all devices is work", durations.Line, owner)
	}
	task = listedTask{parents: record.Value("parents"), output: d.atLeastZero(output), hasWork: hasWork}
	isEmpty := func(f document.Field) bool { return f.Value.Kind == document.Null || table.IsGap(f.Value.Text) }
	task.durations = slices.DeleteFunc(slices.Concat(durations.Fields, record.Prefixed), isEmpty)
	if !hasWork && len(task.durations) == 0 {
		return task, fmt.Errorf("line %d: %s has neither work nor durations", record.Line, owner)
	}
	return task, nil
}

// fillDurations builds the table. A device's own name outranks its kind, which outranks the task's work.
func (d *draft) fillDurations(tasks []listedTask) error {
	byKind := map[string][]int{}
	byName := map[string][]int{}
	absent := map[string]bool{}
	for i, device := range d.Devices {
		name, kind := strings.ToLower(device.Name), strings.ToLower(device.Kind())
		byName[name] = append(byName[name], i)
		byKind[kind] = append(byKind[kind], i)
	}
	d.Durations = slices.Repeat([]float64{gen.Forbidden}, len(tasks)*len(d.Devices))
	for t, task := range tasks {
		row := d.Durations[t*len(d.Devices):][:len(d.Devices)]
		for i := 0; task.hasWork && i < len(row); i++ {
			row[i] = d.Tasks[t].Work / d.Devices[i].Speed
		}
		listed, err := d.listedDurations(t, task.durations)
		if err != nil {
			return err
		}
		for _, devices := range []map[string][]int{byKind, byName} {
			for name, seconds := range listed {
				for _, i := range devices[name] {
					row[i] = seconds
				}
				if byKind[name] == nil && byName[name] == nil {
					absent[name] = true
				}
			}
		}
		d.noteInstant(d.Tasks[t].ID, row)
		if !task.hasWork {
			d.Tasks[t].Work = shortestDuration(row)
		}
	}
	if len(absent) > 0 {
		d.warnf("the durations on %s are unused, since the platform has only %s",
			gen.QuotedNames(slices.Sorted(maps.Keys(absent)), ", "), gen.QuotedNames(slices.Sorted(maps.Keys(byKind)), ", "))
	}
	return nil
}

// listedDurations returns a task's seconds by lower-case device or kind.
func (d *draft) listedDurations(task int, fields []document.Field) (map[string]float64, error) {
	listed := map[string]float64{}
	units := timeUnits
	units.hint += ", or never"
	for _, field := range fields {
		name := strings.ToLower(field.Key)
		what := fmt.Sprintf("task %.80q on %.80q", d.Tasks[task].ID, field.Key)
		if _, twice := listed[name]; twice {
			return nil, fmt.Errorf("line %d: %s has two durations", field.Value.Line, what)
		}
		if saysNever(field.Value.Text) {
			listed[name] = gen.Forbidden
			continue
		}
		seconds, err := units.read(field.Value, what)
		if err != nil {
			return nil, err
		}
		listed[name] = d.atLeastZero(seconds)
	}
	return listed, nil
}

// saysNever reports whether a duration stands for a device that cannot run the task. Datasets write -1.
func saysNever(text string) bool {
	number, _ := quantity.Float(text)
	words := []string{"never", "forbidden", "no", "false", "inf", ".inf", "infinity", "∞"}
	return number == gen.Forbidden || slices.Contains(words, strings.ToLower(text))
}

// shortestDuration returns the least of a task's durations, or 0 if it fits no device.
func shortestDuration(row []float64) float64 {
	shortest := math.Inf(1)
	for _, seconds := range row {
		if seconds != gen.Forbidden {
			shortest = min(shortest, seconds)
		}
	}
	if math.IsInf(shortest, 1) {
		return 0
	}
	return shortest
}
