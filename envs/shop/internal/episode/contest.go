package episode

// MaxCandidates bounds a contest. The most urgent entries are kept.
const MaxCandidates = 32

// contest is the choice of what one machine runs next.
type contest struct {
	entries []entry // the leader comes first
	// forced says that every ready operation has waited in vain, so that none may wait until one is placed.
	forced bool
}

// entry is a ready operation with its offer on one machine.
type entry struct {
	ready *readyOperation
	offer *offer
}

// option is what can be done with a candidate.
type option struct {
	action action
	offer  *offer
}

type action int

const (
	run   action = iota // place it on the contested machine
	route               // bind it to another machine
	wait                // bind it to the contested machine, for after that has run another operation
)

// findContest follows Giffler and Thompson. Of all the offers, take the one that finishes first. Whatever runs next on
// its machine either starts before then, and so is ready too, or loses nothing by letting it go first. So some shortest
// schedule goes on with an operation that can start there before that finish, and nothing else need be offered.
//
// That fails where a machine has a charge, and under set-ups, since the leader may lengthen another's. So there the
// leader can be routed or can wait, by which every schedule without needless delays can be reached.
func (e *Episode) findContest() {
	leader := e.findLeader()
	if leader.ready == nil {
		e.stopWaiting()
		leader = e.findLeader()
	}
	c := &e.contest
	c.entries = append(c.entries[:0], leader)
	for _, other := range e.forecast.machines[leader.offer.machine].entries {
		inTime := other.offer.Start-other.offer.Setup < leader.offer.Finish
		if other != leader && inTime && len(c.entries) < MaxCandidates {
			c.entries = append(c.entries, other)
		}
	}
}

func (e *Episode) findLeader() (leader entry) {
	for _, ready := range e.window.ready {
		if e.jobs[ready.operation.Job].waiting || leader.ready != nil && ready.finish >= leader.offer.Finish {
			continue
		}
		for i := range ready.offers {
			if o := &ready.offers[i]; o.favoured && (leader.ready == nil || o.Finish < leader.offer.Finish) {
				leader = entry{ready, o}
			}
		}
	}
	return leader
}

func (e *Episode) stopWaiting() {
	e.contest.forced = true
	for _, ready := range e.window.ready {
		e.jobs[ready.operation.Job].waiting = false
		e.favour(ready)
	}
}

// listOptions puts the option to run first.
func (e *Episode) listOptions(candidate int) {
	chosen := e.contest.entries[candidate]
	e.options = append(e.options[:0], option{run, chosen.offer})
	if candidate > 0 || !e.routing {
		return
	}
	for i := range chosen.ready.offers {
		if o := &chosen.ready.offers[i]; o != chosen.offer {
			e.options = append(e.options, option{route, o})
		}
	}
	if (e.shop.HasSetups || e.shop.flexible) && !e.contest.forced && e.users[chosen.offer.machine] > 1 {
		e.options = append(e.options, option{wait, chosen.offer})
	}
}

// id is an option's machine, or for waiting the number of machines.
func (e *Episode) id(o option) int32 {
	if o.action == wait {
		return int32(len(e.shop.Machines))
	}
	return o.offer.machine
}
