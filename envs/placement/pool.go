package placement

import (
	"cmp"
	"slices"
)

// pool stands for the jobs that have not begun when devices have a capacity. It treats their tasks as a fluid
// that fills the hosts with the best rates, so that taking a host's room has a price: the fluid must go further
// down the list. It is empty when an episode ends, and so adds nothing to the sum of the rewards.
type pool struct {
	hosts  []host
	rates  []float64 // each host's price for an average task, with the hops that it can expect
	order  []int     // the hosts that the fluid fills, best first; the last is the cloud
	shares []float64 // the part of all the tasks that each host would get, at the start
	mean   host      // the prices averaged by those shares
	rate   float64   // and the rates
	// held counts the tasks that are placed or planned on each host, and then those in the pool.
	held  []float64
	limit []float64
	// hopsLost is what a task that must move on costs in hops: two for each job and each edge between jobs.
	hopsLost float64
}

func newPool(in *Instance, hosts []host) *pool {
	cloud, tasks, part := len(hosts)-1, in.whole.tasks, float64(in.capacity)/in.whole.tasks
	p := &pool{hosts: hosts, shares: make([]float64, len(hosts)), held: make([]float64, len(hosts)+1)}
	p.held[len(hosts)] = tasks
	p.hopsLost = 2 * (float64(in.data.Jobs) + in.between) / tasks
	// rate is a host's mean price when it has a share of the tasks: the larger, the fewer edges leave it.
	rate := func(h int, share float64) float64 {
		return (hosts[h].price(in.whole) + in.between*(1-share)*hosts[h].perHop) / tasks
	}
	for h := range hosts {
		p.rates, p.limit, p.order = append(p.rates, rate(h, part)), append(p.limit, float64(hosts[h].free)), append(p.order, h)
	}
	fog := p.order[:cloud]
	slices.SortStableFunc(fog, func(a, b int) int { return cmp.Compare(p.rates[a], p.rates[b]) })

	// The cloud gets cheaper as it fills, so try each number of fog hosts to put before it.
	before, best, fogTotal, left := 0, rate(cloud, 1), 0.0, 1.0
	for i := 0; i < len(fog) && left > 0; i++ {
		share := min(part, left)
		fogTotal, left = fogTotal+share*p.rates[fog[i]], left-share
		if total := fogTotal + left*rate(cloud, left); total < best {
			before, best = i+1, total
		}
	}
	left = 1
	for _, h := range fog[:before] {
		p.shares[h] = min(part, left)
		left -= p.shares[h]
	}
	p.shares[cloud], p.rates[cloud] = left, rate(cloud, left)
	if before > 0 {
		p.rates[cloud] = max(p.rates[cloud], p.rates[fog[before-1]])
	}
	if before < len(fog) && left > 1e-9 {
		p.rates[cloud] = min(p.rates[cloud], p.rates[fog[before]])
	}
	for before < len(fog) && p.rates[fog[before]] < p.rates[cloud] && float64(before)*part < 2 {
		before++
	}
	p.order = append(p.order[:before], cloud)
	for h, share := range p.shares {
		p.mean.perWork += share * hosts[h].perWork
		p.mean.perTask += share * hosts[h].perTask
		p.mean.perHop += share * hosts[h].perHop
		p.rate += share * p.rates[h]
	}
	return p
}

func (p *pool) move(from, to int, tasks float64) {
	p.held[from] -= tasks
	p.held[to] += tasks
}

// addPressure adds, to the price of moving some tasks to each host or to the pool, what it does to the fluid.
func (p *pool) addPressure(prices []float64, from int, tasks float64) {
	p.held[from] -= tasks
	var excess, penalty float64
	for h := range p.hosts {
		e, c := p.overflow(h)
		excess, penalty = excess+e, penalty+c
	}
	pooled := len(p.hosts)
	for to := range p.hosts {
		excessBefore, penaltyBefore := p.overflow(to)
		p.held[to] += tasks
		excessAfter, penaltyAfter := p.overflow(to)
		prices[to] += penalty + penaltyAfter - penaltyBefore + p.pour(excess+excessAfter-excessBefore)
		p.held[to] -= tasks
	}
	p.held[pooled] += tasks
	prices[pooled] += penalty + p.pour(excess)
	p.move(pooled, from, tasks)
}

// overflow returns how many planned tasks a host has no room for. They rejoin the fluid, so their price there is
// given back. They are charged generously for the jobs that will be split and the edges that will be cut, or a
// policy could earn rewards by planning every job on one host, and lose them only much later.
func (p *pool) overflow(h int) (tasks, price float64) {
	if tasks = p.held[h] - p.limit[h]; tasks <= 0 {
		return 0, 0
	}
	return tasks, p.mean.perHop*(2+tasks*p.hopsLost) - tasks*p.rates[h]
}

// pour returns the price of the fluid in the room that is left, beyond the mean rate at which the plan counts it.
func (p *pool) pour(excess float64) float64 {
	fluid := p.held[len(p.hosts)]
	price := -fluid * p.rate
	fluid += excess
	for _, h := range p.order {
		taken := min(fluid, max(p.limit[h]-p.held[h], 0))
		if price, fluid = price+taken*p.rates[h], fluid-taken; fluid == 0 {
			break
		}
	}
	return price
}
