package placement

import (
	"cmp"
	"slices"
)

// pool stands for the jobs that have not begun when devices have a capacity. It is a fractional relaxation: their
// tasks are divisible, and fill the hosts from the cheapest up. Taking a host's room thus has a price, since pooled
// tasks must go to costlier hosts. The pool ends empty, and so adds nothing to the sum of the rewards.
type pool struct {
	hosts         []host
	taskPrices    []float64 // each host's price for an average task, with the hops that it can expect
	order         []int     // the hosts that pooled tasks fill, cheapest first; the last is the cloud
	shares        []float64 // the part of all the tasks that each host would get, at the start
	mean          host      // the hosts' prices, averaged by those shares
	meanTaskPrice float64   // taskPrices, averaged by those shares
	// held sums the demands of the tasks that are placed or planned on each host, and then those in the pool.
	held  []float64
	limit []float64
	// hopsLost is the hops that a task adds if its host has no room for it: two for each job and each edge between
	// jobs, divided among all the tasks.
	hopsLost float64
}

func newPool(in *Instance, hosts []host) *pool {
	cloud := len(hosts) - 1
	tasks := in.whole.tasks
	part := func(h int) float64 { return hosts[h].free / tasks }
	p := &pool{hosts: hosts, shares: make([]float64, len(hosts)), held: make([]float64, len(hosts)+1)}
	p.held[len(hosts)] = in.whole.demand
	p.hopsLost = 2 * (float64(in.data.Jobs) + in.between) / tasks
	// priceAt is a host's mean price when it has a share of the tasks: the larger, the fewer edges leave it.
	priceAt := func(h int, share float64) float64 {
		return (hosts[h].price(in.whole) + in.between*(1-share)*hosts[h].perHop) / tasks
	}
	for h := range hosts {
		p.taskPrices = append(p.taskPrices, priceAt(h, part(h)))
		p.order = append(p.order, h)
		p.limit = append(p.limit, hosts[h].free)
	}
	fog := p.order[:cloud]
	slices.SortStableFunc(fog, func(a, b int) int { return cmp.Compare(p.taskPrices[a], p.taskPrices[b]) })

	// The cloud gets cheaper as it fills, so try each number of fog hosts to put before it.
	before := 0
	best := priceAt(cloud, 1)
	fogTotal := 0.0
	left := 1.0
	for i := 0; i < len(fog) && left > 0; i++ {
		share := min(part(fog[i]), left)
		fogTotal += share * p.taskPrices[fog[i]]
		left -= share
		if total := fogTotal + left*priceAt(cloud, left); total < best {
			before = i + 1
			best = total
		}
	}
	left = 1
	ahead := 0.0 // the room of the hosts before the cloud
	for _, h := range fog[:before] {
		p.shares[h] = min(part(h), left)
		left -= p.shares[h]
		ahead += hosts[h].free
	}
	p.shares[cloud] = left
	p.taskPrices[cloud] = priceAt(cloud, left)
	if before > 0 {
		p.taskPrices[cloud] = max(p.taskPrices[cloud], p.taskPrices[fog[before-1]])
	}
	if before < len(fog) && left > 1e-9 {
		p.taskPrices[cloud] = min(p.taskPrices[cloud], p.taskPrices[fog[before]])
	}
	for ; before < len(fog) && p.taskPrices[fog[before]] < p.taskPrices[cloud] && ahead < 2*tasks; before++ {
		ahead += hosts[fog[before]].free
	}
	p.order = append(p.order[:before], cloud)
	for h, share := range p.shares {
		p.mean.perWork += share * hosts[h].perWork
		p.mean.perTask += share * hosts[h].perTask
		p.mean.perHop += share * hosts[h].perHop
		p.meanTaskPrice += share * p.taskPrices[h]
	}
	return p
}

func (p *pool) move(from, to int, tasks float64) {
	p.held[from] -= tasks
	p.held[to] += tasks
}

// addCongestion adds, to the price of moving some tasks to each host or to the pool, the rise in the pool's price.
func (p *pool) addCongestion(prices []float64, from int, tasks float64) {
	p.held[from] -= tasks
	var excess, penalty float64
	for h := range p.hosts {
		e, c := p.overflow(h)
		excess += e
		penalty += c
	}
	pooled := len(p.hosts)
	for to := range p.hosts {
		excessBefore, penaltyBefore := p.overflow(to)
		p.held[to] += tasks
		excessAfter, penaltyAfter := p.overflow(to)
		prices[to] += penalty + penaltyAfter - penaltyBefore + p.fillPrice(excess+excessAfter-excessBefore)
		p.held[to] -= tasks
	}
	p.held[pooled] += tasks
	prices[pooled] += penalty + p.fillPrice(excess)
	p.move(pooled, from, tasks)
}

// overflow returns how many planned tasks a host has no room for. They return to the pool, so their price
// there is refunded. They are charged generously for the jobs that will be split and the edges that will be cut,
// or a policy could earn rewards by planning every job on one host, and lose them only much later.
func (p *pool) overflow(h int) (tasks, price float64) {
	tasks = p.held[h] - p.limit[h]
	if tasks <= 0 {
		return 0, 0
	}
	return tasks, p.mean.perHop*(2+tasks*p.hopsLost) - tasks*p.taskPrices[h]
}

// fillPrice returns the price of the pooled tasks and some excess ones in the room that is left, less the mean
// price at which the plan already counts the pooled ones.
func (p *pool) fillPrice(excess float64) float64 {
	tasks := p.held[len(p.hosts)]
	price := -tasks * p.meanTaskPrice
	tasks += excess
	for _, h := range p.order {
		taken := min(tasks, max(p.limit[h]-p.held[h], 0))
		price += taken * p.taskPrices[h]
		tasks -= taken
		if tasks == 0 {
			break
		}
	}
	return price
}
