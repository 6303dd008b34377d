package importer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/foreign"
)

// placedTaskSchema has a task list's id, work and parents.
var placedTaskSchema = document.Schema{
	List: "tasks", Keys: append(slices.Clone(taskListSchema.Keys[:3]), []string{"demand"}, []string{"name"}),
}

// LoadPlacement reads an instance of the fog placement problem from a task list and a table of devices, each in CSV,
// YAML or JSON. The tasks are put in chains, which become the jobs, and the device that serves as the cloud goes
// last. Errors name the file.
func LoadPlacement(tasks, devices string) (p gen.Placement, warnings []string, err error) {
	for _, file := range []struct {
		path string
		read func(*gen.Placement, []byte) ([]string, error)
	}{{tasks, readPlacedTasks}, {devices, readFog}} {
		text, err := readInputText(file.path, maxPlatformFileBytes)
		if err != nil {
			return p, nil, err
		}
		doubts, err := file.read(&p, text)
		if err != nil {
			return p, nil, foreign.Explain(file.path, fmt.Errorf("%s: %w", file.path, err))
		}
		warnings = append(warnings, fault.InFile(file.path, doubts)...)
	}
	return p, warnings, p.Validate()
}

func readPlacedTasks(p *gen.Placement, text []byte) ([]string, error) {
	d := newDraftOn(nil)
	var listed []listedTask
	var demands []float64
	given := 0
	warnings, err := placedTaskSchema.Each(text, func(record document.Record) error {
		task, err := d.addListedTask(record)
		if err != nil {
			return err
		}
		owner := fmt.Sprintf("task %.80q", d.Tasks[len(listed)].ID)
		demand, has, err := readQuantity(record, owner, unitField{"demand", noUnits})
		if has {
			given++
		}
		listed = append(listed, task)
		demands = append(demands, demand)
		switch {
		case err != nil:
			return err
		case len(listed) > gen.MaxPlacedTasks:
			err = fmt.Errorf("the tasks pass the limit of %d", gen.MaxPlacedTasks)
		case given != 0 && given != len(listed):
			err = errors.New("give a demand for every task or for none")
		default:
			err = gen.CheckQuantity("demand", demand, 0)
		}
		return onLine(record.Line, owner, err)
	})
	if errors.Is(err, document.ErrOtherFormat) {
		err = errors.New("expected CSV with the header id,work,parents,demand, or a YAML or JSON list of those fields")
	}
	if err == nil {
		err = d.connectListed(listed)
	}
	if err != nil {
		return nil, err
	}
	w, err := d.checked()
	if err != nil {
		return nil, err
	}
	d.warnOfDurations()
	for _, task := range chain(w, p) {
		p.Work = append(p.Work, w.Tasks[task].Work)
		p.TaskNames = append(p.TaskNames, w.Tasks[task].ID)
		if given > 0 {
			p.Demands = append(p.Demands, demands[task])
		}
	}
	return append(warnings, d.warnings...), nil
}

// onLine places an error, which may be nil.
func onLine(line int, owner string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %s: %w", line, owner, err)
}

// chain sets an instance's jobs and edges, and returns its tasks as indices of the workflow's. A job begins at the
// first task whose parents are all taken, and goes on with the first child of which that is then true.
func chain(w *gen.Workflow, p *gen.Placement) (order []int) {
	const taken = -1
	waiting := make([]int, len(w.Tasks))
	children := make([][]int, len(w.Tasks))
	position := make([]int32, len(w.Tasks))
	for _, d := range w.Dependencies {
		waiting[d.Child]++
		children[d.Parent] = append(children[d.Parent], int(d.Child))
	}
	for next := -1; len(order) < len(w.Tasks); {
		task := next
		if task < 0 {
			task = slices.Index(waiting, 0)
			p.Starts = append(p.Starts, int32(len(order)))
		}
		waiting[task] = taken
		position[task] = int32(len(order))
		order = append(order, task)
		next = -1
		for _, child := range children[task] {
			waiting[child]--
			if waiting[child] == 0 && (next < 0 || child < next) {
				next = child
			}
		}
	}
	for _, d := range w.Dependencies {
		p.Edges = append(p.Edges, envs.Edge{From: position[d.Parent], To: position[d.Child]})
	}
	slices.SortFunc(p.Edges, gen.CompareEdges)
	p.Jobs = len(p.Starts)
	return order
}
