package importer

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

// submitSlack is the seconds by which a task may seem to complete after the submission that it caused, since a
// formatted trace rounds its durations, and some executors report whole seconds.
const submitSlack = 1

// pointersBy returns the attempts that pass a test, in an order.
func pointersBy(attempts []attempt, keep func(*attempt) bool, compare func(a, b *attempt) int) (kept []*attempt) {
	for i := range attempts {
		if keep(&attempts[i]) {
			kept = append(kept, &attempts[i])
		}
	}
	slices.SortStableFunc(kept, compare)
	return kept
}

func hasSubmit(a *attempt) bool { return a.submit != 0 }

func compareSubmit(a, b *attempt) int {
	return cmp.Or(cmp.Compare(a.submit, b.submit), cmp.Compare(a.number, b.number))
}

// recordSpan takes the time from the first submission to the last completion. Cached tasks ran earlier, so it first
// closes the pauses between runs.
func (d *draft) recordSpan(attempts []attempt) {
	const pause = 60 // seconds in which no task is under way
	timed := pointersBy(attempts, hasSubmit, compareSubmit)
	if timed == nil || slices.ContainsFunc(attempts, func(a attempt) bool { return a.succeeded() && a.submit == 0 }) {
		d.notef("some tasks have no time of submission, so task_id gives their order, and the run's length is unknown")
		return
	}
	end, closed := timed[0].submit, 0.0
	for i, a := range timed {
		previous := timed[max(i-1, 0)]
		resumed := previous.run == unknownRun || previous.run != a.run
		if gap := a.submit - closed - end; resumed && gap > pause {
			closed += gap
		}
		a.shift(-closed)
		end = max(end, a.complete)
	}
	d.recorded = math.Round((end-timed[0].submit)*1000) / 1000
}

// boundReadiness finds the latest time by which each attempt had its inputs. A task may wait long to be submitted,
// but Nextflow numbers it as soon as its inputs are there. So it was ready when any higher number was submitted.
func boundReadiness(attempts []attempt) {
	earliest := map[int]float64{} // by run
	for _, a := range pointersBy(attempts, hasSubmit, func(a, b *attempt) int { return cmp.Compare(b.rank, a.rank) }) {
		a.ready = a.submit
		if a.run != unknownRun && a.rank != 0 {
			a.ready = min(a.submit, cmp.Or(earliest[a.run], a.submit))
		}
		if a.succeeded() && a.rank != 0 {
			earliest[a.run] = a.ready
		}
	}
}

// lastAttempts returns the attempts that succeeded, in the order of their submission. A retry takes the submission of
// its first attempt, since its inputs were ready by then.
func (d *draft) lastAttempts(attempts []attempt) (tasks []attempt) {
	var names []string
	byName := map[string][]*attempt{}
	for _, a := range pointersBy(attempts, func(*attempt) bool { return true }, compareSubmit) {
		if byName[a.name] == nil {
			names = append(names, a.name)
		}
		byName[a.name] = append(byName[a.name], a)
	}
	var lost []string
	for _, name := range names {
		lost = append(lost, slices.Repeat([]string{name}, d.followRetries(byName[name]))...)
	}
	for _, a := range pointersBy(attempts, (*attempt).succeeded, compareSubmit) {
		tasks = append(tasks, *a)
	}
	if retried := len(attempts) - len(tasks) - len(lost); retried > 0 {
		d.notef("left out %s that Nextflow retried", counted(retried, "failed attempt"))
	}
	if lost != nil {
		count := counted(len(lost), "task")
		d.warnf("left out %s that never completed, so the pipeline may be larger: %s",
			count, gen.QuotedNames(slices.Compact(lost), ", "))
	}
	if cached := countFunc(tasks, func(a attempt) bool { return a.status == "CACHED" }); cached > 0 {
		d.notef("counted %s at the times of the earlier run, without the pause after it",
			counted(cached, "cached task"))
	}
	return tasks
}

// followRetries joins each failure among the attempts of one name to the attempt that retried it, and returns how
// many have none. The shards of a sample share a name, so another attempt of that name need not be a retry.
func (d *draft) followRetries(attempts []*attempt) (lost int) {
	var failures []*attempt
	successes := 0
	for _, a := range attempts {
		if a.succeeded() {
			successes++
			continue
		}
		lost++
		if a.status == "FAILED" && (a.action == "" || a.action == "RETRY") {
			failures = append(failures, a)
		}
	}
	slices.SortStableFunc(failures, func(a, b *attempt) int { return cmp.Compare(a.complete, b.complete) })
	sharded := successes > 1
	guessed := false
	for _, a := range attempts {
		const lookAhead = 100
		i := slices.IndexFunc(failures[:min(len(failures), lookAhead)], func(f *attempt) bool {
			return a.couldRetry(f, sharded)
		})
		if i < 0 {
			continue
		}
		failure := failures[i]
		guessed = guessed || sharded && a.try == 0 && failure.action == ""
		if failure.submit != 0 {
			a.submit, a.ready = failure.submit, failure.ready
		}
		failures[i] = failures[0]
		failures = failures[1:]
		lost--
	}
	const doubt = "several tasks share a name with a failed attempt, so it may have been ignored and not retried; " +
		"keep the execution report beside the trace, or add attempt to trace.fields"
	if guessed && !slices.Contains(d.warnings, doubt) {
		d.warnf(doubt)
	}
	return lost
}

// couldRetry reports whether an attempt came late enough to be a failure's retry, and has the count for it.
func (a *attempt) couldRetry(failure *attempt, sharded bool) bool {
	// A retry after a spot machine was taken back keeps its count.
	follows := a.try == 0 || a.try == failure.try+1 || a.try == failure.try && failure.action == "RETRY" &&
		(!sharded || a.ready >= failure.complete-submitSlack)
	switch {
	case a == failure || !follows:
		return false
	case a.submit == 0 || failure.submit == 0:
		return a.number > failure.number || !sharded && a.succeeded()
	case sharded && a.try == 0:
		return a.number >= failure.number && a.ready >= failure.complete-submitSlack
	}
	return compareSubmit(a, failure) > 0 && a.submit >= failure.complete-clockSlack(failure.work)
}
