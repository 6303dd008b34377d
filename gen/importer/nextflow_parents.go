package importer

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/gen"
)

// inferDependencies finds each task's parents among the tasks of its upstream processes. The drawing says which
// processes those may be; tags, and the times at which tasks were ready and complete, say the rest.
func (d *draft) inferDependencies(tasks []attempt, processes []process, dagPath string) error {
	g, err := readDrawing(dagPath)
	if err != nil {
		return fmt.Errorf("its DAG: %w", err)
	}
	p := newPipeline(g, processes)
	var undrawn []string
	upstream := make([]inputs, len(processes))
	for i, process := range processes {
		if p.nodesOf[i] == nil {
			undrawn = append(undrawn, process.name)
		}
		upstream[i], err = p.inputsOf(i)
		if err != nil {
			return err
		}
		p.steps += len(upstream[i].feeds) * (len(process.tasks) + 20)
		if p.steps > maxInferenceSteps {
			return errLongInference
		}
	}
	if len(undrawn) == len(processes) {
		return fmt.Errorf("the DAG %s has none of its processes, such as %.80q; is it of another pipeline?",
			dagPath, undrawn[0])
	} else if undrawn != nil {
		d.warnf("the DAG %s lacks %s, whose tasks therefore wait for none", dagPath, gen.QuotedNames(undrawn, ", "))
	}
	m := newMatching(tasks, processes, upstream, d.recorded > 0)
	m.merged = p.isInexact()
	m.settleDoubts()
	for child := range processes {
		m.matchProcess(child)
		if len(m.waits) > maxWaits {
			return errLongInference
		}
	}
	for t := range d.record {
		d.record[t].fed = m.fed[t]
	}
	return d.addWaits(m, dagPath)
}

// timing is when a task had its inputs at the latest, when it was submitted, and when it completed.
type timing struct{ ready, submit, done, work float64 }

// taskSet is some tasks of one process.
type taskSet struct{ byReady, byDone []int32 }

// taggedTasks is a process's tasks: all of them, and those of each tag.
type taggedTasks struct {
	all   taskSet
	tags  []string
	byTag map[string]taskSet
}

// matching finds the tasks that each task waited for.
type matching struct {
	times    []timing
	tasks    []taggedTasks // by process
	upstream []inputs      // by process
	merged   bool          // the drawing has nodes that stand for several

	waits        []wait
	fed, matched []bool // by task: it must have a parent; it has one
}

func newMatching(tasks []attempt, processes []process, upstream []inputs, timed bool) *matching {
	m := &matching{upstream: upstream, fed: make([]bool, len(tasks)), matched: make([]bool, len(tasks))}
	for _, a := range tasks {
		t := timing{a.ready, a.submit, a.complete, max(a.work, 0)}
		if !timed { // only the order is known
			moment := a.number * secondsADay
			t = timing{ready: moment, submit: moment, done: moment + secondsADay/2}
		}
		m.times = append(m.times, t)
	}
	m.sortTasks(tasks, processes)
	if !m.trustsReadiness() {
		for t := range m.times {
			m.times[t].ready = m.times[t].submit
		}
		m.sortTasks(tasks, processes)
	}
	return m
}

func (m *matching) sortTasks(tasks []attempt, processes []process) {
	m.tasks = make([]taggedTasks, len(processes))
	for i, p := range processes {
		tagged := taggedTasks{all: m.newSet(p.tasks), byTag: map[string]taskSet{}}
		members := map[string][]int32{}
		for _, t := range p.tasks {
			tag := tasks[t].tag
			if members[tag] == nil {
				tagged.tags = append(tagged.tags, tag)
			}
			members[tag] = append(members[tag], t)
		}
		for tag, list := range members {
			tagged.byTag[tag] = m.newSet(list)
		}
		m.tasks[i] = tagged
	}
}

func (m *matching) newSet(tasks []int32) taskSet {
	s := taskSet{slices.Clone(tasks), slices.Clone(tasks)}
	slices.SortStableFunc(s.byReady, func(a, b int32) int { return cmp.Compare(m.times[a].ready, m.times[b].ready) })
	slices.SortStableFunc(s.byDone, func(a, b int32) int { return cmp.Compare(m.times[a].done, m.times[b].done) })
	return s
}

// trustsReadiness tests the task_ids against the sure dependencies, since a trace may have been renumbered.
func (m *matching) trustsReadiness() bool {
	checked, contradicted := 0, 0
	for child, in := range m.upstream {
		for _, f := range in.feeds {
			for _, g := range m.groups(child, f) {
				if f.routes&direct == 0 && !g.tagged || f.isDoubtful() {
					continue
				}
				first, parent := m.times[g.children[0]], m.times[g.parents[0]]
				checked++
				if first.ready < parent.done-clockSlack(parent.work) && first.submit >= parent.done-submitSlack {
					contradicted++
				}
			}
		}
	}
	return 20*contradicted <= checked
}

// group is some children in the order of their readiness, and their possible parents in that of their completion.
type group struct {
	children, parents []int32
	tagged            bool
}

// groups returns a group for each tag that two processes share, or one of all their tasks if they share none.
func (m *matching) groups(child int, f feed) (groups []group) {
	children, parents := m.tasks[child], m.tasks[f.process]
	for _, tag := range children.tags {
		if same, shared := parents.byTag[tag]; shared && tag != "" {
			groups = append(groups, group{children.byTag[tag].byReady, same.byDone, true})
		}
	}
	if groups == nil {
		return []group{{children.all.byReady, parents.all.byDone, false}}
	}
	return groups
}

func (m *matching) matchProcess(child int) {
	in := m.upstream[child]
	var sharing []feed
	for _, f := range in.feeds {
		groups := m.groups(child, f)
		for _, g := range groups {
			m.matchGroup(g, f)
		}
		if groups[0].tagged {
			sharing = append(sharing, f)
		}
	}
	m.matchStrays(child, sharing)
	sure := slices.ContainsFunc(in.feeds, func(f feed) bool { return !f.isDoubtful() })
	for _, tag := range m.tasks[child].tags {
		for _, t := range m.tasks[child].byTag[tag].byReady {
			m.fed[t] = m.fed[t] || sure && !in.mixed
			if !m.matched[t] {
				m.matchOrphan(t, tag, in)
			}
		}
	}
}

// doneBy counts the parents that had completed by a moment.
func (m *matching) doneBy(parents []int32, moment float64) int {
	return sort.Search(len(parents), func(i int) bool { return m.times[parents[i]].done > moment+submitSlack })
}

// precedes reports whether a parent completed by a moment, but for the skew of the clocks.
func (m *matching) precedes(parent int32, moment float64) bool {
	return m.times[parent].done <= moment+clockSlack(m.times[parent].work)
}

func (m *matching) matchGroup(g group, f feed) {
	if m.isOneToMany(g, f) {
		share := len(g.children) / len(g.parents)
		for k, child := range g.children {
			m.add(wait{child: child, parents: g.parents[k/share:][:1], siblings: 1}, g, f, byOrder)
		}
		return
	}
	// The graph outranks the clocks where it leaves no choice, or where they differ by little.
	const maxSkew = 300
	first, parent := m.times[g.children[0]], g.parents[0]
	needsOne := f.routes&direct != 0 || m.precedes(parent, first.ready) || g.tagged &&
		(m.precedes(parent, first.submit) || len(g.children) == 1 && m.times[parent].done <= first.submit+maxSkew)
	seen := 0
	for k, child := range g.children {
		moment := m.times[child].ready
		if len(g.children) == 1 && !f.isDoubtful() { // it gathers
			moment = m.times[child].submit
		}
		count := m.doneBy(g.parents, moment)
		for k == len(g.children)-1 && count < len(g.parents) && m.precedes(g.parents[count], moment) {
			count++
		}
		if count == 0 && needsOne {
			count = max(m.doneBy(g.parents, m.times[child].submit), 1)
		}
		m.fed[child] = m.fed[child] || g.tagged && len(g.children) == 1
		if count > 0 {
			m.add(wait{child: child, parents: g.parents[:count], seen: seen, siblings: len(g.children)}, g, f, byTime)
			seen = max(seen, count)
		}
	}
}

// isOneToMany reports whether each parent has as many children of its own. A channel is a queue, so the first parent
// to complete then feeds the first children. An operator may instead have waited for all, unless a child was early.
func (m *matching) isOneToMany(g group, f feed) bool {
	if len(g.parents) == 1 || len(g.children)%len(g.parents) != 0 {
		return false
	}
	onlyDirect := f.routes&(direct|operated) == direct
	if !onlyDirect && m.precedes(g.parents[len(g.parents)-1], m.times[g.children[0]].ready) {
		return false
	}
	for k, parent := range g.parents {
		if !m.precedes(parent, m.times[g.children[k*len(g.children)/len(g.parents)]].ready) {
			return false
		}
	}
	return true
}

// matchStrays serves the children whose tag an upstream process lacks, though it has others'. They wait for its tasks
// whose tag no child has, as a sample does for its lanes. If there are none, only a child with no parent waits.
func (m *matching) matchStrays(child int, feeds []feed) {
	children := m.tasks[child]
	for _, f := range feeds {
		parents := m.tasks[f.process]
		var unclaimed []int32
		for _, tag := range parents.tags {
			if _, claimed := children.byTag[tag]; !claimed || tag == "" {
				unclaimed = append(unclaimed, parents.byTag[tag].byDone...)
			}
		}
		var strays []int32
		for _, tag := range children.tags {
			if _, served := parents.byTag[tag]; served && tag != "" {
				continue
			}
			for _, t := range children.byTag[tag].byReady {
				if unclaimed != nil || !m.matched[t] && !f.isDoubtful() {
					strays = append(strays, t)
				}
			}
		}
		if strays == nil {
			continue
		}
		g := group{children: m.newSet(strays).byReady, parents: parents.all.byDone}
		if unclaimed != nil {
			g.parents = m.newSet(unclaimed).byDone
		}
		m.matchGroup(g, f)
	}
}

func (m *matching) add(w wait, g group, f feed, basis basis) {
	w.basis = basis
	w.doubtful = f.isDoubtful()
	if g.tagged {
		w.basis = byTag
	}
	m.waits = append(m.waits, w)
	m.fed[w.child], m.matched[w.child] = true, true
}
