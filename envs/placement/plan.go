package placement

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// tieBreak is the least weight that the look-ahead gives to either objective. At weights 100 and 010 it makes the
// other objective decide between devices that are equal in the one that counts.
const tieBreak = 1e-6

// host is a device that can be offered, with its prices at the episode's weight.
type host struct {
	device                   int32
	perWork, perTask, perHop float64
}

func (h *host) price(l load) float64 {
	return l.work*h.perWork + l.tasks*h.perTask + l.roots*h.perHop
}

// plan completes a partial placement, so that a choice can be priced by what it commits the episode to. A job's
// unplaced tasks are taken to stay where its latest task went, and a job that has not begun to be on the best
// single device. The plan shapes rewards and features; it places nothing.
type plan struct {
	instance *Instance
	hosts    []host
	at       []int32   // each task's host, real or planned
	edgesTo  []float64 // scratch, by host
}

func newPlan(in *Instance, weight envs.Weight) plan {
	p := plan{instance: in}
	time, cost := max(weight.Time(), tieBreak), max(weight.Cost(), tieBreak)
	// Devices with the same speed, cost and latency are interchangeable, and using two of them is never better
	// than using one, so the first stands for all.
	seen, best := make(map[envs.Device]bool, min(len(in.data.Devices), 64)), 0
	for index, d := range in.data.Devices {
		if seen[d] {
			continue
		}
		seen[d] = true
		h := host{device: int32(index), perWork: time / d.Speed, perTask: cost * d.Cost, perHop: time * d.Latency}
		if p.hosts = append(p.hosts, h); h.price(in.whole) < p.hosts[best].price(in.whole) {
			best = len(p.hosts) - 1
		}
	}
	p.at = slices.Repeat([]int32{int32(best)}, len(in.data.Work))
	p.edgesTo = make([]float64, len(p.hosts))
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
	b.outgoing += b.plan.hosts[b.plan.at[to]].perHop
	b.plan.edgesTo[b.plan.at[to]]++
}

// price writes what the movers would cost on each host.
func (b *boundary) price(prices []float64, movers load) {
	for i := range b.plan.hosts {
		h := &b.plan.hosts[i]
		prices[i] = h.price(movers) + b.outgoing + (b.incoming-b.plan.edgesTo[i])*h.perHop
		b.plan.edgesTo[i] = 0
	}
}

// priceTask writes, for each host, the part of the plan's objective that depends on one task being there.
func (p *plan) priceTask(prices []float64, task int32) {
	b := boundary{plan: p}
	for _, from := range p.instance.predecessors.of(int(task)) {
		b.enter(from)
	}
	for _, to := range p.instance.successors.of(int(task)) {
		b.leave(to)
	}
	b.price(prices, p.instance.own(task))
}

// priceRest is priceTask for a task together with the later tasks of its job.
func (p *plan) priceRest(prices []float64, task int32) {
	in, b := p.instance, boundary{plan: p}
	job := in.job(task)
	end := int32((job + 1) * in.length)
	if before := in.predecessors.of(int(task)); int(task) > job*in.length && len(before) > 0 && before[len(before)-1] == task-1 {
		b.enter(task - 1)
	}
	for _, e := range in.links.of(job) {
		switch from, to := e.From >= task && e.From < end, e.To >= task && e.To < end; {
		case to && !from:
			b.enter(e.From)
		case from && !to:
			b.leave(e.To)
		}
	}
	b.price(prices, in.rest[task])
}

// moveRest plans a task and the later tasks of its job on a host.
func (p *plan) moveRest(task, host int32) {
	if p.at[task] != host {
		for t := range int32(p.instance.rest[task].tasks) {
			p.at[task+t] = host
		}
	}
}
