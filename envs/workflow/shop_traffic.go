package workflow

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

const (
	// routeDepth is how many operations of each job are projected.
	routeDepth = 32
	// A candidate's items are its next few operations, and then those of the rest whose machines have the least slack.
	nextItems, routeItems = 4, 8
	visitFeatures         = 16
)

// ticks is a time in whole parts of a mean duration, counted from the earliest start of a ready operation. Whole
// numbers let the loop over a machine's visits run without branches.
type ticks int64

const ticksPerDuration = 1 << 10

// traffic says when each job would reach each machine of its route, if it waited only for what is placed already.
type traffic struct {
	current        bool // for this step
	plan           *loadPlan
	perSecond, now float64
	stops          []stop    // of each task
	visits         []visit   // job after job
	firstVisit     []int     // of each job, by its place in the window, and then the end
	machines       []machine // of each device
	bound          ticks     // the latest end of a job or of a machine
}

// stop is a task on the machine that takes most of it.
type stop struct {
	machine, next int32
	length, tail  ticks
	shared        bool // other machines can run it
}

// visit is a stop in time.
type visit struct {
	job     int // its place in the window
	arrival ticks
	stop
}

type machine struct {
	visits     []visit
	free, load ticks
	end        ticks // from its first visit through all its load and the shortest path after that
}

func (t *traffic) ticks(seconds float64) ticks {
	const most = 1 << 40 // so that no sum overflows
	return ticks(min(seconds*t.perSecond+0.5, most))
}

func (t *traffic) prepare(e *episode, plan *loadPlan) {
	in := e.instance
	t.plan, t.perSecond, t.machines = plan, ticksPerDuration/e.meanDuration, make([]machine, len(in.devices))
	t.stops = make([]stop, in.Tasks())
	for i := range int32(in.Tasks()) {
		task, main := &in.tasks[i], plan.mainPart(i)
		t.stops[i] = stop{
			machine: main.machine, next: task.criticalChild, shared: task.choices > 1,
			length: t.ticks(main.seconds), tail: t.ticks(task.tail * e.secondsPerWork),
		}
	}
}

// stopOf returns a task's stop under the present plan.
func (t *traffic) stopOf(task int32) stop {
	s := t.stops[task]
	if s.shared {
		main := t.plan.mainPart(task)
		s.machine, s.length = main.machine, t.ticks(main.seconds)
	}
	return s
}

// project brings the traffic up to date.
func (t *traffic) project(e *episode) {
	if t.current {
		return
	}
	t.current, t.now, t.visits, t.firstVisit = true, e.forecast.earliest, t.visits[:0], t.firstVisit[:0]
	t.bound = t.ticks(max(e.forecast.pathEnd, e.forecast.workEnd) - t.now)
	for d := range t.machines {
		m, f := &t.machines[d], &e.forecast.devices[d]
		m.visits, m.free, m.load = m.visits[:0], t.ticks(f.free-t.now), t.ticks(t.plan.loads[d])
	}
	for job, p := range e.window.candidates {
		t.firstVisit = append(t.firstVisit, len(t.visits))
		v := t.visitOf(job, p.index, p.best)
		for depth := 1; ; depth++ {
			m := &t.machines[v.machine]
			t.visits, m.visits = append(t.visits, v), append(m.visits, v)
			finish := max(v.arrival, m.free) + v.length
			if v.next < 0 || depth == routeDepth {
				t.bound = max(t.bound, finish+v.tail)
				break
			}
			v.arrival, v.stop = finish, t.stopOf(v.next)
		}
	}
	t.firstVisit = append(t.firstVisit, len(t.visits))
	for d := range t.machines {
		m := &t.machines[d]
		if m.end = m.free + m.load; len(m.visits) > 0 {
			first, tail := m.visits[0].arrival, m.visits[0].tail
			for i := range m.visits {
				first, tail = min(first, m.visits[i].arrival), min(tail, m.visits[i].tail)
			}
			m.end = max(m.free, first) + m.load + tail
		}
		t.bound = max(t.bound, m.end)
	}
}

// visitOf returns the visit that a job's ready operation would make under an offer.
func (t *traffic) visitOf(job int, task int32, o *offer) visit {
	v := visit{job: job, arrival: t.ticks(o.Start - t.now), stop: t.stops[task]}
	v.machine, v.length = o.device, t.ticks(o.length)
	return v
}

func (t *traffic) routeOf(job int) []visit { return t.visits[t.firstVisit[job]:t.firstVisit[job+1]] }

// squash is [feature.Squash] with half at a number of mean durations.
func squash(v ticks, durations float64) float32 {
	return feature.Squash(float64(v), durations*ticksPerDuration)
}

// coarse is an eighth of the time that is left, in mean durations.
func (t *traffic) coarse() float64 { return float64(t.bound)/(8*ticksPerDuration) + 0.25 }

// describe writes the last of a contestant's own features, and then its items.
func (t *traffic) describe(row *feature.Rows, job int, task int32, o *offer) {
	own, route := t.visitOf(job, task, o), t.routeOf(job)
	shift := own.arrival + own.length - route[0].arrival - route[0].length // the projection took its best offer
	t.describeJob(row, route, shift)
	t.describeVisit(row, own)
	t.describeRoute(row, route, shift)
}

// describeJob sums up a job's route, if it were later by a shift.
func (t *traffic) describeJob(row *feature.Rows, route []visit, shift ticks) {
	var work, pressed float64
	for _, v := range route[1:] {
		pressure := float64(1 - squash(t.bound-t.machines[v.machine].end, t.coarse()))
		work, pressed = work+float64(v.length), pressed+float64(v.length)*pressure
	}
	last := &route[len(route)-1]
	slack := t.bound - shift - max(last.arrival, t.machines[last.machine].free) - last.length - last.tail
	row.Add("job_slack", squash(slack, 2)).Add("job_slack_coarse", squash(slack, 2*t.coarse()))
	row.Add("route_pressure", float32(pressed/(work+1)))
}

// describeRoute writes a job's items.
func (t *traffic) describeRoute(row *feature.Rows, route []visit, shift ticks) {
	var room [routeDepth]int
	chosen := room[:0]
	for depth := 1; depth < len(route); depth++ {
		chosen = append(chosen, depth)
	}
	if len(chosen) > routeItems {
		slices.SortStableFunc(chosen[nextItems:], func(a, b int) int {
			return cmp.Compare(t.machines[route[b].machine].end, t.machines[route[a].machine].end)
		})
		chosen = chosen[:routeItems]
	}
	for _, depth := range chosen {
		v := route[depth]
		distance := v.arrival - route[1].arrival
		v.arrival += shift
		row.Add("nearness", 1/float32(depth)).Flag("is_next", depth == 1).Flag("has_other_machines", v.shared)
		row.Add("distance", squash(distance, 2)).Add("distance_coarse", squash(distance, 4*t.coarse()))
		t.describeVisit(row, v)
	}
}

// describeVisit shows what a visit would meet at its machine. A visit is urgent if a longer path follows it.
func (t *traffic) describeVisit(row *feature.Rows, v visit) {
	m := &t.machines[v.machine]
	start := max(v.arrival, m.free)
	finish := start + v.length
	// Of the other jobs' visits: the work that arrives by its start, while it runs, and at any time.
	var before, during, all, urgentBefore, urgentDuring, urgentAll, lastFinish, longestTail ticks
	nextArrival, shortestTail := t.bound, ticks(math.MaxInt64)
	for i := range m.visits {
		o := &m.visits[i]
		if o.job == v.job {
			continue
		}
		// Each mask is all ones where its comparison holds.
		early, byFinish, urgent := (o.arrival-start-1)>>63, (o.arrival-finish)>>63, (v.tail-o.tail)>>63
		overlapping := byFinish &^ early
		before, during, all = before+o.length&early, during+o.length&overlapping, all+o.length
		length := o.length & urgent
		urgentBefore, urgentDuring, urgentAll = urgentBefore+length&early, urgentDuring+length&overlapping, urgentAll+length
		lastFinish, longestTail = max(lastFinish, (o.arrival+o.length)&early), max(longestTail, o.tail&byFinish)
		nextArrival, shortestTail = min(nextArrival, o.arrival+t.bound&early), min(shortestTail, o.tail)
	}
	coarse, wait := t.coarse(), max(m.free+before, lastFinish)-v.arrival
	row.Contrast("duration", float64(v.length), ticksPerDuration).Add("path_after_visit", squash(v.tail, 3))
	row.Add("machine_slack", squash(t.bound-m.end, 1)).Add("machine_slack_coarse", squash(t.bound-m.end, coarse))
	row.Add("machine_load", float32(m.free+m.load)/float32(t.bound+1)).Add("machine_busy", squash(m.free-v.arrival, 1))
	row.Add("wait", squash(wait, 1)).Add("wait_coarse", squash(wait, 4))
	row.Add("urgent_wait", squash(m.free+urgentBefore-v.arrival, 2))
	row.Add("delayed_work", squash(during, 1)).Add("delayed_urgent_work", squash(urgentDuring, 1))
	row.Add("next_arrival", squash(nextArrival-finish, 1)).Add("path_after_vs_queue", squash(v.tail-longestTail, 3))
	row.Add("path_after_vs_shortest", squash(v.tail-min(shortestTail, t.bound), 2))
	// The bounds if it waits for all that is urgent, and if all that arrives later waits for it.
	row.Add("slack_after_urgent", squash(t.bound-(m.free+urgentAll+v.length+v.tail), 2))
	row.Add("slack_before_later", squash(t.bound-(finish+all-before+min(shortestTail, v.tail)), 2))
}
