package importer

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxInferenceSteps bounds the walks through a drawing, and the matching of tasks along them.
const maxInferenceSteps = 100_000_000

var errLongInference = errors.New("the DAG joins too many processes; draw an exact one with -with-dag dag.dot")

// route is a set of the ways in which one process's outputs reach another's inputs. Later ones are less sure.
type route uint8

const (
	// direct passes only operators that make each item of one from every input, so each task has a parent there.
	direct route = 1 << iota
	// operated passes operators that may gather, drop or mix items.
	operated
	// doubtful passes a node that stands for several, or a process that ran no task. It may be no way at all.
	doubtful
)

var (
	directOperators = strings.Fields(`map multiMap flatMap flatten transpose join combine cross merge view dump tap into
		splitCsv splitFasta splitFastq splitJson splitText`)
	otherOperators = strings.Fields(`branch buffer choice collate collect collectFile concat count countFasta countFastq
		countJson countLines distinct filter first groupBy groupTuple ifEmpty last max min mix phase randomSample reduce
		separate set spread sum take toInteger toList toSortedList unique until`)
)

// feed is a process that lies upstream of another, by its index.
type feed struct {
	process int
	routes  route
}

func (f feed) isDoubtful() bool { return f.routes == doubtful }

// inputs is what feeds a process.
type inputs struct {
	feeds []feed
	// unlikely are doubtful feeds that serve only a task with no other parent.
	unlikely []feed
	// mixed says that a channel from outside is mixed with them, so that a task may have no parent.
	mixed bool
}

// pipeline is a drawing with the processes of a trace laid on its nodes.
type pipeline struct {
	*drawing
	nodesOf     [][]int32 // by process; nil if the drawing lacks it
	processesAt [][]int   // by node
	outputs     []int     // by node, how many it has
	// numbers is the order in which Nextflow made the nodes, which puts each after its inputs. It is nil if the ids do
	// not give it.
	numbers []int
	steps   int
}

func newPipeline(g *drawing, processes []process) *pipeline {
	p := &pipeline{drawing: g, processesAt: make([][]int, len(g.nodes)), outputs: make([]int, len(g.nodes))}
	byLabel := map[string][]int32{}
	byShortName := map[string][]int32{}
	mergedIn := map[string][]int32{}
	for i := range g.nodes {
		node := &g.nodes[i]
		slices.Sort(node.parents)
		node.parents = slices.Compact(node.parents)
		for _, parent := range node.parents {
			p.outputs[parent]++
		}
		byLabel[node.label] = append(byLabel[node.label], int32(i))
		byShortName[shortName(node.label)] = append(byShortName[shortName(node.label)], int32(i))
		if node.merged {
			mergedIn[node.scope] = append(mergedIn[node.scope], int32(i))
		}
	}
	delete(byLabel, "")
	for i, process := range processes {
		nodes := labelled(byLabel, process.name)
		// Under dag.depth a node stands for a whole workflow. It has its name, unless that begins with an operator.
		for name := outerName(process.name); nodes == nil && name != ""; name = outerName(name) {
			nodes = labelled(byLabel, name)
		}
		if same := byShortName[shortName(process.name)]; nodes == nil && len(same) == 1 {
			nodes = same
		}
		for name := outerName(process.name); nodes == nil && name != "" && !g.scopes[name]; name = outerName(name) {
			nodes = mergedIn[outerName(name)]
		}
		p.nodesOf = append(p.nodesOf, nodes)
		for _, node := range nodes {
			p.processesAt[node] = append(p.processesAt[node], i)
		}
	}
	p.numbers = g.creationOrder()
	return p
}

// isInexact reports whether any node stands for several operators or processes.
func (p *pipeline) isInexact() bool {
	return slices.ContainsFunc(p.nodes, func(node drawnNode) bool { return node.merged }) ||
		slices.ContainsFunc(p.processesAt, func(processes []int) bool { return len(processes) > 1 })
}

// labelled returns the nodes that have a name. A drawing may leave out the outer workflows, or all of them.
func labelled(byLabel map[string][]int32, name string) []int32 {
	for name != "" && byLabel[name] == nil {
		_, name, _ = strings.Cut(name, ":")
	}
	return byLabel[name]
}

// outerName returns the name of the workflow that holds a process or a workflow.
func outerName(name string) string { return name[:max(strings.LastIndexByte(name, ':'), 0)] }

// creationOrder reads ids such as v12. An edge between two named nodes that runs against them shows another tool's.
func (g *drawing) creationOrder() []int {
	numbers := make([]int, len(g.nodes))
	for i, node := range g.nodes {
		number, err := strconv.Atoi(strings.TrimLeft(node.id, "vp"))
		if err != nil {
			return nil
		}
		numbers[i] = number
	}
	for i, node := range g.nodes {
		for _, parent := range node.parents {
			if node.label != "" && g.nodes[parent].label != "" && numbers[parent] > numbers[i] {
				return nil
			}
		}
	}
	return numbers
}

// visit is a step of the walk from a process towards its inputs.
type visit struct {
	node  int32
	route route
	// bound is the number of the last node on the way that stands for itself. What feeds it has a lower one.
	bound int
}

// inputsOf walks up from a process through channels, operators and processes that ran no task.
func (p *pipeline) inputsOf(child int) (in inputs, err error) {
	routes := map[int]route{}
	var stack []visit
	for _, node := range p.nodesOf[child] {
		stack = append(stack, visit{node, p.entering(node), p.boundAt(node, math.MaxInt)})
		for _, sibling := range p.processesAt[node] {
			if sibling < child {
				routes[sibling] |= doubtful
			}
		}
	}
	widest := map[visit]int{} // the highest bound of each node and route
	for len(stack) > 0 {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		node := p.nodes[at.node]
		p.steps += len(node.parents)
		if p.steps > maxInferenceSteps {
			return in, errLongInference
		}
		for _, parent := range node.parents {
			if p.numbers != nil && node.merged && len(node.parents) > 1 && p.numbers[parent] >= at.bound {
				continue
			}
			for _, process := range p.processesAt[parent] {
				routes[process] |= max(at.route, p.entering(parent))
			}
			if p.processesAt[parent] != nil && !p.nodes[parent].merged {
				continue
			}
			in.mixed = in.mixed || p.nodes[parent].parents == nil && at.route != direct
			next := visit{node: parent, route: max(at.route, p.passing(parent))}
			bound := p.boundAt(parent, at.bound)
			if seen, found := widest[next]; !found || bound > seen {
				widest[next] = bound
				stack = append(stack, visit{parent, next.route, bound})
			}
		}
	}
	delete(routes, child)
	for _, process := range slices.Sorted(maps.Keys(routes)) {
		in.feeds = append(in.feeds, feed{process, routes[process]})
	}
	return in, nil
}

func (p *pipeline) boundAt(node int32, bound int) int {
	if p.numbers == nil || p.nodes[node].merged {
		return bound
	}
	return p.numbers[node]
}

// entering returns the route into or out of the processes at a node. Which of several has an edge is unknown.
func (p *pipeline) entering(node int32) route {
	if len(p.processesAt[node]) > 1 || p.nodes[node].merged {
		return doubtful
	}
	return direct
}

// passing returns the route through a node. Mermaid draws all of a workflow's operators that touch as one node, which
// does not say which of its inputs reach which of its outputs.
func (p *pipeline) passing(index int32) route {
	node := p.nodes[index]
	name := node.operator
	if node.label != "" {
		name = shortName(node.label)
	}
	switch {
	case node.merged && len(node.parents) > 1 && p.outputs[index] > 1:
		return doubtful
	case slices.Contains(directOperators, name):
		return direct
	case node.label == "" || slices.Contains(otherOperators, name):
		return operated
	}
	return doubtful
}
