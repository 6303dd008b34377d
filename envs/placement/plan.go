package placement

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// tieBreak is the most that an objective with no weight adds to a price, as a share of the other objective. At
// weights 100 and 010 it decides between devices that are equal in the one that counts.
const tieBreak = 1e-3

// priceWeights returns the weights of time and of cost in the look-ahead.
func priceWeights(in *Instance, weight envs.Goal) (time, cost float64) {
	time, cost = weight.Weights.Time, weight.Weights.Cost
	if time > 0 && cost > 0 {
		return time, cost
	}
	low := in.whole.on(in.data.Devices[0])
	high := envs.Objectives{}
	for _, d := range in.data.Devices {
		o := in.whole.on(d)
		low.Time, low.Cost = min(low.Time, o.Time), min(low.Cost, o.Cost)
		high.Time, high.Cost = max(high.Time, o.Time), max(high.Cost, o.Cost)
	}
	small := func(counted, other float64) float64 {
		if counted == 0 || other == 0 {
			return tieBreak * tieBreak
		}
		return tieBreak * counted / other
	}
	if time == 0 {
		return max(small(low.Cost, high.Time), in.tieWeight()), cost
	}
	return time, small(low.Time, high.Cost)
}

// tieWeight is a weight of time that is too small to favour a dearer device, and large enough to learn from. That
// matters under a capacity, where very many placements share the least cost.
func (in *Instance) tieWeight() float64 {
	if in.tieShare == 0 {
		return 0
	}
	var costs []float64
	var hop float64 // or the most time that a mean task can gain by its device's speed
	for _, d := range in.data.Devices {
		costs = append(costs, d.Cost)
		hop = max(hop, d.Latency, in.whole.work/in.whole.tasks/d.Speed)
	}
	slices.Sort(costs)
	costs = slices.Compact(costs)
	if len(costs) == 1 {
		return in.tieShare * costs[0] / max(hop, 1)
	}
	gap := math.Inf(1)
	for i, cost := range costs[1:] {
		gap = min(gap, cost-costs[i])
	}
	return in.tieShare * gap / cmp.Or(hop, 1)
}

// host is a device that can be offered, with its prices at the episode's weight.
type host struct {
	device                   int32
	perWork, perTask, perHop float64
	free                     float64 // how much more demand can be placed on it
	used                     bool
	previous                 int32 // the previous identical host, or -1
}

func (h *host) price(l load) float64 {
	return l.work*h.perWork + l.tasks*h.perTask + l.roots*h.perHop
}

// newHosts lists the devices worth telling apart. Those with the same speed, cost, latency and limit are
// interchangeable, and two of them are never better than one that could hold the tasks of both. So without a
// capacity the first of a kind stands for all, and with one there is no use for more than can be half filled.
func newHosts(in *Instance, weight envs.Goal) (hosts []host) {
	type kind struct {
		envs.Device
		limit float64
	}
	type members struct{ count, last int32 }
	time, cost := priceWeights(in, weight)
	kinds := make(map[kind]members, min(len(in.data.Devices), 64))
	for index, d := range in.data.Devices {
		k := kind{d, in.limits[index]}
		m, seen := kinds[k]
		if in.tight && index == in.Cloud() {
			seen = false // the pool takes the last host for the cloud
		}
		if !in.usable(index) || (seen && (k.limit == in.ample || float64(m.count)*k.limit >= 2*in.whole.tasks)) {
			continue
		}
		if !seen {
			m.last = -1
		}
		kinds[k] = members{m.count + 1, int32(len(hosts))}
		hosts = append(hosts, host{
			device: int32(index), perWork: time / d.Speed, perTask: cost * d.Cost, perHop: time * d.Latency,
			free: k.limit, previous: m.last,
		})
	}
	return hosts
}

// plan completes a partial placement, so that a choice can be priced by what it commits the episode to. A job's
// unplaced tasks are taken to stay where its latest task went. A job that has not begun is taken to be on the best
// single device or, under a capacity, in the pool. The plan shapes rewards and features; it places nothing.
type plan struct {
	instance      *Instance
	hosts         []host
	pool          *pool     // nil without a capacity; as a host, its index is len(hosts)
	at            []int32   // each task's host, real or planned
	moves         int       // how often that has changed
	edgesTo       []float64 // scratch, by host
	taskPrices    []float64 // each host's price for an average task
	meanTaskPrice float64   // the plan's price for an average task, at the start
}

func newPlan(in *Instance, weight envs.Goal) plan {
	p := plan{instance: in, hosts: newHosts(in, weight)}
	p.edgesTo = make([]float64, len(p.hosts)+1)
	start := len(p.hosts)
	if in.tight {
		p.pool = newPool(in, p.hosts)
		p.taskPrices, p.meanTaskPrice = p.pool.taskPrices, p.pool.meanTaskPrice
	} else {
		for _, h := range p.hosts {
			p.taskPrices = append(p.taskPrices, h.price(in.whole)/in.whole.tasks)
		}
		p.meanTaskPrice = slices.Min(p.taskPrices)
		start = slices.Index(p.taskPrices, p.meanTaskPrice)
	}
	p.at = slices.Repeat([]int32{int32(start)}, in.Tasks())
	return p
}

// boundary gathers the edges between some tasks that move together and the others.
type boundary struct {
	plan     *plan
	incoming float64 // the number of edges that enter
	outgoing float64 // the price of the edges that leave, if none of them ends on the movers' host
}

func (b *boundary) enter(from int32) {
	b.incoming++
	b.plan.edgesTo[b.plan.at[from]]++
}

func (b *boundary) leave(to int32) {
	p := b.plan
	if at := int(p.at[to]); at < len(p.hosts) {
		b.outgoing += p.hosts[at].perHop
	} else {
		b.outgoing += p.pool.mean.perHop
	}
	p.edgesTo[p.at[to]]++
}

// price writes what the movers would cost on each host, and then in the pool.
func (b *boundary) price(prices []float64, movers load) {
	p := b.plan
	for i := range p.hosts {
		h := &p.hosts[i]
		prices[i] = h.price(movers) + b.outgoing + (b.incoming-p.edgesTo[i])*h.perHop
	}
	if p.pool != nil {
		// An edge to the pool ends on a host with the chance of that host's share.
		pooled := len(p.hosts)
		prices[pooled] = p.pool.mean.price(movers) + b.outgoing + b.incoming*p.pool.mean.perHop
		for _, i := range p.pool.order {
			saving := p.pool.shares[i] * p.hosts[i].perHop
			prices[i] -= p.edgesTo[pooled] * saving
			prices[pooled] -= (p.edgesTo[i] + p.edgesTo[pooled]*p.pool.shares[i]) * saving
		}
	}
	clear(p.edgesTo)
}

// priceTask writes, for each host, the part of the plan's objective that depends on one task being there.
func (p *plan) priceTask(prices []float64, task int32) {
	b := boundary{plan: p}
	for _, from := range p.instance.predecessors.Of(task) {
		b.enter(from)
	}
	for _, to := range p.instance.successors.Of(task) {
		b.leave(to)
	}
	b.price(prices, p.instance.own(task))
}

// priceRest is priceTask for a task together with the later tasks of its job, and counts the room that they take.
func (p *plan) priceRest(prices []float64, task int32) {
	in := p.instance
	b := boundary{plan: p}
	job := in.job(task)
	end := in.starts[job+1]
	before := in.predecessors.Of(task)
	if !in.beginsJob(task) && len(before) > 0 && before[len(before)-1] == task-1 {
		b.enter(task - 1)
	}
	for _, e := range in.links.Of(int32(job)) {
		switch from, to := e.From >= task && e.From < end, e.To >= task && e.To < end; {
		case to && !from:
			b.enter(e.From)
		case from && !to:
			b.leave(e.To)
		}
	}
	b.price(prices, in.rest[task])
	if p.pool != nil {
		p.pool.addCongestion(prices, int(p.at[task]), in.rest[task].demand)
	}
}

// moveRest plans a task and the later tasks of its job on a host.
func (p *plan) moveRest(task, host int32) {
	if p.at[task] == host {
		return
	}
	p.moves++
	rest := p.instance.rest[task]
	if p.pool != nil {
		p.pool.move(int(p.at[task]), int(host), rest.demand)
	}
	for t := range int32(rest.tasks) {
		p.at[task+t] = host
	}
}
