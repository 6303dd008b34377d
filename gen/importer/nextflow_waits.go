package importer

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
)

const (
	// maxPairs is about the most dependencies between two processes, and maxInferred the most in all. Past them, a
	// task waits only for the last of its parents to complete.
	maxPairs, maxInferred = 200_000, 1_000_000
	maxWaits              = 2_000_000
)

// basis is the evidence for a dependency.
type basis uint8

const (
	byTag basis = iota
	byOrder
	byTime
)

// wait is a task's parents in one process, in the order of their completion.
type wait struct {
	child    int32
	parents  []int32
	seen     int // how many of them an earlier child waits for
	siblings int // how many children draw on the same tasks
	basis    basis
	doubtful bool
}

// kept returns the last parents within the child's share of some pairs, and all that no earlier child waits for.
func (w wait) kept(pairs int) []int32 {
	dropped := len(w.parents) - max(pairs/w.siblings, 1)
	return w.parents[max(min(dropped, w.seen), 0):]
}

// addWaits turns a matching into dependencies, and tells how they were found.
func (d *draft) addWaits(m *matching, dagPath string) error {
	pairs := maxPairs
	for pairs > 1 && countKept(m.waits, pairs) > maxInferred {
		pairs /= 2
	}
	slices.SortStableFunc(m.waits, func(a, b wait) int { return cmp.Compare(a.child, b.child) })
	loopOf := m.loops()
	var counts [byTime + 1]int
	doubts, thinned := 0, false
	for _, w := range m.waits {
		kept := w.kept(pairs)
		thinned = thinned || len(kept) < len(w.parents)
		for i := len(kept) - 1; i >= 0; i-- {
			// Tasks are in the order of their submission, so none closes a cycle among processes that feed each other.
			if loopOf[kept[i]] == loopOf[w.child] && kept[i] > w.child {
				continue
			}
			if err := d.addDependency(kept[i], w.child, 0); err != nil {
				return err
			}
			counts[w.basis]++
			if w.doubtful {
				doubts++
			}
		}
	}
	d.notef("inferred the dependencies from %s and the trace: %d by a shared tag, %d by order, and %d by time alone; "+
		"they carry no data", dagPath, counts[byTag], counts[byOrder], counts[byTime])
	if doubts > 0 && m.merged {
		d.notef("the DAG merges operators or workflows, so %d of those rest on the times alone, and some may be false; "+
			"nextflow run -preview -with-dag dag.dot draws an exact one", doubts)
	}
	if thinned {
		d.notef("between the largest processes, a task waits only for the last tasks that completed before it")
	}
	return nil
}

func countKept(waits []wait, pairs int) (count int) {
	for _, w := range waits {
		count += len(w.kept(pairs))
	}
	return count
}

// loops numbers the tasks so that two have the same number if each one's process may feed the other's.
func (m *matching) loops() []int {
	processOf := make([]simple.Node, len(m.times))
	graph := simple.NewDirectedGraph()
	for process, tasks := range m.tasks {
		graph.AddNode(simple.Node(process))
		for _, t := range tasks.all.byDone {
			processOf[t] = simple.Node(process)
		}
	}
	for _, w := range m.waits {
		graph.SetEdge(simple.Edge{F: processOf[w.parents[0]], T: processOf[w.child]})
	}
	componentOf := components(graph, len(m.tasks))
	loopOf := make([]int, len(m.times))
	for t, process := range processOf {
		loopOf[t] = componentOf[process]
	}
	return loopOf
}
