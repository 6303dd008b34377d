package replay

import (
	"github.com/ppotrain/ppotrain/gen"
)

// graph is what all the simulators of a workflow share. It never changes.
type graph struct {
	w        *gen.Workflow
	parents  [][]gen.Dependency
	children [][]int32
	input    []float64 // bytes, by task
	links    map[[2]int32]gen.Link
	groups   []string
	shapes   []shape
	shapeOf  []int32 // by task
}

// shape is the tasks of a group that ask for the same cores, and are forbidden on the same devices.
type shape struct {
	group   int
	largest int // the task with the most memory
}

func newGraph(w *gen.Workflow) *graph {
	tasks := len(w.Tasks)
	g := &graph{
		w: w, parents: make([][]gen.Dependency, tasks), children: make([][]int32, tasks), input: make([]float64, tasks),
		links: map[[2]int32]gen.Link{},
	}
	for t, task := range w.Tasks {
		g.input[t] = task.External
	}
	for _, d := range w.Dependencies {
		g.parents[d.Child] = append(g.parents[d.Child], d)
		g.children[d.Parent] = append(g.children[d.Parent], d.Child)
		g.input[d.Child] += d.Bytes
	}
	for _, link := range w.Links {
		g.links[[2]int32{link.From, link.To}] = link
	}
	g.findShapes()
	return g
}

func (g *graph) findShapes() {
	type key struct {
		group, forbidden string
		cores            float64
	}
	groups := map[string]int{}
	shapes := map[key]int32{}
	for t, task := range g.w.Tasks {
		k := key{task.GroupName(), g.forbidden(t), task.CoresHeld()}
		if _, seen := groups[k.group]; !seen {
			groups[k.group] = len(g.groups)
			g.groups = append(g.groups, k.group)
		}
		if _, seen := shapes[k]; !seen {
			shapes[k] = int32(len(g.shapes))
			g.shapes = append(g.shapes, shape{groups[k.group], t})
		}
		if s := &g.shapes[shapes[k]]; task.Memory > g.w.Tasks[s.largest].Memory {
			s.largest = t
		}
		g.shapeOf = append(g.shapeOf, shapes[k])
	}
}

// forbidden has a byte for each device, which is 1 where the table of durations forbids a task.
func (g *graph) forbidden(task int) string {
	if g.w.Durations == nil {
		return ""
	}
	marks := make([]byte, len(g.w.Devices))
	for d := range marks {
		if g.w.Durations[task*len(marks)+d] == gen.Forbidden {
			marks[d] = 1
		}
	}
	return string(marks)
}

// seconds returns a task's runtime in a pool, or [gen.Forbidden].
func (g *graph) seconds(task int, p *Pool) float64 {
	if g.w.Durations == nil {
		return g.w.Tasks[task].Work / p.Machine.Speed
	}
	return g.w.Durations[task*len(g.w.Devices)+int(p.Devices[0])]
}
