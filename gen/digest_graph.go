package gen

import (
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/gen/internal/graphhash"
)

// The kinds of node and edge in an instance's graph. Each is the first number of its label.
const (
	taskNode = iota + 1
	deviceNode
	cloudNode
	jobNode
	dependencyEdge
	durationEdge
	linkEdge
	memberEdge
)

// graphParts are the parts of a workflow that its graph holds.
var graphParts = []string{"work", "edges", "devices", "durations", "requests", "machines", "links"}

// contentOf hashes a whole workflow, however its tasks and devices are numbered. A part that the graph lacks counts
// in its own order, so that two instances which differ there are never taken for one.
func contentOf(w *Workflow) string {
	nodes := make([]graphhash.Label, 0, len(w.Tasks)+len(w.Devices))
	for _, t := range w.Tasks {
		nodes = append(nodes, graphhash.LabelOf(taskNode, t.Work, t.Cores, t.Memory))
	}
	for _, d := range w.Devices {
		nodes = append(nodes, graphhash.LabelOf(deviceNode, d.Speed, d.Price, d.Bandwidth, d.Latency,
			d.Cores, d.Memory, d.Boot, d.Minimum, d.Increment, d.Power, d.Idle))
	}
	firstDevice := len(w.Tasks)
	hash := newDigest()
	fmt.Fprintln(hash, graphhash.Sum(nodes, func(visit func(from, to int, label graphhash.Label)) {
		dependenciesOf(w)(visit)
		for i, seconds := range w.Durations {
			if seconds != Forbidden {
				visit(i/len(w.Devices), firstDevice+i%len(w.Devices), graphhash.LabelOf(durationEdge, seconds))
			}
		}
		for _, l := range w.Links {
			visit(firstDevice+int(l.From), firstDevice+int(l.To), graphhash.LabelOf(linkEdge, l.Bandwidth, l.Latency))
		}
	}))
	for _, part := range workflowParts {
		if !slices.Contains(graphParts, part.key) {
			hash.add(part.key, part.values(w))
		}
	}
	return hash.String()
}

// taskGraphOf hashes a workflow's work and dependencies, however its tasks are numbered.
func taskGraphOf(w *Workflow) string {
	nodes := make([]graphhash.Label, len(w.Tasks))
	for i, t := range w.Tasks {
		nodes[i] = graphhash.LabelOf(taskNode, t.Work)
	}
	return graphhash.Sum(nodes, dependenciesOf(w))
}

func dependenciesOf(w *Workflow) graphhash.Edges {
	return func(visit func(from, to int, label graphhash.Label)) {
		for _, d := range w.Dependencies {
			visit(int(d.Parent), int(d.Child), graphhash.LabelOf(dependencyEdge, d.Bytes))
		}
	}
}

// placementContentOf hashes a placement instance, however its tasks, jobs and fog devices are numbered.
func placementContentOf(p Placement) string {
	var nodes []graphhash.Label
	for t, demand := range demandsOf(p) {
		nodes = append(nodes, graphhash.LabelOf(taskNode, p.Work[t], demand))
	}
	for i, capacity := range capacitiesOf(p) {
		d, kind := p.Devices[i], float64(deviceNode)
		if i == len(p.Devices)-1 {
			kind = cloudNode
		}
		nodes = append(nodes, graphhash.LabelOf(kind, d.Speed, d.Cost, d.Latency, capacity))
	}
	firstJob, jobs := len(nodes), jobsOf(p)
	nodes = append(nodes, slices.Repeat([]graphhash.Label{graphhash.LabelOf(jobNode)}, p.Jobs)...)
	dependency, member := graphhash.LabelOf(dependencyEdge), graphhash.LabelOf(memberEdge)
	return graphhash.Sum(nodes, func(visit func(from, to int, label graphhash.Label)) {
		for _, e := range p.Edges {
			visit(int(e.From), int(e.To), dependency)
		}
		for t, job := range jobs {
			visit(firstJob+int(job), t, member)
		}
	})
}
