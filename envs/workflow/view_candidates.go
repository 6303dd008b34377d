package workflow

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// leaders holds the extremes over the candidates, which each one is compared with.
type leaders struct {
	start, finish, net     float64 // the least
	end, tail, depth, rank float64 // the most
}

// net is a candidate's least regret, without the worth of the work that it gets done.
func (e *episode) net(p *prospect) float64 {
	return e.perCost*p.best.charge + e.outlook.devices[p.best.device].rent*e.taken(p.best) - e.outlook.workValue*p.task.work
}

func (e *episode) leaders() leaders {
	l := leaders{start: math.Inf(1), finish: math.Inf(1), net: math.Inf(1)}
	for _, p := range e.window.prospects {
		l.start, l.finish, l.net = min(l.start, p.best.Start), min(l.finish, p.best.Finish), min(l.net, e.net(p))
		l.end, l.tail = max(l.end, p.best.Finish+p.tail), max(l.tail, p.tail+p.task.work*e.pace)
		l.depth, l.rank = max(l.depth, p.task.depth), max(l.rank, p.task.rank)
	}
	return l
}

func (e *episode) Candidates() envs.Candidates {
	v, l, tick, horizon, crumb := &e.view, e.leaders(), e.tick, e.horizon(), e.crumb()
	v.tasks, v.candidates = v.tasks[:0], v.candidates[:0]
	lean, left := feature.Lean(e.weight), feature.Portion(e.remaining, e.instance.totalWork)
	for _, p := range e.window.prospects {
		o, t := p.best, p.task
		end, second := o.Finish+p.tail, float32(1)
		if !math.IsInf(p.runnerUp, 1) {
			second = feature.Squash(p.runnerUp-o.regret, crumb)
		}
		v.tasks = append(v.tasks, p.index)
		v.candidates = append(v.candidates,
			lean, left,
			feature.Squash(o.Start-l.start, tick/8), feature.Squash(o.Start-l.start, tick), feature.Squash(p.start-e.outlook.frontier, tick/2),
			feature.Squash(o.Finish-l.finish, tick), feature.Squash(o.Start-l.finish, tick/2), feature.Squash(o.Start-p.arrival, tick),
			feature.Squash(l.end-end, tick), feature.Squash(e.outlook.makespan-end, horizon/4),
			feature.Squash(l.rank-t.rank, tick/4), feature.Portion(t.rank, l.rank), feature.Portion(p.tail, l.tail), feature.Portion(t.depth, l.depth),
			feature.Contrast(o.length, tick), feature.Squash(o.length-t.shortest, tick/2),
			feature.Squash(e.idle(o), tick/4), feature.Squash(e.waste(o), crumb/8), e.fillsGap(o), feature.Squash(e.net(p)-l.net, crumb), second)
		v.candidates = e.describeRivals(v.candidates, p, l.end)
		v.candidates = e.describeRoute(v.candidates, p, l.end)
	}
	e.describeState()
	return envs.Candidates{Nodes: v.tasks, Features: v.candidates, State: v.state}
}

// describeRivals compares a candidate with the others that want its device at the same time. latest is the end of
// the longest path of any candidate.
func (e *episode) describeRivals(row []float32, p *prospect, latest float64) []float32 {
	own, device := p.best, &e.outlook.devices[p.best.device]
	var count, tail, pushed float64 // pushed is the latest end of a rival that has to wait
	shortest, deferred := math.Inf(1), math.Inf(1)
	for i := 0; device.demand > 1 && i < len(e.window.prospects); i++ {
		rival := e.window.prospects[i]
		if o := rival.best; rival != p && o.device == own.device && o.Start < own.Finish && own.Start < o.Finish {
			count++
			tail, pushed = max(tail, rival.tail), max(pushed, own.Finish+o.length+rival.tail)
			shortest, deferred = min(shortest, o.length), min(deferred, o.Finish+own.length+p.tail)
		}
	}
	if count == 0 {
		return append(row, 0, 0, 0, 0, 0)
	}
	return append(row, feature.Squash(count, 1), feature.Squash(pushed-latest, e.tick), feature.Squash(deferred-pushed, e.tick),
		feature.Squash(p.tail-tail, 2*e.tick), feature.Squash(own.length-shortest, e.tick))
}

// describeRoute shows, where there is a table, how busy the devices are that a candidate and its heirs will need,
// and whether another candidate's heir is about to need its own.
func (e *episode) describeRoute(row []float32, p *prospect, latest float64) []float32 {
	in, own, scale := e.instance, p.best, e.horizon()/4
	var route [8]float32
	if in.balance == nil {
		return append(row, route[:]...)
	}
	route[0], route[1] = 1-feature.Squash(e.slack(own.device), scale), feature.Squash(e.outlook.devices[own.device].queue-own.length, e.tick)
	if next := p.task.heir; next >= 0 {
		home := in.balance.homes[next]
		device := &e.outlook.devices[home]
		route[2], route[3] = 1-feature.Squash(e.slack(home), scale), feature.Squash(device.free+device.queue-own.Finish, e.tick)
		route[4] = feature.Contrast(in.Duration(next, home), e.tick)
		if after := in.tasks[next].heir; after >= 0 {
			route[5] = 1 - feature.Squash(e.slack(in.balance.homes[after]), scale)
		}
	}
	var pushed, blocked float64
	for _, other := range e.window.prospects {
		if next := other.task.heir; next >= 0 && in.balance.homes[next] == own.device && other != p && other.best.Finish < own.Finish {
			pushed, blocked = max(pushed, own.Finish+other.tail), max(blocked, own.Finish-other.best.Finish)
		}
	}
	if blocked > 0 {
		route[6], route[7] = 1+feature.Squash(pushed-latest, e.tick), feature.Squash(blocked, e.tick)
	}
	return append(row, route[:]...)
}
