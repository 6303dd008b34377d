package importer

import "slices"

// settleDoubts moves to each process's unlikely feeds the doubtful ones that the record gives no reason to believe.
// Those are the feeds that the times rule out, and a sample's branches that never held a task up. Such a branch is
// most often a check of quality, which only the final report waits for. But some process must use each one's output.
func (m *matching) settleDoubts() {
	consumed := make([]bool, len(m.upstream))
	idle := make([][]feed, len(m.upstream))
	for child := range m.upstream {
		in := &m.upstream[child]
		var possible []feed
		for _, f := range in.feeds {
			if f.isDoubtful() && slices.ContainsFunc(m.groups(child, f), m.refutes) {
				in.unlikely = append(in.unlikely, f)
			} else {
				possible = append(possible, f)
			}
		}
		in.feeds = nil
		for i, heldUp := range m.heldUp(child, possible) {
			if f := possible[i]; heldUp || !f.isDoubtful() || !m.isBranch(child, f) {
				in.feeds = append(in.feeds, f)
				consumed[f.process] = true
			} else {
				idle[child] = append(idle[child], f)
			}
		}
	}
	for child, feeds := range slices.Backward(idle) {
		in := &m.upstream[child]
		for _, f := range feeds {
			if consumed[f.process] {
				in.unlikely = append(in.unlikely, f)
			} else {
				in.feeds = append(in.feeds, f)
				consumed[f.process] = true
			}
		}
	}
}

// refutes reports whether the times rule out a dependency: the first child was ready before any parent completed, or
// the last parent completed too late for any child.
func (m *matching) refutes(g group) bool {
	return !m.inTime(g.parents[0], g.children[0]) || !m.inTime(g.parents[len(g.parents)-1], g.children[len(g.children)-1])
}

// inTime allows less skew than precedes does, since the graph does not vouch for the dependency.
func (m *matching) inTime(parent, child int32) bool {
	skew := min(m.times[parent].work/100, 10)
	return m.times[parent].done <= m.times[child].ready+submitSlack+skew
}

// isBranch reports whether a feed and its child both work sample by sample, and not on something that all share.
func (m *matching) isBranch(child int, f feed) bool {
	untagged := func(p taggedTasks) bool { return len(p.all.byDone) > 1 && slices.Equal(p.tags, []string{""}) }
	return m.groups(child, f)[0].tagged || untagged(m.tasks[child]) && untagged(m.tasks[f.process])
}

// heldUp reports for each feed whether it was the last to complete before any task of the child.
func (m *matching) heldUp(child int, feeds []feed) []bool {
	eachLast := func(f feed, visit func(task int32, done float64)) {
		for _, g := range m.groups(child, f) {
			count := 0
			for _, task := range g.children {
				for count < len(g.parents) && m.inTime(g.parents[count], task) {
					count++
				}
				if count > 0 {
					visit(task, m.times[g.parents[count-1]].done)
				}
			}
		}
	}
	latest := map[int32]float64{}
	for _, f := range feeds {
		eachLast(f, func(task int32, done float64) { latest[task] = max(latest[task], done) })
	}
	held := make([]bool, len(feeds))
	for i, f := range feeds {
		eachLast(f, func(task int32, done float64) { held[i] = held[i] || done >= latest[task]-submitSlack })
	}
	return held
}

// matchOrphan gives a task with no parent the last task to complete before it, among the unlikely feeds. Where a
// channel from outside may have fed it, that must share its tag.
func (m *matching) matchOrphan(child int32, tag string, in inputs) {
	for _, tagged := range []bool{true, false} {
		if tagged && tag == "" || !tagged && in.mixed {
			continue
		}
		var last []int32
		for _, f := range in.unlikely {
			parents := m.tasks[f.process].all.byDone
			if tagged {
				parents = m.tasks[f.process].byTag[tag].byDone
			}
			count := m.doneBy(parents, m.times[child].submit)
			if count > 0 && (last == nil || m.times[parents[count-1]].done > m.times[last[0]].done) {
				last = parents[count-1 : count]
			}
		}
		if last != nil {
			m.add(wait{child: child, parents: last, siblings: 1}, group{tagged: tagged}, feed{routes: doubtful}, byTime)
			return
		}
	}
}
