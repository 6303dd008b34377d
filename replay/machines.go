package replay

import (
	"cmp"
	"math"
)

// request is cores and memory, be they asked for or free.
type request struct{ cores, memory float64 }

// pool is a [Pool] during a run.
type pool struct {
	Pool
	index    int
	capacity request
	queues   []*queue   // that may use it
	machines []*machine // one for each place that has been used
	vacant   []*machine // those that are not rented now
	lastUp   float64    // when its latest boot ends
}

// machine is a place in a pool. While it is vacant, it has no free cores.
type machine struct {
	free  request
	up    float64 // when its boot ends
	until float64 // when it will be given back, unless a task comes; infinite while it has one
	lost  float64 // when it will be taken away
	load  int     // its tasks
	lease int     // -1 while it is vacant
	place int
	pool  *pool
}

func (p *pool) reset() {
	p.capacity = request{cmp.Or(p.Machine.Cores, math.MaxFloat64), cmp.Or(p.Machine.Memory, math.MaxFloat64)}
	p.machines = p.machines[:0]
	p.vacant = p.vacant[:0]
	p.lastUp = 0
}

func (p *pool) canRent() bool { return len(p.vacant) > 0 || len(p.machines) < p.Cap }

// vacancy returns a place to rent a machine in.
func (p *pool) vacancy() *machine {
	if last := len(p.vacant) - 1; last >= 0 {
		m := p.vacant[last]
		p.vacant = p.vacant[:last]
		return m
	}
	place := len(p.machines)
	if place < cap(p.machines) && p.machines[:place+1][place] != nil { // an earlier run left one
		p.machines = p.machines[:place+1]
	} else {
		p.machines = append(p.machines, &machine{place: place, pool: p})
	}
	return p.machines[place]
}

// rent begins to boot a machine at a time.
func (s *Simulator) rent(p *pool, now float64) *machine {
	const hour = 3600
	m := p.vacancy()
	m.free = p.capacity
	m.load = 0
	m.up = now + p.Machine.Boot
	m.until = math.Inf(1)
	m.lost = math.Inf(1)
	m.lease = len(s.Leases)
	s.Leases = append(s.Leases, Lease{Pool: p.index, Place: m.place, Start: now})
	p.lastUp = m.up
	if s.fleet.Renting == Throughout {
		s.nextBoot = min(s.nextBoot, m.up)
	}
	if s.fleet.Interruptions > 0 && s.chance != nil {
		m.lost = now + s.chance.ExpFloat64()*hour/s.fleet.Interruptions
		s.nextLoss = min(s.nextLoss, m.lost)
	}
	return m
}

// release ends a machine's lease at a time, or earlier if it had been idle for too long by then.
func (s *Simulator) release(m *machine, now float64) {
	s.Leases[m.lease].End = min(m.until, now)
	m.lease = -1
	m.free.cores = -1
	m.until = math.Inf(1)
	m.pool.vacant = append(m.pool.vacant, m)
}

// hold takes a task's request from a machine. One without cores runs one task at a time.
func (m *machine) hold(r request) {
	m.load++
	m.until = math.Inf(1)
	m.free = request{m.free.cores - r.cores, m.free.memory - r.memory}
	if m.pool.Machine.Cores == 0 {
		m.free.cores = -1
	}
}

// giveBack undoes hold.
func (m *machine) giveBack(r request) {
	m.load--
	m.free = request{m.free.cores + r.cores, m.free.memory + r.memory}
	if m.load == 0 {
		m.free = m.pool.capacity
	}
}

// rented visits each machine that has a lease.
func (s *Simulator) rented(visit func(*machine) bool) {
	for _, p := range s.pools {
		for _, m := range p.machines {
			if m.lease >= 0 && !visit(m) {
				return
			}
		}
		s.Steps += len(p.machines)
	}
}

// booted lets every queue look again, since a machine that is rented throughout has come up.
func (s *Simulator) booted() {
	s.nextBoot = math.Inf(1)
	for m := range s.rented {
		if m.up > s.now {
			s.nextBoot = min(s.nextBoot, m.up)
		}
	}
	for _, q := range s.queues {
		q.unblock()
	}
}

// interrupt takes away the machine whose time has come, unless it has been given back. Its tasks queue again, and a
// fleet that is rented throughout replaces it at once.
func (s *Simulator) interrupt() {
	now := s.nextLoss
	var victim *machine
	s.nextLoss = math.Inf(1)
	for m := range s.rented {
		if m.lost == now && victim == nil {
			victim = m
		} else {
			s.nextLoss = min(s.nextLoss, m.lost)
		}
	}
	if victim == nil {
		return
	}
	s.losses++
	events := s.running
	s.running = s.running[:0] // each push writes no further than the loop has read
	for _, e := range events {
		if s.machineOf[e.task] != victim {
			s.running.push(e)
			continue
		}
		s.Retries++
		s.account(e.task, now)
		s.enqueue(e.task)
	}
	s.Steps += len(events)
	s.release(victim, now)
	if s.fleet.Renting == Throughout {
		s.rent(victim.pool, now)
	}
	for _, q := range victim.pool.queues {
		q.unblock()
	}
}
