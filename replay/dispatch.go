package replay

import "math"

// slack absorbs the rounding of sums of requests.
const slack = 1e-9

// match is a ready task, and where it could go: to a machine, or else to a new one of a pool.
type match struct {
	queue    *queue
	position int
	machine  *machine
	pool     *pool
}

// consider takes a queue's earliest task that fits some memory, if that is earlier than the match's own. It reports
// whether no task of the queue could be earlier still.
func (b *match) consider(memory float64, m *machine, p *pool) bool {
	q := b.queue
	if memory+slack < q.least[1] {
		return false
	}
	if position := q.first(memory + slack); position < b.position {
		*b = match{q, position, m, p}
	}
	return b.position == q.head
}

// earliest returns the first ready task that can be given a machine now. Its pool is nil if there is none.
func (s *Simulator) earliest() (best match) {
	turn := math.MaxInt
	for _, q := range s.queues {
		if q.empty() || q.blocked && q.freed == nil || s.turn[q.tasks[q.head]] > turn {
			continue
		}
		found := s.look(q)
		if found.pool == nil {
			q.blocked = true
			q.freed = nil
		} else if own := s.turn[q.tasks[found.position]]; own < turn {
			best = found
			turn = own
		}
	}
	s.Steps += len(s.queues)
	return best
}

// look returns a queue's first task that fits anywhere, with the first machine that has room for it: one that is up,
// then one that is booting, and then a new one.
func (s *Simulator) look(q *queue) match {
	found := match{queue: q, position: math.MaxInt}
	if m := q.freed; m != nil && m.lease >= 0 && m.until >= s.now {
		if q.cores <= m.free.cores+slack {
			found.consider(m.free.memory, m, m.pool)
		}
		return found
	}
	if s.fleet.Renting != PerTask && s.scan(&found, false) {
		return found
	}
	if s.fleet.Renting == Throughout || s.fleet.Renting == Autoscale && s.scan(&found, true) {
		return found
	}
	for _, p := range q.pools {
		if p.canRent() && found.consider(p.capacity.memory, nil, p) {
			break
		}
	}
	return found
}

// scan offers a match the machines that are up, or those that are booting, and reports whether it is the best that
// there can be. It also gives back those that have been idle for too long.
func (s *Simulator) scan(found *match, booting bool) bool {
	cores := found.queue.cores - slack
	for _, p := range found.queue.pools {
		if booting && p.lastUp <= s.now {
			continue
		}
		for i, m := range p.machines {
			switch {
			case m.free.cores < cores || (m.up > s.now) != booting:
			case m.until < s.now:
				s.release(m, s.now)
			case found.consider(m.free.memory, m, p):
				s.Steps += i
				return true
			}
		}
		s.Steps += len(p.machines)
	}
	return false
}
