package placement

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

const (
	nodeFeatures      = 8
	candidateFeatures = 3
	optionFeatures    = 8
	stateFeatures     = 2
)

// view holds what the policy sees. Every feature is relative to the instance, so that one policy serves all sizes.
type view struct {
	nodes, candidates, options []float32
	state                      [stateFeatures]float32
	ids                        []int32
	waiting                    []int32 // each task's predecessors that are not yet placed
}

// squash maps [0, ∞) onto [0, 1), with half at one half.
func squash(v, half float64) float32 { return float32(v / (v + half)) }

func flag01(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

func (e *episode) startView() {
	in, v := e.instance, &e.view
	tasks := len(in.data.Work)
	v.nodes, v.waiting = make([]float32, 0, tasks*nodeFeatures), make([]int32, tasks)
	meanWork := max(in.whole.work/in.whole.tasks, tieBreak)
	for t, work := range in.data.Work {
		before, after := len(in.predecessors.of(t)), len(in.successors.of(t))
		v.waiting[t] = int32(before)
		v.nodes = append(v.nodes,
			2*squash(work, meanWork), 2*squash(float64(before), 2), 2*squash(float64(after), 2), flag01(before == 0),
			float32(in.rest[t].tasks)/float32(in.length), float32(t)/float32(tasks),
			0, 0) // set by notePlaced
	}

	hosts := e.plan.hosts
	v.ids, v.options = make([]int32, len(hosts)), make([]float32, len(hosts)*optionFeatures)
	best, nearest := hosts[e.plan.at[0]].price(in.whole), hosts[0].perHop
	for _, h := range hosts {
		nearest = min(nearest, h.perHop)
	}
	for i, h := range hosts {
		v.ids[i] = h.device
		row, excess := v.options[i*optionFeatures:], (h.price(in.whole)-best)/in.whole.tasks
		row[5], row[6], row[7] = squash(excess, e.unit/50), squash(excess, e.unit), squash(h.perHop-nearest, 4*e.unit)
	}
}

func (e *episode) notePlaced(task int32, host int) {
	row := e.view.nodes[int(task)*nodeFeatures:]
	row[6], row[7] = 1, e.view.options[host*optionFeatures+6]
	for _, s := range e.instance.successors.of(int(task)) {
		e.view.waiting[s]--
	}
}

func (e *episode) Graph() envs.Graph {
	return envs.Graph{Nodes: len(e.instance.data.Work), Features: e.view.nodes, Edges: e.instance.data.Edges}
}

func (e *episode) Candidates() envs.Candidates {
	v := &e.view
	v.candidates = v.candidates[:0]
	var slack float64
	for _, task := range e.next {
		own := e.slack[e.instance.job(task)]
		slack += own
		v.candidates = append(v.candidates,
			flag01(v.waiting[task] > 0), squash(own, e.unit), v.options[int(e.plan.at[task])*optionFeatures+6])
	}
	v.state = [stateFeatures]float32{1 - float32(e.placed)/float32(len(v.waiting)), squash(slack/float64(len(e.slack)), e.unit)}
	return envs.Candidates{Nodes: e.next, Features: v.candidates, State: v.state[:]}
}

func (e *episode) Options(candidate int) envs.Options {
	task := e.next[candidate]
	rest, own := e.priceRest(task), e.ownPrices
	e.plan.priceTask(own, task)
	bestRest, bestOwn := slices.Min(rest), slices.Min(own)
	for i := range rest {
		row := e.view.options[i*optionFeatures:][:optionFeatures]
		row[0], row[1], row[2] = squash(rest[i]-bestRest, e.unit/10), squash(rest[i]-bestRest, 2*e.unit), squash(rest[i]-bestRest, 40*e.unit)
		row[3], row[4] = squash(own[i]-bestOwn, 4*e.unit), flag01(int32(i) == e.plan.at[task])
	}
	return envs.Options{IDs: e.view.ids, Features: e.view.options}
}
