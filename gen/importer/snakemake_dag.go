package importer

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

const snakemakeGraph = "snakemake_dag"

// jobIndex finds the last record of a job.
type jobIndex struct {
	wildcards map[string][]string // by rule, their names in order
	byValues  map[string]*job     // by the rule and the wildcards' values
	byID      map[string]*job
}

func newJobIndex(runs []*snakemakeRun) jobIndex {
	index := jobIndex{map[string][]string{}, map[string]*job{}, map[string]*job{}}
	for _, run := range runs {
		for _, j := range run.jobs {
			if index.byID[j.id] = j; !j.hidden {
				index.wildcards[j.rule] = slices.Sorted(maps.Keys(j.wildcards))
				index.byValues[index.key(j.rule, j.wildcards)] = j
			}
		}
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

// find returns the record of a node with a rule and wildcards, or else of its id where the wildcards cannot tell.
func (index jobIndex) find(id, rule string, values map[string]string) *job {
	names, logged := index.wildcards[rule]
	if logged && !slices.ContainsFunc(names, func(name string) bool { return values[name] == "" }) {
		return index.byValues[index.key(rule, values)]
	}
	if j := index.byID[id]; j != nil && (j.rule == rule || j.rule == "") {
		return j
	}
	return nil
}

// matchJobs returns a job for each node of Snakemake's DAG, which has no run if no log has it. A label lists only the
// wildcards that no parent has, so the others come down the graph.
func (d *draft) matchJobs(g *drawing, runs []*snakemakeRun) ([]*job, error) {
	order, err := g.parentsFirst()
	if err != nil {
		return nil, err
	}
	index, jobs, matched := newJobIndex(runs), make([]*job, len(g.nodes)), false
	for _, i := range order {
		node := g.nodes[i]
		rule, own, _ := strings.Cut(node.label, "\n")
		values := map[string]string{}
		for _, parent := range node.parents {
			for name, value := range jobs[parent].wildcards {
				if other, seen := values[name]; seen && other != value {
					value = ""
				}
				values[name] = value
			}
		}
		for line := range strings.SplitSeq(own, "\n") {
			if name, value, found := strings.Cut(line, ": "); found {
				values[name] = value
			}
		}
		var j job
		if record := index.find(node.id, rule, values); record != nil {
			j, matched = *record, true
		}
		if j.id, j.rule = node.id, rule; j.run == nil || j.hidden {
			j.wildcards = values
		}
		jobs[i] = &j
	}
	if !matched {
		return nil, errors.New("no job of the DAG is in the log; are they of the same pipeline and targets?")
	}
	d.notef("took the jobs and their dependencies from the DAG, and the runtimes from the log; no dependency " +
		"carries data")
	return jobs, nil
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

var errRuleGraph = errors.New("the DAG has a cycle; draw it with snakemake --dag, and not --rulegraph")

// connectDrawn adds a drawing's edges, where each node is the task of the same index.
func (d *draft) connectDrawn(g *drawing) error {
	for child, node := range g.nodes {
		slices.Sort(node.parents)
		for _, parent := range slices.Compact(node.parents) {
			if err := d.addDependency(parent, int32(child), 0); err != nil {
				return err
			}
		}
	}
	return nil
}
