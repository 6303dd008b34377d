package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// readTrace reads a Nextflow trace, with the DAG at dagPath, or else the one that lies beside it.
func (d *draft) readTrace(text []byte, layout *traceLayout, path, dagPath string) error {
	attempts, err := layout.attempts(text)
	if err != nil {
		return err
	}
	d.recordSpan(attempts)
	tasks := d.lastAttempts(attempts)
	if len(tasks) == 0 {
		return errors.New("no task of the trace completed")
	}
	byProcess := map[string][]int32{}
	for t, a := range tasks {
		id := strings.ToLower(shortName(a.process)) + "-" + strconv.FormatFloat(a.number, 'f', -1, 64)
		if err := d.addTask(id, d.atLeastZero(a.work), a.line); err != nil {
			return err
		}
		d.Tasks[t].Group, d.Tasks[t].Cores, d.Tasks[t].Memory = a.process, a.cores, a.memory
		byProcess[a.process] = append(byProcess[a.process], int32(t))
	}
	if d.recorded > 0 {
		for _, a := range tasks {
			d.starts = append(d.starts, a.start)
		}
	}
	if untimed := countFunc(tasks, func(a attempt) bool { return !a.timed }); untimed > 0 {
		d.notef("the work of %s with no realtime is the whole duration, with the engine's delays",
			counted(untimed, "task"))
	}
	d.inferRequests(tasks, byProcess, layout)
	if dagPath == "" {
		if dagPath, err = dagBeside(path); err != nil {
			return err
		}
	}
	return d.inferDependencies(tasks, byProcess, dagPath)
}

// shortName returns a process's name without those of its workflows.
func shortName(process string) string { return process[strings.LastIndexByte(process, ':')+1:] }

// recordSpan takes the time from the first submission to the last completion. Cached tasks ran earlier, so with
// them it leaves out the pauses between runs.
func (d *draft) recordSpan(attempts []attempt) {
	const pause = 60 // seconds in which no task is under way
	timed := slices.DeleteFunc(slices.Clone(attempts), func(a attempt) bool { return a.submit == 0 })
	if slices.ContainsFunc(attempts, func(a attempt) bool { return a.succeeded() && a.submit == 0 }) ||
		len(timed) == 0 {
		d.notef("some tasks have no time of submission, so task_id gives their order, and the run's length is unknown")
		return
	}
	slices.SortFunc(timed, func(a, b attempt) int { return cmp.Compare(a.submit, b.submit) })
	begin, end, afterCached := timed[0].submit, timed[0].submit, false
	for _, a := range timed {
		if afterCached && a.submit > end+pause {
			begin += a.submit - end
		}
		end, afterCached = max(end, a.complete), a.status == "CACHED"
	}
	d.recorded = math.Round((end-begin)*1000) / 1000
}

// lastAttempts returns the attempts that succeeded, in the order of their submission. A retry takes the submission of
// its first attempt, since its inputs were ready by then.
func (d *draft) lastAttempts(attempts []attempt) (tasks []attempt) {
	successes, firstSubmit := map[string]int{}, map[string]float64{}
	for _, a := range attempts {
		if a.succeeded() {
			tasks, successes[a.name] = append(tasks, a), successes[a.name]+1
		} else if a.submit != 0 {
			firstSubmit[a.name] = min(cmp.Or(firstSubmit[a.name], a.submit), a.submit)
		}
	}
	for i, a := range tasks {
		if first, retried := firstSubmit[a.name]; retried && successes[a.name] == 1 {
			tasks[i].submit = min(a.submit, first)
		}
	}
	slices.SortStableFunc(tasks, func(a, b attempt) int {
		return cmp.Or(cmp.Compare(a.submit, b.submit), cmp.Compare(a.number, b.number))
	})
	lost := countFunc(attempts, func(a attempt) bool { return successes[a.name] == 0 })
	if retried := len(attempts) - len(tasks) - lost; retried > 0 {
		d.notef("left out %s that a retry made good", counted(retried, "failed attempt"))
	}
	if lost > 0 {
		d.warnf("left out %s of tasks that never completed, so the pipeline may be larger", counted(lost, "attempt"))
	}
	if cached := countFunc(tasks, func(a attempt) bool { return a.status == "CACHED" }); cached > 0 {
		d.notef("counted %s at the times of the earlier run, without the pause after it",
			counted(cached, "cached task"))
	}
	return tasks
}

// inferRequests stands in for the columns cpus and memory, which a trace lacks by default. As in a pipeline, all the
// tasks of a process ask for the same: the cores that nine in ten stayed within, and the most memory that one used.
func (d *draft) inferRequests(tasks []attempt, byProcess map[string][]int32, layout *traceLayout) {
	var inferred []string
	cores, memory := !layout.has("cpus") && layout.has("cpu"), !layout.has("memory") && layout.has("peakrss")
	for _, members := range byProcess {
		loads, peak := make([]float64, len(members)), 0.0
		for i, t := range members {
			loads[i], peak = tasks[t].load, max(peak, tasks[t].peak)
		}
		slices.Sort(loads)
		for _, t := range members {
			if cores {
				d.Tasks[t].Cores = max(1, math.Round(loads[len(loads)*9/10]))
			}
			if memory {
				d.Tasks[t].Memory = peak
			}
		}
	}
	if d.guessedCores = cores; cores {
		inferred = append(inferred, "cores from %cpu")
	}
	if memory {
		inferred = append(inferred, "memory from peak_rss")
	}
	if inferred != nil {
		d.notef("inferred each process's %s; for the real requests, add cpus and memory to trace.fields",
			strings.Join(inferred, " and "))
	} else if !layout.has("cpus") {
		d.notef("the trace has no column cpus, so each task asks for 1 core")
	}
}

func countFunc[T any](items []T, test func(T) bool) (count int) {
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return count
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
