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
	familyNode
	setupNode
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

// shopContentOf hashes a whole shop, however its jobs, machines and families are numbered.
func shopContentOf(s *Shop) string {
	type edge struct {
		from, to int
		label    graphhash.Label
	}
	var edges []edge
	member := graphhash.LabelOf(memberEdge)
	families := s.familyNumbers() // each is the index of its node
	nodes := slices.Repeat([]graphhash.Label{graphhash.LabelOf(familyNode)}, len(families)+1)
	firstMachine := len(nodes)
	machines := map[string]int{}
	for _, m := range s.Machines {
		machines[m.Name] = len(nodes)
		edges = append(edges, edge{int(families[m.Family]), len(nodes), member})
		nodes = append(nodes, graphhash.LabelOf(deviceNode, m.Power, m.IdlePower, m.Available))
	}
	for _, row := range s.Setups {
		edges = append(edges, edge{int(families[row.From]), len(nodes), member}, edge{len(nodes), int(families[row.To]), member})
		if row.Machine != "" {
			edges = append(edges, edge{machines[row.Machine], len(nodes), member})
		}
		nodes = append(nodes, graphhash.LabelOf(setupNode, row.Duration))
	}
	for j := range s.Jobs {
		job := &s.Jobs[j]
		edges = append(edges, edge{int(families[job.FamilyName()]), len(nodes), member})
		nodes = append(nodes, graphhash.LabelOf(jobNode, job.Release, min(job.DueTime(), 2*MaxQuantity), job.Weight))
		for _, operation := range job.Operations {
			edges = append(edges, edge{len(nodes) - 1, len(nodes), graphhash.LabelOf(dependencyEdge)})
			for _, mode := range operation.Modes {
				label := graphhash.LabelOf(durationEdge, mode.Duration, mode.Cost)
				edges = append(edges, edge{len(nodes), firstMachine + mode.Machine, label})
			}
			nodes = append(nodes, graphhash.LabelOf(taskNode))
		}
	}
	return graphhash.Sum(nodes, func(visit func(from, to int, label graphhash.Label)) {
		for _, e := range edges {
			visit(e.from, e.to, e.label)
		}
	})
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
	firstJob := len(nodes)
	jobs := jobsOf(p)
	nodes = append(nodes, slices.Repeat([]graphhash.Label{graphhash.LabelOf(jobNode)}, p.Jobs)...)
	dependency := graphhash.LabelOf(dependencyEdge)
	member := graphhash.LabelOf(memberEdge)
	return graphhash.Sum(nodes, func(visit func(from, to int, label graphhash.Label)) {
		for _, e := range p.Edges {
			visit(int(e.From), int(e.To), dependency)
		}
		for t, job := range jobs {
			visit(firstJob+int(job), t, member)
		}
	})
}
