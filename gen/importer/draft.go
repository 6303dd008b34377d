package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

// draft is a workflow while it is being read. Its errors name the line, but not the file.
type draft struct {
	gen.Workflow
	index     map[string]int32 // by id in NFC, since editors differ in how they store an accent
	lines     []int            // where each task is defined, or 0 if that is in another file
	negatives int
	instant   []string // the tasks that take no time on one device, but some on another
	warnings  []string
	notes     []string

	engine       string         // whose run it is, if any
	recorded     float64        // the seconds that the run took, or 0
	starts       []float64      // when each task started, or nil
	record       []recordedTask // of each task, or nil; the reading is checked against it
	machines     []gen.Device   // that the run had
	ownPlatform  bool           // the devices are the file's
	guessedCores bool           // the tasks' cores are what they used, and not what they asked for

	isShop   bool      // the file is in one of a shop's formats
	shop     *gen.Shop // from its tables, or nil
	onlyShop bool      // a workflow cannot hold that shop, so the draft has no tasks
}

func newDraft() *draft { return &draft{index: map[string]int32{}} }

func (d *draft) addTask(id string, work float64, line int) error {
	if strings.TrimSpace(id) == "" {
		return fmt.Errorf("line %d: the task has no id", line)
	}
	if first, twice := d.find(id); twice {
		return fmt.Errorf("line %d: duplicate task id %.80q, which line %d also has", line, id, d.lines[first])
	}
	if err := gen.CheckLimits(len(d.Tasks)+1, 0, len(d.Devices)); err != nil {
		return fmt.Errorf("line %d: %w", line, err)
	}
	d.index[norm.NFC.String(id)] = int32(len(d.Tasks))
	d.lines = append(d.lines, line)
	d.Tasks = append(d.Tasks, gen.Task{ID: id, Work: work})
	return nil
}

func (d *draft) find(id string) (task int32, found bool) {
	task, found = d.index[norm.NFC.String(id)]
	return task, found
}

// mentioned is find for a reference to a task. A column of numbers with gaps has 1.0 where another has 1.
func (d *draft) mentioned(id string) (task int32, found bool) {
	for _, spelling := range [...]string{id, quantity.Label(id), id + ".0"} {
		task, found = d.find(spelling)
		if found {
			break
		}
	}
	return task, found
}

// relative returns the task that another names as its parent or child.
func (d *draft) relative(of int32, role, id string, line int) (int32, error) {
	task, found := d.mentioned(id)
	if found {
		return task, nil
	}
	hint := ""
	for _, other := range d.Tasks {
		if strings.EqualFold(other.ID, strings.TrimSpace(id)) {
			hint = fmt.Sprintf("; did you mean %.80q?", other.ID)
		}
	}
	return 0, fmt.Errorf("line %d: task %.80q has the unknown %s %.80q%s", line, d.Tasks[of].ID, role, id, hint)
}

func (d *draft) addDependency(parent, child int32, bytes float64) error {
	d.Dependencies = append(d.Dependencies, gen.Dependency{Parent: parent, Child: child, Bytes: bytes})
	return gen.CheckLimits(1, len(d.Dependencies), 1)
}

// atLeastZero counts the negative runtimes and sizes, which generators that add noise leave in real files.
func (d *draft) atLeastZero(value float64) float64 {
	if value < 0 {
		d.negatives++
	}
	return max(value, 0)
}

// noteInstant looks at a task's durations for a 0 that may stand for "cannot run here", as it does in many tables.
func (d *draft) noteInstant(id string, durations []float64) {
	if slices.Contains(durations, 0) && slices.Max(durations) > 0 {
		d.instant = append(d.instant, id)
	}
}

func (d *draft) warnOfMarks(marks *quantity.Marks) {
	if mark, found := marks.Doubtful(0); found {
		d.warnf("%s", mark)
	}
}

func (d *draft) warnf(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

func (d *draft) notef(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// checked returns the workflow once it has passed its check.
func (d *draft) checked() (*gen.Workflow, error) {
	w := d.Workflow
	if err := w.Check(); err != nil {
		if fault := new(gen.TaskError); errors.As(err, fault) && d.lines[fault.Task] > 0 {
			err = fmt.Errorf("line %d: %w", d.lines[fault.Task], err)
		}
		// A warning may be the cause, as when a task lists only devices that the platform lacks.
		if len(d.warnings) > 0 {
			err = fmt.Errorf("%w (%s)", err, strings.Join(d.warnings, "; "))
		}
		return nil, err
	}
	return &w, nil
}

func (d *draft) warnOfDurations() {
	if d.instant != nil {
		d.warnf("a duration of 0 takes no time, so %s will prefer that device; write -1 where a task cannot run",
			gen.QuotedNames(d.instant, ", "))
	}
	if d.negatives == 1 {
		d.warnf("1 negative runtime or size counts as 0")
	} else if d.negatives > 1 {
		d.warnf("%d negative runtimes or sizes count as 0", d.negatives)
	}
}

func (d *draft) keepWarnings(warnings []string, err error) error {
	d.warnings = append(d.warnings, warnings...)
	return err
}
