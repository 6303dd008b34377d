package importer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

// addUnits makes a task of each unit.
func (r *snakemakeReader) addUnits(units []*unit) error {
	taskOf := map[*job]int32{}
	for t, u := range units {
		first, line := u.stages[0][0], 0
		if r.oneLog {
			line = first.line
		}
		// Each run and each drawing numbers its jobs afresh.
		id := u.name() + "-" + first.id
		if _, taken := r.find(id); taken {
			id = fmt.Sprintf("%s.%d", id, t)
		}
		if err := r.addTask(id, inMilliseconds(u.seconds()), line); err != nil {
			return err
		}
		u.describe(&r.Tasks[t])
		for _, j := range u.jobs {
			taskOf[j] = int32(t)
		}
	}
	lastChild := slices.Repeat([]int{-1}, len(units))
	for child, u := range units {
		lastChild[child] = child
		for _, j := range u.jobs {
			for _, parent := range j.parents {
				if lastChild[taskOf[parent]] == child {
					continue
				}
				lastChild[taskOf[parent]] = child
				if err := r.addDependency(taskOf[parent], int32(child), 0); err != nil {
					return err
				}
			}
		}
	}
	r.tellOfTimes(units)
	r.recordRun(units)
	return nil
}

func inMilliseconds(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

// tellOfTimes says which records the runtimes are from.
func (r *snakemakeReader) tellOfTimes(units []*unit) {
	var benchmarked, queued, rough, joined []*job
	for _, u := range units {
		if len(u.jobs) > 1 {
			joined = append(joined, u.jobs...)
		}
		switch first := u.stages[0][0]; {
		case first.run == nil:
		case u.benchmarked():
			benchmarked = append(benchmarked, u.jobs...)
		case slices.ContainsFunc(u.jobs, func(j *job) bool { return j.queued }):
			queued = append(queued, u.jobs...)
		case !first.precise && u.seconds() > 0:
			rough = append(rough, u.jobs...)
		}
	}
	if joined != nil {
		r.notef("each pipe or group is one task, since its jobs run as one: %s of %s",
			counted(len(joined), "job"), ruleNames(joined))
	}
	if benchmarked != nil {
		r.notef("the runtimes of %s are from their benchmark files, without the queue", counted(len(benchmarked), "job"))
	}
	if queued != nil {
		r.warnf("the runtimes of %s include any wait in the cluster's queue; for the time of the work alone, give a "+
			"benchmark: file to %s", counted(len(queued), "submitted job"), ruleNames(queued))
	}
	if rough != nil {
		r.notef("the runtimes of %s are the log's whole seconds, for want of metadata", counted(len(rough), "job"))
	}
}

// recordRun takes the last run's cores and times, and its length if it did all the jobs.
func (r *snakemakeReader) recordRun(units []*unit) {
	run := r.history.runs[0].snakemakeRun
	if first := units[0].jobs[0].run; first != nil && allOf(first, units) {
		run = first
	}
	if run.cores >= 1 && !run.remote {
		r.machines = []gen.Device{{Name: "local-0", Speed: 1, Bandwidth: defaultBandwidth, Cores: run.cores}}
	}
	// The log drops the fraction of each second, so the metadata is the better clock where the two are that near.
	begin, end := math.Inf(1), run.end
	for t, u := range units {
		record := recordedTask{fed: slices.ContainsFunc(u.stages[0], r.isFed)}
		if allOf(run, units[t:t+1]) {
			record.finish = u.finish()
			record.start = record.finish - r.Tasks[t].Work
			begin = min(begin, record.start)
			end = max(end, record.finish)
		}
		r.record = append(r.record, record)
	}
	if !allOf(run, units) {
		r.notef("no one run did all the jobs, so none gives the pipeline's length")
		return
	}
	if begin >= run.begin+1 {
		begin = run.begin
	}
	r.recorded = inMilliseconds(end - begin)
	for _, record := range r.record {
		r.starts = append(r.starts, record.start)
	}
}

func allOf(run *snakemakeRun, units []*unit) bool {
	isOther := func(j *job) bool { return j.run != run }
	return !slices.ContainsFunc(units, func(u *unit) bool { return slices.ContainsFunc(u.jobs, isOther) })
}

// isFed reports whether the log says that a job waited for another, which no pipe joins to it.
func (r *snakemakeReader) isFed(j *job) bool {
	notStream := func(file jobFile) bool { return !r.history.writerOf(j, file).stream }
	return strings.Contains(j.logged.input, "<TBD>") ||
		slices.ContainsFunc(j.reasonFiles("Input files updated by another job: "), notStream)
}
