package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

const snakemakeGraph = "snakemake_dag"

var errRuleGraph = errors.New("the DAG has a node for each rule, and not for each job; draw it with snakemake --dag, " +
	"and not --rulegraph or --filegraph")

// jobIndex finds the last record of a job that the DAG has.
type jobIndex struct {
	history   *history
	wildcards map[string][]string // by rule, their names in order
	byValues  map[string]*job     // by the rule and the wildcards' values
	hidden    map[string]*job     // by id
}

func newJobIndex(h *history) jobIndex {
	index := jobIndex{h, map[string][]string{}, map[string]*job{}, map[string]*job{}}
	for _, j := range slices.Backward(h.jobs) {
		if j.hidden {
			index.hidden[j.id] = j
			continue
		}
		index.wildcards[j.rule] = slices.Sorted(maps.Keys(j.wildcards))
		index.byValues[index.key(j.rule, j.wildcards)] = j
	}
	return index
}

func (index jobIndex) key(rule string, values map[string]string) string {
	parts := []string{rule}
	for _, name := range index.wildcards[rule] {
		parts = append(parts, values[name])
	}
	return strings.Join(parts, "\n")
}

// find returns the record of a node, or nil. Where its parents disagree on a wildcard, it has the value of one of them,
// and its files tell which.
func (index jobIndex) find(node *job) *job {
	names, logged := index.wildcards[node.rule]
	if !logged {
		if j := index.hidden[node.id]; j != nil && !j.drawn && cmp.Or(j.rule, node.rule) == node.rule {
			return j
		}
		return nil
	}
	if !slices.ContainsFunc(names, func(name string) bool { return node.wildcards[name] == "" }) {
		return index.unclaimed(node.rule, node.wildcards)
	}
	for _, parent := range node.parents {
		values := map[string]string{}
		for _, name := range names {
			values[name] = cmp.Or(node.wildcards[name], parent.wildcards[name])
		}
		if j := index.unclaimed(node.rule, values); j != nil && index.readsFrom(j, node.parents) {
			return j
		}
	}
	return nil
}

func (index jobIndex) unclaimed(rule string, values map[string]string) *job {
	if j := index.byValues[index.key(rule, values)]; j != nil && !j.drawn {
		return j
	}
	return nil
}

// readsFrom reports whether a job reads a file of each of some others whose files are known.
func (index jobIndex) readsFrom(j *job, others []*job) bool {
	parents := jobSet{}
	for _, parent := range index.history.parentsOf(j) {
		parents[parent] = true
	}
	return !slices.ContainsFunc(others, func(other *job) bool { return other.run != nil && !other.hidden && !parents[other] })
}

// drawsRules reports whether a drawing names no wildcard, though a rule in it has some or ran more than once.
func (index jobIndex) drawsRules(g *drawing) bool {
	nodes := map[string]int{}
	for _, node := range g.nodes {
		if strings.HasPrefix(node.label, "<") { // a table of the rule's files
			return true
		}
		if strings.Contains(node.label, "\n") {
			return false
		}
		nodes[node.label]++
	}
	for rule, count := range nodes {
		if len(index.wildcards[rule]) > 0 || index.history.runs[0].planned[rule].jobs > count {
			return true
		}
	}
	return false
}

// drawnJobs returns a job for each node of Snakemake's DAG, and then the jobs of the logs that it lacks.
func (r *snakemakeReader) drawnJobs(g *drawing) ([]*job, error) {
	order, err := g.parentsFirst()
	if err != nil {
		return nil, err
	}
	index := newJobIndex(r.history)
	if index.drawsRules(g) {
		return nil, errRuleGraph
	}
	jobs := make([]*job, len(g.nodes))
	for _, i := range order {
		j := newDrawnJob(g.nodes[i], jobs)
		if record := index.find(j); record != nil {
			record.adopt(j)
			j = record
		}
		jobs[i] = j
	}
	if !slices.ContainsFunc(jobs, func(j *job) bool { return j.run != nil }) {
		return nil, errors.New("no job of the DAG is in the log; are they of the same pipeline and targets?")
	}
	r.notef("took the jobs and their dependencies from the DAG, and the runtimes from the log; no dependency " +
		"carries data")
	return r.addUndrawn(jobs)
}

// newDrawnJob makes a job of a node. A label lists only the wildcards that no parent has, so the others come down the
// graph. One on which the parents disagree is "".
func newDrawnJob(node drawnNode, jobs []*job) *job {
	rule, own, _ := strings.Cut(node.label, "\n")
	j := &job{id: node.id, rule: rule, wildcards: map[string]string{}, drawn: true}
	for _, parent := range node.parents {
		j.parents = append(j.parents, jobs[parent])
		for name, value := range jobs[parent].wildcards {
			if other, seen := j.wildcards[name]; seen && other != value {
				value = ""
			}
			j.wildcards[name] = value
		}
	}
	for line := range strings.SplitSeq(own, "\n") {
		if name, value, found := strings.Cut(line, ": "); found {
			j.wildcards[name] = value
		}
	}
	return j
}

// adopt gives a record what the DAG says of its job.
func (j *job) adopt(node *job) {
	j.id = node.id
	j.rule = node.rule
	j.parents = node.parents
	j.drawn = true
	if j.hidden {
		j.wildcards = node.wildcards
	}
}

// addUndrawn adds jobs that ran and that the DAG lacks. After a run, Snakemake draws no checkpoint, nor what lies before
// it. But a folder's logs also hold samples that have since been dropped, whose rules the DAG still has.
func (r *snakemakeReader) addUndrawn(jobs []*job) ([]*job, error) {
	drawn := jobSet{}
	drawnRules := map[string]bool{}
	for _, j := range jobs {
		drawn[j] = true
		drawnRules[j.rule] = true
	}
	var lacking []*job
	if r.oneLog {
		lacking = slices.Clone(r.history.runs[0].jobs)
	}
	for _, j := range jobs {
		for _, parent := range r.history.parentsOf(j) {
			if parent.checkpoint || !parent.drawn && (r.oneLog || !drawnRules[parent.rule]) {
				j.parents = append(j.parents, parent)
				lacking = append(lacking, parent)
			}
		}
	}
	added, _ := r.history.upstream(drawn, lacking...)
	for j := range r.history.inOrder(added) {
		if j.hidden {
			return nil, fmt.Errorf("the DAG lacks job %s, which has a message in place of its files; draw it with "+
				"snakemake --dag --forceall for the run's targets, and not with --rulegraph", j.id)
		}
		j.parents = r.history.parentsOf(j)
		jobs = append(jobs, j)
	}
	if len(added) > 0 {
		r.notef("the DAG lacks %s that ran, of %s, so their files give their dependencies",
			counted(len(added), "job"), ruleNames(jobs[len(drawn):]))
	}
	maps.Copy(added, drawn)
	if others := leftOut(r.history.runs[0].jobs, added); others != nil {
		r.warnf("left out %s of the last run that the DAG lacks, of %s; for those too, draw it again, or give the "+
			"folder without it", counted(len(others), "job"), ruleNames(others))
	}
	return jobs, nil
}

// estimateUnrecorded gives a job that no log has the figures of its rule's median job.
func (r *snakemakeReader) estimateUnrecorded(jobs []*job) error {
	byRule := map[string][]*job{}
	for _, j := range jobs {
		if j.run != nil {
			byRule[j.rule] = append(byRule[j.rule], j)
		}
	}
	for _, recorded := range byRule {
		slices.SortStableFunc(recorded, func(a, b *job) int { return cmp.Compare(a.seconds(), b.seconds()) })
	}
	var estimated, unknown []*job
	for _, j := range jobs {
		if recorded := byRule[j.rule]; j.run == nil && recorded != nil {
			j.like = recorded[len(recorded)/2]
			estimated = append(estimated, j)
		} else if j.run == nil && j.rule != "all" { // which by custom only names the targets
			unknown = append(unknown, j)
		}
	}
	if estimated != nil {
		r.notef("gave %s that no log has the median runtime of their rule", counted(len(estimated), "job"))
	}
	if unknown == nil {
		return nil
	}
	if !r.options.Partial {
		return fmt.Errorf("%d of %d steps are missing: no log has a job of %s; run those rules at least once, or "+
			"count their jobs as taking no time with --partial", len(unknown), len(jobs), ruleNames(unknown))
	}
	r.warnf("no log has a job of %s, whose jobs therefore take no time", ruleNames(unknown))
	return nil
}

func (g *drawing) parentsFirst() (order []int32, err error) {
	graph := simple.NewDirectedGraph()
	for child := range g.nodes {
		graph.AddNode(simple.Node(child))
	}
	for child, node := range g.nodes {
		for _, parent := range node.parents {
			if int(parent) == child {
				return nil, errRuleGraph
			}
			graph.SetEdge(simple.Edge{F: simple.Node(parent), T: simple.Node(child)})
		}
	}
	sorted, err := topo.Sort(graph)
	if err != nil {
		return nil, errRuleGraph
	}
	for _, node := range sorted {
		order = append(order, int32(node.ID()))
	}
	return order, nil
}
