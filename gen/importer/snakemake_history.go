package importer

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const (
	maxLogs        = 1000
	maxHistoryJobs = 2 * gen.MaxTasks
)

// history holds the last record of each job that some runs did. It keeps nothing of a job that was done again.
type history struct {
	runs    []*pastRun // the newest first
	jobs    []*job     // likewise
	byKey   map[string]*job
	writers map[string][]fileWriter // by path, likewise
}

// pastRun is a run whose jobs are only those that no later run did.
type pastRun struct {
	*snakemakeRun
	finished, missing int
	target            *job // the last record of what it was asked for, or nil if it did not get that far
}

type fileWriter struct {
	job    *job
	stream bool
}

func newHistory() *history {
	return &history{byKey: map[string]*job{}, writers: map[string][]fileWriter{}}
}

// logPaths returns the logs in a .snakemake folder, the newest first.
func logPaths(state string) (paths []string) {
	if state == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(state, "log")) // the caller says that there are none
	for _, entry := range slices.Backward(entries) {
		if strings.HasSuffix(entry.Name(), ".snakemake.log") && len(paths) < maxLogs {
			paths = append(paths, filepath.Join(state, "log", entry.Name()))
		}
	}
	return paths
}

// readRuns returns a log's runs. Its errors name the file.
func readRuns(path string) ([]*snakemakeRun, error) {
	text, err := textfile.Read(path, maxWorkflowFileBytes)
	if err != nil {
		return nil, err
	}
	runs, err := parseSnakemakeLog(text, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return runs, nil
}

// addEarlier adds runs, given oldest first, that came before all that the history has.
func (h *history) addEarlier(runs []*snakemakeRun) {
	for _, run := range slices.Backward(runs) {
		run.linkCheckpoints()
		past := &pastRun{snakemakeRun: run, finished: len(run.jobs), missing: run.missing()}
		var kept []*job
		for _, j := range slices.Backward(run.jobs) {
			last := h.byKey[j.key()]
			if last == nil || last.run == run {
				h.add(j)
				kept = append(kept, j)
				last = j
			}
			last.after = cmp.Or(last.after, j.after)
			if j.id == "0" {
				past.target = last
			}
		}
		run.jobs = kept
		if h.runs != nil {
			run.pending = nil
		}
		h.runs = append(h.runs, past)
	}
}

func (h *history) add(j *job) {
	j.wildcards = namedValues(j.logged.wildcards)
	h.byKey[j.key()] = j
	h.jobs = append(h.jobs, j)
	for _, file := range j.products() {
		h.writers[file.path()] = append(h.writers[file.path()], fileWriter{j, file.stream})
	}
}

// markRedone finds the jobs of one log that the later logs of its folder have too.
func (h *history) markRedone(state string) {
	last := h.runs[0]
	for _, path := range logPaths(state) {
		if filepath.Base(path) == filepath.Base(last.path) {
			return
		}
		runs, _ := readRuns(path) // only the log that was asked for must be readable
		for _, run := range runs {
			if run.begin <= last.begin {
				return
			}
			for _, later := range run.jobs {
				if j := h.byKey[later.key()]; j != nil && later.start >= j.finish {
					j.redone = true
				}
			}
		}
	}
}

// linkCheckpoints finds the jobs that a run had not planned, which a checkpoint's end must have added. They wait for
// it even if they read none of its files. A rule's planned jobs are those with the lowest ids.
func (r *snakemakeRun) linkCheckpoints() {
	checkpoints := slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return !j.checkpoint })
	if len(checkpoints) == 0 {
		return
	}
	number := func(j *job) int {
		id, _ := strconv.Atoi(j.id) // any other id counts as planned
		return id
	}
	for _, c := range checkpoints {
		c.wildcards = namedValues(c.logged.wildcards)
	}
	seen := map[string]int{}
	for _, j := range slices.SortedFunc(slices.Values(r.jobs), func(a, b *job) int { return number(a) - number(b) }) {
		seen[j.rule]++
		added := seen[j.rule] > r.planned[j.rule].jobs
		if len(r.planned) == 0 || j.rule == "" {
			added = r.firstSteps > 0 && number(j) >= r.firstSteps
		}
		if added {
			j.after = j.lastCheckpoint(checkpoints)
		}
	}
}

// lastCheckpoint returns the key of the last checkpoint to end before the job began whose wildcards agree with its own.
func (j *job) lastCheckpoint(checkpoints []*job) string {
	const maxTries = 1000
	end, _ := slices.BinarySearchFunc(checkpoints, j.line, func(c *job, line int) int { return c.lastLine - line })
	own := namedValues(j.logged.wildcards)
	for _, c := range slices.Backward(checkpoints[max(end-maxTries, 0):end]) {
		agrees := true
		for name, value := range own {
			agrees = agrees && cmp.Or(c.wildcards[name], value) == value
		}
		if agrees {
			return c.key()
		}
	}
	return ""
}

// writerOf returns the job that wrote an input, or else the nearest folder around it. Its job is nil if there is none.
func (h *history) writerOf(reader *job, input jobFile) fileWriter {
	for name := input.path(); name != "." && name != "/"; name = path.Dir(name) {
		for _, writer := range h.writers[name] {
			j := writer.job
			if j != reader && (j.run != reader.run || j.lastLine < reader.lastLine || writer.stream || j.inGroupOf(reader)) {
				return writer
			}
		}
	}
	return fileWriter{}
}

func (j *job) inGroupOf(other *job) bool {
	return j.group != 0 && j.group == other.group && j.run == other.run
}

// parentsOf returns the jobs that a job waited for, as far as the logs tell.
func (h *history) parentsOf(j *job) (parents []*job) {
	for _, input := range j.inputs() {
		if parent := h.writerOf(j, input).job; parent != nil {
			parents = append(parents, parent)
		}
	}
	follows := func(parent *job) bool { return parent.checkpoint || parent.after != "" }
	if checkpoint := h.byKey[j.after]; checkpoint != nil && !slices.ContainsFunc(parents, follows) {
		parents = append(parents, checkpoint)
	}
	return parents
}

type jobSet map[*job]bool

// upstream returns some jobs and all that they wait for, but for those that are known. It says if it met any of those.
func (h *history) upstream(known jobSet, jobs ...*job) (found jobSet, met bool) {
	found = jobSet{}
	for next := slices.Clone(jobs); len(next) > 0; next = next[1:] {
		j := next[0]
		met = met || known[j]
		if !known[j] && !found[j] {
			found[j] = true
			next = append(next, h.parentsOf(j)...)
		}
	}
	return found, met
}

// pipeline returns the jobs of the last run and of the stopped ones that it resumed, and all that they wait for. It adds
// what earlier runs were asked for, back to the last of the rule all, where that shares jobs with these. A file that was
// asked for before a rule that only names targets, and that this does not lead to, was a trial.
func (h *history) pipeline() jobSet {
	jobs, _ := h.upstream(nil, h.runs[0].jobs...)
	tried := jobSet{}
	resumed, pastTargets := true, false
	for i, run := range h.runs {
		resumed = resumed && (i == 0 || run.missing == h.runs[i-1].finished+h.runs[i-1].missing)
		if resumed {
			more, _ := h.upstream(jobs, run.jobs...)
			maps.Copy(jobs, more)
		}
		if run.target == nil || tried[run.target] || h.isReplaced(run.target) {
			continue
		}
		tried[run.target] = true
		namesTargets := run.target.logged.input != "" && run.target.logged.output == ""
		if pastTargets && !namesTargets {
			continue
		}
		pastTargets = namesTargets
		whole := run.target.rule == "all" && run.target.logged.input != ""
		if more, shares := h.upstream(jobs, run.target); shares || whole {
			maps.Copy(jobs, more)
		}
		if whole {
			break
		}
	}
	return jobs
}

// isReplaced reports whether a later job of another rule wrote one of a job's outputs, as when a rule is renamed.
func (h *history) isReplaced(j *job) bool {
	return slices.ContainsFunc(j.outputs(), func(file jobFile) bool { return h.writers[file.path()][0].job.run != j.run })
}

// coversLastRun reports whether earlier runs did the steps that the last one, which stopped, did not.
func (h *history) coversLastRun(jobs jobSet) bool {
	last := h.runs[0]
	var targets []*job
	for _, run := range h.runs[1:] {
		if jobs[run.target] {
			targets = append(targets, run.target)
		}
	}
	known, _ := h.upstream(nil, targets...)
	for _, j := range slices.AppendSeq(slices.Clone(last.jobs), maps.Values(last.pending)) {
		if !known[h.byKey[j.key()]] {
			return false
		}
	}
	counts := map[string]int{}
	for j := range known {
		counts[j.rule]++
	}
	for rule, planned := range last.planned {
		if counts[rule] < planned.jobs {
			return false
		}
	}
	return len(known) >= last.finished+last.missing
}

// inOrder yields some of the history's jobs in the order in which they finished.
func (h *history) inOrder(jobs jobSet) iter.Seq[*job] {
	return func(yield func(*job) bool) {
		for _, j := range slices.Backward(h.jobs) {
			if jobs[j] && !yield(j) {
				return
			}
		}
	}
}
