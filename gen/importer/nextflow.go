package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

// readTrace reads a Nextflow trace with the report beside it, and with the DAG at dagPath or else beside it.
func (d *draft) readTrace(text []byte, layout *traceLayout, path, dagPath string) error {
	d.engine = Nextflow
	attempts, err := layout.attempts(text)
	if err != nil {
		return err
	}
	d.consultReports(attempts, path)
	d.mendClockChanges(attempts)
	return d.addAttempts(attempts, path, dagPath)
}

// addAttempts makes a task of each attempt that succeeded.
func (d *draft) addAttempts(attempts []attempt, path, dagPath string) (err error) {
	traceCachedTasks(attempts, path)
	d.recordSpan(attempts)
	boundReadiness(attempts)
	tasks := d.lastAttempts(attempts)
	if len(tasks) == 0 {
		return errors.New("no task of the trace completed")
	}
	processes, err := groupByProcess(tasks)
	if err != nil {
		return err
	}
	for t, a := range tasks {
		id := strings.ToLower(shortName(a.process)) + "-" + strconv.FormatFloat(a.number, 'f', -1, 64)
		if err := d.addTask(id, d.atLeastZero(a.work), a.line); err != nil {
			return err
		}
		added := &d.Tasks[t]
		added.Group, added.Tag = a.process, a.tag
		added.Declared, added.Used = a.declared, a.used
	}
	d.record = make([]recordedTask, len(tasks))
	for t := 0; d.recorded > 0 && t < len(tasks); t++ {
		d.starts = append(d.starts, tasks[t].start)
		d.record[t] = recordedTask{start: tasks[t].start, finish: tasks[t].complete}
	}
	if untimed := countFunc(tasks, func(a attempt) bool { return !a.timed }); untimed > 0 {
		d.notef("the work of %s with no realtime is the whole duration, with the engine's delays",
			counted(untimed, "task"))
	}
	if i := slices.IndexFunc(tasks, func(a attempt) bool { return a.accelerated }); i >= 0 {
		d.warnf("%.80q: %s", tasks[i].name, gpusDoubt)
	}
	d.settleRequests(processes)
	if dagPath == "" {
		dagPath, err = dagBeside(path)
		if err != nil {
			return err
		}
	}
	return d.inferDependencies(tasks, processes, dagPath)
}

// shortName returns a process's name without those of its workflows.
func shortName(process string) string { return process[strings.LastIndexByte(process, ':')+1:] }

const maxProcesses = 5000

// process is the tasks that one process of a pipeline ran, in the order of their submission.
type process struct {
	name  string
	tasks []int32
}

// groupByProcess returns the processes in the order of their first tasks. It clears the tags that are only numbers.
func groupByProcess(tasks []attempt) (processes []process, err error) {
	index := map[string]int{}
	for t, a := range tasks {
		if _, known := index[a.process]; !known {
			index[a.process] = len(processes)
			processes = append(processes, process{name: a.process})
		}
		p := &processes[index[a.process]]
		p.tasks = append(p.tasks, int32(t))
	}
	if len(processes) > maxProcesses {
		return nil, fmt.Errorf("the trace passes the limit of %d processes", maxProcesses)
	}
	for _, p := range processes {
		if p.isNumbered(tasks) {
			for _, t := range p.tasks {
				tasks[t].tag = ""
			}
		}
	}
	return processes, nil
}

// isNumbered reports whether the tasks' names end in Nextflow's count of them, which says nothing of their inputs.
// The count skips the tasks that failed, or that a condition ruled out, but it never repeats.
func (p process) isNumbered(tasks []attempt) bool {
	seen := map[int]bool{}
	for _, t := range p.tasks {
		number, err := strconv.Atoi(tasks[t].tag)
		if !tasks[t].tagFromName || err != nil || number < 1 || number > 2*len(p.tasks) || seen[number] {
			return false
		}
		seen[number] = true
	}
	return true
}

// settleRequests gives each task what it declared. Where that is unknown or unset, all the tasks of a process ask for
// the same, as in a pipeline: the cores that nine in ten stayed within, and the most memory that one used.
func (d *draft) settleRequests(processes []process) {
	var fromLoad, fromPeak, unknown int
	for _, p := range processes {
		observed := d.observedRequest(p)
		for _, t := range p.tasks {
			task := &d.Tasks[t]
			task.Cores = cmp.Or(task.Declared.Cores, observed.Cores)
			task.Memory = cmp.Or(task.Declared.Memory, observed.Memory)
			if task.Cores == 0 {
				unknown++
			} else if task.Declared.Cores == 0 {
				fromLoad++
			}
			if task.Memory != task.Declared.Memory {
				fromPeak++
			}
		}
	}
	d.guessedCores = fromLoad > 0 && fromLoad+unknown == len(d.Tasks)
	const advice = "; for the real requests, keep the execution report beside the trace, or add cpus and memory to " +
		"trace.fields"
	switch {
	case fromLoad > 0 && fromPeak > 0:
		d.notef("inferred each process's cores from %%cpu and memory from peak_rss" + advice)
	case fromLoad > 0:
		d.notef("inferred each process's cores from %%cpu" + advice)
	case fromPeak > 0:
		d.notef("took the memory of %s with no request from the process's peak", counted(fromPeak, "task"))
	}
	if unknown > 0 {
		d.notef("the trace has neither cpus nor %%cpu for %s, so each asks for 1 core", counted(unknown, "task"))
	}
}

func (d *draft) observedRequest(p process) (request gen.Resources) {
	var loads []float64
	for _, t := range p.tasks {
		used := d.Tasks[t].Used
		request.Memory = max(request.Memory, used.Memory)
		if used.Cores > 0 {
			loads = append(loads, used.Cores)
		}
	}
	if loads != nil {
		slices.Sort(loads)
		request.Cores = max(1, math.Round(loads[len(loads)*9/10]))
	}
	return request
}
