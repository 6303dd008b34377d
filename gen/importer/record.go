package importer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

// recordedTask is what an engine's record says of a task, whatever dependencies were inferred for it.
type recordedTask struct {
	// start and finish are seconds on one clock. Both are 0 if the times are unknown, or are another run's.
	start, finish float64
	// fed says that other tasks of the run lie upstream of it, so that it must have a parent.
	fed bool
}

func (r recordedTask) timed() bool { return r.finish != 0 }

// clockSlack is the seconds by which a task may seem to outlast its child's start, since machines' clocks differ and
// some records have whole seconds.
func clockSlack(work float64) float64 { return min(2+max(work, 0)/10, 300) }

// checkRecord warns where the dependencies that a reader inferred disagree with the record that it left in d.record.
func (d *draft) checkRecord() {
	if len(d.record) != len(d.Tasks) {
		return
	}
	d.checkOrphans()
	d.checkOrder()
	d.checkPauses()
}

func (d *draft) checkOrphans() {
	hasParent := make([]bool, len(d.Tasks))
	for _, edge := range d.Dependencies {
		hasParent[edge.Child] = true
	}
	var orphans []string
	for t, task := range d.record {
		if task.fed && !hasParent[t] {
			orphans = append(orphans, d.Tasks[t].ID)
		}
	}
	if orphans != nil {
		d.warnf("found no parent for %s with work upstream, so the pipeline may seem faster than it is: %s",
			counted(len(orphans), "task"), gen.QuotedNames(orphans, ", "))
	}
}

func (d *draft) checkOrder() {
	contradicted, worst, example := 0, 0.0, ""
	for _, edge := range d.Dependencies {
		parent, child := d.record[edge.Parent], d.record[edge.Child]
		early := parent.finish - child.start
		if !parent.timed() || !child.timed() || early <= clockSlack(parent.finish-parent.start) {
			continue
		}
		contradicted++
		if early > worst {
			worst = early
			example = fmt.Sprintf("%.80q started %.0f s before its parent %.80q finished",
				d.Tasks[edge.Child].ID, early, d.Tasks[edge.Parent].ID)
		}
	}
	if contradicted > 0 {
		d.warnf("the recorded times contradict %d of the %d dependencies: %s; either the graph is not this run's, "+
			"or its clocks disagreed", contradicted, len(d.Dependencies), example)
	}
}

// checkPauses tells of a stretch of the run that no task explains, and that no graph will therefore reproduce.
func (d *draft) checkPauses() {
	const leastSeconds, leastShare = 300, 0.1
	if d.recorded == 0 || slices.ContainsFunc(d.record, func(r recordedTask) bool { return !r.timed() }) {
		return
	}
	order := make([]int, len(d.record))
	for t := range order {
		order[t] = t
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(d.record[a].start, d.record[b].start) })
	longest := 0.0
	next := 0
	busyUntil := d.record[order[0]].start
	for _, t := range order {
		if pause := d.record[t].start - busyUntil; pause > longest {
			longest, next = pause, t
		}
		busyUntil = max(busyUntil, d.record[t].finish)
	}
	if longest >= max(leastSeconds, leastShare*d.recorded) {
		d.notef("no task ran in the %.0f s before %.80q, of the run's %.0f s; a prediction leaves out such a wait for "+
			"a queue, a download or a retry", longest, d.Tasks[next].ID, d.recorded)
	}
}
