package episode

// routeDepth is how many operations of each job are projected.
const routeDepth = 32

// ticks is a time in whole parts of a mean duration, counted from the earliest start of a ready operation. Whole
// numbers let the loop over a machine's visits run without branches.
type ticks int64

const ticksPerDuration = 1 << 10

// projection says when each job would reach each machine of its route, if it waited only for what is placed already.
type projection struct {
	current      bool // for this step
	plan         *loadPlan
	perTime, now float64
	stops        []stop         // of each operation
	visits       []visit        // job after job
	jobs         []projectedJob // by job; only those in the window are current
	machines     []projectedMachine
	bound        ticks // the latest end of a job or of a machine
}

// stop is an operation on the machine that takes most of it.
type stop struct {
	machine, next int32
	length, tail  ticks
	shared        bool // other machines can run it
}

// visit is a stop in time.
type visit struct {
	job     int32
	ready   bool // it is the job's next
	arrival ticks
	stop
}

// projectedJob is a job on its route.
type projectedJob struct {
	first, end int // its visits
	family     int32
	// rate is the price of its delay, over the mean. Its priority is that rate over the work that it has left.
	rate, priority float32
}

// projectedMachine is a machine with the visits that it can expect.
type projectedMachine struct {
	visits     []visit
	free, load ticks
	end        ticks // from its first visit through all its load and the shortest path after that
}

func (t *projection) ticks(time float64) ticks {
	const most = 1 << 40 // so that no sum overflows
	return ticks(max(min(time*t.perTime+0.5, most), -most))
}

func (t *projection) open(e *Episode) {
	shop := e.shop
	*t = projection{
		plan: &e.plan, perTime: ticksPerDuration / shop.meanDuration, stops: make([]stop, len(shop.Operations)),
		jobs: make([]projectedJob, len(shop.Jobs)), machines: make([]projectedMachine, len(shop.Machines)),
	}
	for i := range int32(len(shop.Operations)) {
		o := &shop.Operations[i]
		main := e.plan.mainPart(i)
		t.stops[i] = stop{
			machine: main.machine, next: o.Next, shared: len(o.Modes) > 1, length: t.ticks(main.time), tail: t.ticks(e.tails[i]),
		}
	}
}

// stopOf returns an operation's stop under the present plan.
func (t *projection) stopOf(operation int32) *stop {
	if t.plan.shifted[operation] {
		t.renewStop(operation)
	}
	return &t.stops[operation]
}

func (t *projection) renewStop(operation int32) {
	s := &t.stops[operation]
	main := t.plan.mainPart(operation)
	s.machine = main.machine
	s.length = t.ticks(main.time)
	t.plan.shifted[operation] = false
}

// project brings the projection up to date.
func (t *projection) project(e *Episode) {
	if t.current {
		return
	}
	f := &e.forecast
	t.current = true
	t.now = f.earliest
	t.visits = t.visits[:0]
	t.bound = t.ticks(max(f.pathEnd, f.workEnd) - t.now)
	for m := range t.machines {
		s := &t.machines[m]
		*s = projectedMachine{visits: s.visits[:0], free: t.ticks(f.machines[m].free - t.now), load: t.ticks(t.plan.loads[m])}
	}
	for _, ready := range e.window.ready {
		job := ready.operation.Job
		first := len(t.visits)
		t.addRoute(t.visitOf(ready, ready.best))
		t.jobs[job] = projectedJob{first: first, end: len(t.visits), family: ready.operation.Family}
		if u := &e.urgency; u.meanRate > 0 {
			t.jobs[job].rate = float32(u.jobs[job].rate / u.meanRate)
			t.jobs[job].priority = t.jobs[job].rate / float32(1+t.plan.work[job]/e.shop.meanDuration)
		}
	}
	for m := range t.machines {
		s := &t.machines[m]
		s.findEnd()
		t.bound = max(t.bound, s.end)
	}
}

// addRoute adds a job's visits, from its first on.
func (t *projection) addRoute(v visit) {
	for depth := 1; ; depth++ {
		s := &t.machines[v.machine]
		t.visits = append(t.visits, v)
		s.visits = append(s.visits, v)
		finish := max(v.arrival, s.free) + v.length
		if v.next < 0 || depth == routeDepth {
			t.bound = max(t.bound, finish+v.tail)
			return
		}
		v.ready = false
		v.arrival = finish
		v.stop = *t.stopOf(v.next)
	}
}

func (s *projectedMachine) findEnd() {
	s.end = s.free + s.load
	if len(s.visits) == 0 {
		return
	}
	first, tail := s.visits[0].arrival, s.visits[0].tail
	for i := range s.visits {
		first = min(first, s.visits[i].arrival)
		tail = min(tail, s.visits[i].tail)
	}
	s.end = max(s.free, first) + s.load + tail
}

// visitOf returns the visit that a ready operation would make under an offer.
func (t *projection) visitOf(ready *readyOperation, o *offer) visit {
	v := visit{job: ready.operation.Job, ready: true, arrival: t.ticks(o.Start - t.now), stop: t.stops[ready.index]}
	v.machine = o.machine
	v.length = t.ticks(o.length)
	return v
}

// routeOf returns the projected visits of a visit's job, and how much later they would be after that one. The
// projection took the job's best offer.
func (t *projection) routeOf(own visit) (route []visit, shift ticks) {
	job := &t.jobs[own.job]
	route = t.visits[job.first:job.end]
	return route, own.arrival + own.length - route[0].arrival - route[0].length
}
