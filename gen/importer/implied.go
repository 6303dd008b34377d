package importer

import (
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// impliedParent is the only task that writes a file, which a task reads without naming it as a parent.
type impliedParent struct {
	parent, child int32
	file          string
}

// addImpliedParents makes a task wait for the one task that writes its input, as Pegasus does since 4.4. It leaves
// out a parent that would close a cycle: the file was then there from the start, and is overwritten later.
func (d *draft) addImpliedParents(f *fileFlow) {
	implied := f.impliedParents()
	if implied == nil {
		return
	}
	cycleOf := f.cycles(implied)
	added, overwritten := map[string]bool{}, map[string]bool{}
	for _, p := range implied {
		if cycleOf[p.parent] == cycleOf[p.child] {
			overwritten[p.file] = true
		} else {
			f.parents[p.child] = append(f.parents[p.child], p.parent)
			added[p.file] = true
		}
	}
	d.warnOfFiles("tasks wait for the one task that writes their input, though they do not name it as a parent", added)
	d.warnOfFiles("tasks do not wait for the one task that writes their input, since that would form a cycle",
		overwritten)
}

func (f *fileFlow) impliedParents() (implied []impliedParent) {
	latestChild := slices.Repeat([]int{-1}, len(f.parents))
	for child, parents := range f.parents {
		latestChild[child] = child // a task does not wait for itself
		for _, parent := range parents {
			latestChild[parent] = child
		}
		for _, file := range f.reads[child] {
			if writers := f.writers[file]; len(writers) == 1 && latestChild[writers[0].task] != child {
				implied = append(implied, impliedParent{writers[0].task, int32(child), file})
			}
		}
	}
	return implied
}

// cycles numbers the tasks so that two have the same number if, with the implied parents, each waits for the other.
func (f *fileFlow) cycles(implied []impliedParent) []int {
	graph := simple.NewDirectedGraph()
	join := func(parent, child int32) {
		if parent != child {
			graph.SetEdge(simple.Edge{F: simple.Node(parent), T: simple.Node(child)})
		}
	}
	for child, parents := range f.parents {
		for _, parent := range parents {
			join(parent, int32(child))
		}
	}
	for _, p := range implied {
		join(p.parent, p.child)
	}
	return components(graph, len(f.parents))
}

// components numbers the nodes below a count by their strongly connected components.
func components(graph *simple.DirectedGraph, count int) []int {
	componentOf := make([]int, count)
	for i, component := range topo.TarjanSCC(graph) {
		for _, node := range component {
			componentOf[node.ID()] = i
		}
	}
	return componentOf
}
