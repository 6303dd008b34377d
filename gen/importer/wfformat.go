package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
)

// wfInstance is what matters of a WfFormat file. Versions 1.5 and 1.6 keep the graph and the files under
// workflow.specification and the runtimes under workflow.execution; 1.4 keeps everything in workflow.tasks.
type wfInstance struct {
	tasks           []wfTask
	runtimes, sizes map[string]float64 // by id, from 1.5 on
	usage           map[string]wfUsage // likewise
	inline          bool               // as in 1.4
}

type wfTask struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Parents  []string `json:"parents"`
	Children []string `json:"children"`
	Inputs   []string `json:"inputFiles"`
	Outputs  []string `json:"outputFiles"`
	Runtime  *float64 `json:"runtimeInSeconds"`
	Files    []wfFile `json:"files"`
	// Work is no part of the format, and tells of a task list that was nested under "workflow".
	Work json.RawMessage `json:"work"`
	wfUsage
	line int
}

type wfFile struct {
	ID   string   `json:"id"`
	Name string   `json:"name"`
	Path string   `json:"path"`
	Link string   `json:"link"`
	Size *float64 `json:"sizeInBytes"`
}

// isWfFormat looks for "workflow" among the top-level keys. In broken JSON it looks for the format's own words.
func isWfFormat(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	token, err := decoder.Token()
	for object := token == json.Delim('{'); object && err == nil && decoder.More(); {
		token, err = decoder.Token()
		if key, _ := token.(string); strings.EqualFold(key, "workflow") || strings.EqualFold(key, "schemaVersion") {
			return true
		}
		err = cmp.Or(err, decoder.Decode(new(json.RawMessage)))
	}
	return err != nil && bytes.Contains(text, []byte(`"schemaVersion":`))
}

func (d *draft) readWfFormat(text []byte) error {
	s, err := document.NewStream(text)
	if err != nil {
		return err
	}
	in := wfInstance{runtimes: map[string]float64{}, sizes: map[string]float64{}, usage: map[string]wfUsage{}}
	if err := in.read(s, "", d); err != nil {
		return err
	}
	if len(in.tasks) == 0 {
		return errors.New("found no tasks under workflow.specification.tasks (WfFormat 1.5) or workflow.tasks (1.4)")
	}
	flow := fileFlow{parents: make([][]int32, len(in.tasks)), sizes: in.sizes}
	byName := in.inline && in.refersByName()
	for _, task := range in.tasks {
		task.ID = cmp.Or(task.ID, task.Name)
		if byName {
			task.ID = task.Name
		}
		if err := d.addWfTask(task, &in, &flow); err != nil {
			return err
		}
	}
	for t, task := range in.tasks {
		for _, id := range task.Parents {
			parent, err := d.relative(int32(t), "parent", id, task.line)
			if err != nil {
				return err
			}
			flow.parents[t] = append(flow.parents[t], parent)
		}
	}
	for t, task := range in.tasks {
		for _, id := range task.Children {
			child, err := d.relative(int32(t), "child", id, task.line)
			if err != nil {
				return err
			}
			flow.parents[child] = append(flow.parents[child], int32(t))
		}
	}
	return d.connect(&flow)
}

// read reads the value at a path of lower-case keys, each after a dot.
func (in *wfInstance) read(s *document.Stream, path string, d *draft) error {
	switch path {
	case "", ".workflow", ".workflow.specification", ".workflow.execution":
		return s.Object(func(key string) error { return in.read(s, path+"."+strings.ToLower(key), d) })
	case ".workflow.makespaninseconds", ".workflow.execution.makespaninseconds":
		var seconds optional[float64]
		err := document.Decode(s, &seconds)
		d.recorded = max(seconds.value, 0)
		return err
	case ".workflow.machines", ".workflow.execution.machines":
		var machines optional[[]wfMachine]
		err := document.Decode(s, &machines)
		d.recordMachines(machines.value)
		return err
	case ".workflow.jobs":
		return fmt.Errorf("line %d: workflow.jobs belongs to WfFormat 1.2 or older; convert the file to 1.4 or 1.5", s.Line())
	case ".workflow.tasks", ".workflow.specification.tasks":
		in.inline = path == ".workflow.tasks"
		return s.Array(func() error {
			task := wfTask{line: s.Line()}
			err := document.Decode(s, &task)
			in.tasks = append(in.tasks, task)
			return cmp.Or(err, gen.CheckLimits(len(in.tasks), 0, 1))
		})
	case ".workflow.specification.files":
		return s.Array(func() error {
			line, file := s.Line(), wfFile{}
			if err := document.Decode(s, &file); err != nil || file.Size == nil {
				return err
			}
			return recordOnce(in.sizes, file.ID, d.atLeastZero(*file.Size), line, "sizes")
		})
	case ".workflow.execution.tasks":
		return s.Array(func() error {
			line, task := s.Line(), wfTask{}
			if err := document.Decode(s, &task); err != nil || task.Runtime == nil {
				return err
			}
			in.usage[task.ID] = task.wfUsage
			return recordOnce(in.runtimes, task.ID, d.atLeastZero(*task.Runtime), line, "runtimes")
		})
	}
	return s.Skip()
}

func recordOnce(values map[string]float64, id string, value float64, line int, what string) error {
	if first, twice := values[id]; twice && first != value {
		return fmt.Errorf("line %d: duplicate id %.80q has two %s, %v and %v", line, id, what, first, value)
	}
	values[id] = value
	return nil
}

// refersByName reports whether a 1.4 file knows its tasks by name, as the format asks, and not by their optional ids.
func (in *wfInstance) refersByName() bool {
	names, ids := map[string]bool{}, map[string]bool{}
	for _, task := range in.tasks {
		names[task.Name], ids[task.ID] = true, true
	}
	for _, task := range in.tasks {
		for _, parent := range task.Parents {
			if names[parent] != ids[parent] {
				return names[parent]
			}
		}
	}
	return len(names) == len(in.tasks) && !names[""]
}

func (d *draft) addWfTask(task wfTask, in *wfInstance, flow *fileFlow) error {
	work, timed := in.runtimes[task.ID]
	if !timed && task.Runtime != nil {
		work = d.atLeastZero(*task.Runtime)
		timed = true
	}
	t := int32(len(d.Tasks))
	if err := d.addTask(task.ID, work, task.line); err != nil {
		return err
	}
	cmp.Or(in.usage[task.ID], task.wfUsage).describe(&d.Tasks[t], task.Name)
	switch {
	case !timed && task.Work != nil:
		return fmt.Errorf(`line %d: task %.80q has work but no runtimeInSeconds; a task list has "tasks" at the top, and a request for serve is not one`, task.line, task.ID)
	case !timed && in.inline:
		return fmt.Errorf("line %d: task %.80q has no runtimeInSeconds; convert a file older than WfFormat 1.4", task.line, task.ID)
	case !timed:
		return fmt.Errorf("line %d: task %.80q has no runtimeInSeconds under workflow.execution.tasks", task.line, task.ID)
	}
	for _, file := range task.Outputs {
		size, given := in.sizes[file]
		if !given {
			size = math.NaN()
		}
		flow.write(t, file, size)
	}
	for _, file := range task.Files {
		name := file.Path + cmp.Or(file.Name, file.ID)
		size := math.NaN()
		if file.Size != nil {
			size = d.atLeastZero(*file.Size)
		}
		switch strings.ToLower(file.Link) {
		case "input":
			task.Inputs = append(task.Inputs, name)
			flow.noteSize(name, size)
		case "output":
			flow.write(t, name, size)
		default:
			return fmt.Errorf("line %d: task %.80q: file %.80q has the link %.40q; expected input or output", task.line, task.ID, name, file.Link)
		}
	}
	flow.reads = append(flow.reads, task.Inputs)
	return nil
}
