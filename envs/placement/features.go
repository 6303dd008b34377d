package placement

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

const (
	nodeFeatures      = 8
	candidateFeatures = 6
	optionFeatures    = 9
	stateFeatures     = 2
)

// view holds what the policy sees. Every feature is relative to the instance, so that one policy serves all sizes.
type view struct {
	nodes, candidates, options []float32
	state                      [stateFeatures]float32
	ids                        []int32
	traits                     []traits   // of each host, and then of the pool
	prospects                  []prospect // of each job
	stale                      bool       // the prospects are out of date
	waiting                    []int32    // each task's predecessors that are not yet placed
	outdated                   []int32    // tasks whose features, if they are candidates, have changed
}

// traits compare a host with the best one, and hold for a whole episode.
type traits struct{ slightlyDearer, dearer, further float32 }

// prospect is zero for a job that has begun. Otherwise it says what the plan would gain by beginning the job on
// its best host, and how much worse the second best is.
type prospect struct{ waits, gain, regret float32 }

func (e *episode) startView() {
	in, v := e.instance, &e.view
	v.nodes, v.waiting = make([]float32, 0, in.Tasks()*nodeFeatures), make([]int32, in.Tasks())
	meanWork := max(in.whole.work/in.whole.tasks, math.SmallestNonzeroFloat64)
	for t, work := range in.data.Work {
		before, after := len(in.predecessors.Of(int32(t))), len(in.successors.Of(int32(t)))
		v.waiting[t] = int32(before)
		v.nodes = append(v.nodes,
			2*feature.Squash(work, meanWork), 2*feature.Squash(float64(before), 2), 2*feature.Squash(float64(after), 2), feature.Flag(before == 0),
			float32(in.rest[t].tasks)/float32(in.length), float32(t)/float32(in.Tasks()),
			0, 0) // set by notePlaced
	}

	v.prospects, v.stale = make([]prospect, in.data.Jobs), true
	v.candidates = make([]float32, in.data.Jobs*candidateFeatures)
	hosts := e.plan.hosts
	best, nearest := slices.Min(e.plan.rates), hosts[0].perHop
	for _, h := range hosts {
		nearest = min(nearest, h.perHop)
	}
	v.traits = make([]traits, len(hosts)+1)
	for i, h := range hosts {
		excess := e.plan.rates[i] - best
		v.traits[i] = traits{feature.Squash(excess, e.unit/50), feature.Squash(excess, e.unit), feature.Squash(h.perHop-nearest, 4*e.unit)}
	}
}

// notePlaced follows a step. The candidate has moved on to its job's next task, or is gone.
func (e *episode) notePlaced(candidate int, task, host int32) {
	v := &e.view
	row := v.nodes[int(task)*nodeFeatures:]
	if job := e.instance.job(task); int(task) == job*e.instance.length {
		v.prospects[job], v.stale = prospect{}, true
	}
	row[6], row[7] = 1, v.traits[host].dearer
	if len(v.candidates) > len(e.next)*candidateFeatures {
		v.candidates = slices.Delete(v.candidates, candidate*candidateFeatures, (candidate+1)*candidateFeatures)
	}
	v.outdated = append(v.outdated, task+1)
	for _, s := range e.instance.successors.Of(task) {
		if v.waiting[s]--; s != task+1 {
			v.outdated = append(v.outdated, s)
		}
	}
}

func (e *episode) Graph() envs.Graph {
	return envs.Graph{Nodes: e.instance.Tasks(), Features: e.view.nodes, Edges: e.instance.data.Edges}
}

// describeCandidate rewrites one candidate's features.
func (e *episode) describeCandidate(candidate int) {
	v, task := &e.view, e.next[candidate]
	job := e.instance.job(task)
	p := v.prospects[job]
	*(*[candidateFeatures]float32)(v.candidates[candidate*candidateFeatures:]) = [...]float32{
		feature.Flag(v.waiting[task] > 0), feature.Squash(e.slack[job], e.unit), v.traits[e.plan.at[task]].dearer, p.waits, p.gain, p.regret,
	}
}

func (e *episode) Candidates() envs.Candidates {
	v := &e.view
	if v.stale {
		e.survey()
	}
	for _, task := range v.outdated {
		if candidate, offered := slices.BinarySearch(e.next, task); offered {
			e.describeCandidate(candidate)
		}
	}
	v.outdated = v.outdated[:0]
	var slack float64
	for _, own := range e.slack {
		slack += own
	}
	v.state = [stateFeatures]float32{1 - float32(e.placed)/float32(len(v.waiting)), feature.Squash(slack/float64(len(e.slack)), e.unit)}
	return envs.Candidates{Nodes: e.next, Features: v.candidates, State: v.state[:]}
}

func (e *episode) Options(candidate int) envs.Options {
	v, task := &e.view, e.next[candidate]
	rest, own := e.priceRest(task), e.ownPrices
	e.plan.priceTask(own, task)
	bestRest, bestOwn := e.lowest(rest), e.lowest(own)
	v.ids, v.options = v.ids[:0], v.options[:0]
	for _, h := range e.open {
		var taken float32
		if pool := e.plan.pool; pool != nil {
			taken = float32(min(pool.held[h]/pool.limit[h], 2))
		}
		gap, t := rest[h]-bestRest, v.traits[h]
		v.ids = append(v.ids, e.plan.hosts[h].device)
		v.options = append(v.options,
			feature.Squash(gap, e.unit/10), feature.Squash(gap, 2*e.unit), feature.Squash(gap, 40*e.unit), feature.Squash(own[h]-bestOwn, 4*e.unit),
			feature.Flag(h == e.plan.at[task]), taken, t.slightlyDearer, t.dearer, t.further)
	}
	return envs.Options{IDs: v.ids, Features: v.options}
}

// survey works out the prospects of the jobs that have not begun. They change little but when another begins.
func (e *episode) survey() {
	in := e.instance
	for candidate, task := range e.next {
		job := in.job(task)
		if int(task) != job*in.length {
			continue
		}
		prices, best, second := e.priceRest(task), math.Inf(1), math.Inf(1)
		for _, h := range e.open {
			best, second = min(best, prices[h]), min(second, max(best, prices[h]))
		}
		if len(e.open) == 1 {
			second = best
		}
		e.view.prospects[job] = prospect{waits: 1, gain: feature.Squash(prices[e.plan.at[task]]-best, 4*e.unit), regret: feature.Squash(second-best, 2*e.unit)}
		e.describeCandidate(candidate)
	}
	e.view.stale = false
}
