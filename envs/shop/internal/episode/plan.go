package episode

const (
	// A plan begins with planSweeps moves for each flexible operation, and then makes planMoves at each step.
	planSweeps, planMoves = 24, 48
	// leastPrice keeps operations off slow machines that merely happen to be idle.
	leastPrice = 0.03
	// plannedSetup is the share of the mean set-up that the plan allows each operation, since schedules avoid long ones.
	plannedSetup = 0.5
	// pathStretch lengthens a job's planned work by the waiting that even the most urgent job meets.
	pathStretch = 1.1
	// ownDelay is the share of an operation's time by which its own job is expected to finish later.
	ownDelay = 0.7
)

// loadPlan divides the operations that remain among their machines, in fractions. It follows the episode, and by
// coordinate descent comes near to the optimum of the linear programme that knows loads but no order. For the makespan,
// the derivative of what it minimises by a machine's load is
//
//	price = (end/latest end)¹⁶ + leastPrice, where end is the time until it is free, plus its load
//
// The largest workload adds a like term, and the jobs' finishes a gentler one, since every queue delays them. The prices
// are scaled so that together they are worth the pull of [urgency], which weighs them against the modes' charges.
type loadPlan struct {
	parts    [][]part // of each operation
	jobOf    []int32
	flexible []int32 // the operations that have several parts
	next     int     // in flexible
	settled  []bool  // placed, or bound to a machine
	shifted  []bool  // since [projection] last looked at the operation
	loads    []float64
	work     []float64 // of each job
	charges  float64   // of all the parts

	// Set for each step:
	busy              []float64 // the time until each machine is free, and a mean duration so that no end is 0
	assigned          []float64 // the workload that each machine has already, and a mean duration
	prices            []float64
	perEnd, perLoad   float64 // one over the latest end, and over the largest workload
	ends, queues, top float64 // the factors of a price's three terms
	steepness         float64 // about a price's exponent
	worth             float64 // of a unit of time at the price 1
}

// part is the fraction of an operation that one machine takes. Its time and its charge are the whole operation's.
type part struct {
	machine             int32
	time, charge, share float64
}

func (e *Episode) openPlan() {
	l, shop := &e.plan, e.shop
	machines, modes := len(shop.Machines), 0
	for _, users := range shop.users {
		modes += int(users)
	}
	*l = loadPlan{
		settled: make([]bool, len(shop.Operations)), work: make([]float64, len(shop.Jobs)),
		shifted: make([]bool, len(shop.Operations)),
		loads:   make([]float64, machines), busy: make([]float64, machines),
		assigned: make([]float64, machines), prices: make([]float64, machines),
	}
	all := make([]part, 0, modes)
	setup := plannedSetup * shop.meanSetup
	for index := range int32(len(shop.Operations)) {
		o := &shop.Operations[index]
		for i := range o.Modes {
			mode := &o.Modes[i]
			charge := e.prices.Mode(mode) + e.prices.Busy[mode.Machine]*setup
			all = append(all, part{machine: mode.Machine, time: mode.Duration + setup, charge: charge})
		}
		l.parts = append(l.parts, all[len(all)-len(o.Modes):])
		l.jobOf = append(l.jobOf, o.Job)
		l.shift(index, l.partOn(index, shop.balance.preferred[index]), 1)
		if len(o.Modes) > 1 {
			l.flexible = append(l.flexible, index)
		}
	}
	e.openUrgency()
	e.survey()
	for sweep := 0; sweep < planSweeps && len(l.flexible) > 0; sweep++ {
		e.rateJobs()
		l.level(e, len(l.flexible))
	}
}

// shift adds to the share of one of an operation's parts.
func (l *loadPlan) shift(operation int32, p *part, share float64) {
	job := l.jobOf[operation]
	l.shifted[operation] = true
	p.share += share
	l.loads[p.machine] = max(l.loads[p.machine]+share*p.time, 0)
	l.work[job] = max(l.work[job]+share*p.time, 0)
	l.charges += share * p.charge
}

func (l *loadPlan) partOn(operation, machine int32) *part {
	parts := l.parts[operation]
	i := 0
	for parts[i].machine != machine {
		i++
	}
	return &parts[i]
}

// mainPart returns an operation's largest part.
func (l *loadPlan) mainPart(operation int32) *part {
	parts := l.parts[operation]
	main := &parts[0]
	for i := 1; i < len(parts); i++ {
		if parts[i].share > main.share {
			main = &parts[i]
		}
	}
	return main
}

// timeOf returns an operation's expected time.
func (l *loadPlan) timeOf(operation int32) (time float64) {
	for _, p := range l.parts[operation] {
		time += p.share * p.time
	}
	return time
}

// remove takes an operation's load away. Its parts still say where it was planned.
func (l *loadPlan) remove(operation int32) {
	l.settled[operation] = true
	for _, p := range l.parts[operation] {
		l.shift(operation, &p, -p.share)
	}
}

// bind gives all of an operation to one machine.
func (l *loadPlan) bind(operation, machine int32) {
	only := *l.partOn(operation, machine)
	only.share = 0
	l.remove(operation)
	l.parts[operation] = append(l.parts[operation][:0], only)
	l.shift(operation, &l.parts[operation][0], 1)
}

// level brings the prices up to date, and improves the parts of the next few flexible operations.
func (l *loadPlan) level(e *Episode, moves int) {
	l.scalePrices(e)
	for m := range l.prices {
		l.reprice(int32(m))
	}
	for moves = min(moves, len(l.flexible)); moves > 0; moves-- {
		l.next %= len(l.flexible)
		operation := l.flexible[l.next]
		last := len(l.flexible) - 1
		if l.settled[operation] {
			l.flexible[l.next] = l.flexible[last]
			l.flexible = l.flexible[:last]
		} else {
			l.improve(e, operation)
			l.next++
		}
	}
}

func (l *loadPlan) scalePrices(e *Episode) {
	u := &e.urgency
	var latest, largest float64
	for m, load := range l.loads {
		l.busy[m] = e.forecast.machines[m].free - e.forecast.earliest + e.shop.meanDuration
		l.assigned[m] = e.table.Load[m] + e.shop.meanDuration
		latest = max(latest, l.busy[m]+load)
		largest = max(largest, l.assigned[m]+load)
	}
	// Under prices, the longest jobs bound the makespan as the machines do.
	var paths []int32
	if e.routing && u.forMakespan > 0 {
		paths = u.order
	}
	for _, job := range paths {
		latest = max(latest, l.path(e, job))
	}
	l.perEnd = 1 / latest
	l.perLoad = 1 / largest
	var ends, queues, top float64
	for m, load := range l.loads {
		x := (l.busy[m] + load) * l.perEnd
		ends += steep(x) + leastPrice
		queues += x * x * x
		top += steep((l.assigned[m]+load)*l.perLoad) + leastPrice
	}
	for _, job := range paths {
		ends += steep(l.path(e, job) * l.perEnd)
	}
	l.ends = u.forMakespan
	l.queues = u.forFinishes * ends / positive(queues)
	l.top = u.forWorkload * ends / top
	l.steepness = 16 - 12*u.forFinishes
	l.worth = u.pull / ends
}

// path is the time until a job could be done, and a mean duration.
func (l *loadPlan) path(e *Episode, job int32) float64 {
	return max(e.table.Ready[job]-e.forecast.earliest, 0) + pathStretch*l.work[job] + e.shop.meanDuration
}

// steep is the sixteenth power, up to a bound that keeps it finite.
func steep(x float64) float64 {
	if x > 4 {
		x = 4
	}
	x *= x
	x *= x
	x *= x
	return x * x
}

func (l *loadPlan) reprice(machine int32) {
	x := (l.busy[machine] + l.loads[machine]) * l.perEnd
	price := l.ends*(steep(x)+leastPrice) + l.queues*x*x*x
	if l.top > 0 {
		price += l.top * (steep((l.assigned[machine]+l.loads[machine])*l.perLoad) + leastPrice)
	}
	l.prices[machine] = price
}

// jobPrice is what a unit of a job's own time costs, on the scale of the machines' prices. Of that, critical is for the
// makespan.
func (l *loadPlan) jobPrice(e *Episode, job int32) (price, critical float64) {
	if !e.routing {
		return 0, 0
	}
	critical = l.ends * steep(l.path(e, job)*l.perEnd)
	return critical + ownDelay*e.urgency.jobs[job].rate/l.worth, critical
}

// cost is what a whole operation would cost as one of its parts, on the scale of the prices.
func (l *loadPlan) cost(p *part, jobPrice float64) float64 {
	return (l.prices[p.machine]+jobPrice)*p.time + p.charge/l.worth
}

// improve takes one step of Newton's method, from an operation's dearest part to its cheapest.
func (l *loadPlan) improve(e *Episode, operation int32) {
	parts, job := l.parts[operation], l.jobOf[operation]
	jobPrice, critical := l.jobPrice(e, job)
	var from, to *part
	var dearest, cheapest float64
	for i := range parts {
		p := &parts[i]
		cost := l.cost(p, jobPrice)
		if p.share > 0 && (from == nil || cost > dearest) {
			from, dearest = p, cost
		}
		if to == nil || cost < cheapest {
			to, cheapest = p, cost
		}
	}
	if dearest <= cheapest {
		return
	}
	curvature := l.curvature(from) + l.curvature(to)
	if critical > 0 {
		curvature += 16 * critical * (from.time - to.time) * (from.time - to.time) / l.path(e, job)
	}
	share := min((dearest-cheapest)/curvature, from.share)
	l.shift(operation, from, -share)
	l.shift(operation, to, share)
	l.reprice(from.machine)
	l.reprice(to.machine)
}

func (l *loadPlan) curvature(p *part) float64 {
	return l.steepness * (l.prices[p.machine] * p.time) * p.time / (l.busy[p.machine] + l.loads[p.machine])
}

// largestWorkload is the one that the plan leads to.
func (l *loadPlan) largestWorkload(e *Episode) (largest float64) {
	for m, load := range l.loads {
		largest = max(largest, e.table.Load[m]+load)
	}
	return largest
}

// comparison sets one part of an operation beside the best of the others. Costs leave out the least charge.
type comparison struct {
	own                 *part
	others              bool
	cost, elsewhere     float64
	shortestElsewhere   float64
	leastCharge, excess float64
}

func (l *loadPlan) compare(e *Episode, operation, machine int32) (c comparison) {
	parts := l.parts[operation]
	jobPrice, _ := l.jobPrice(e, l.jobOf[operation])
	c.leastCharge = parts[0].charge
	for _, p := range parts[1:] {
		c.leastCharge = min(c.leastCharge, p.charge)
	}
	for i := range parts {
		p := &parts[i]
		cost := max(l.cost(p, jobPrice)-c.leastCharge/l.worth, 0)
		switch {
		case p.machine == machine:
			c.own, c.cost = p, cost
		case c.others:
			c.elsewhere = min(c.elsewhere, cost)
			c.shortestElsewhere = min(c.shortestElsewhere, p.time)
		default:
			c.others = true
			c.elsewhere = cost
			c.shortestElsewhere = p.time
		}
	}
	if c.others {
		c.excess = c.cost - c.elsewhere
	}
	return c
}
