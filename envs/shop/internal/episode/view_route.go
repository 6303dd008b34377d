package episode

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// A candidate's items are its next few operations, and then those of the rest whose machines have the least slack.
const nextItems, routeItems = 4, 8

// squash is [feature.Squash] with half at a number of mean durations.
func squash(v ticks, durations float64) float32 {
	return feature.Squash(float64(v), durations*ticksPerDuration)
}

// coarse is an eighth of the time that is left, in mean durations.
func (t *projection) coarse() float64 { return float64(t.bound)/(8*ticksPerDuration) + 0.25 }

// describeJob sums up a job's route after a visit.
func (t *projection) describeJob(row *feature.Rows, own visit) {
	route, shift := t.routeOf(own)
	var work, pressed float64
	for _, v := range route[1:] {
		pressure := float64(1 - squash(t.bound-t.machines[v.machine].end, t.coarse()))
		work += float64(v.length)
		pressed += float64(v.length) * pressure
	}
	last := &route[len(route)-1]
	slack := t.bound - shift - max(last.arrival, t.machines[last.machine].free) - last.length - last.tail
	row.Add("job_slack", squash(slack, 2)).Add("job_slack_coarse", squash(slack, 2*t.coarse()))
	row.Add("route_pressure", float32(pressed/(work+1)))
}

// describeItems writes a job's items.
func (e *Episode) describeItems(row *feature.Rows, own visit) {
	t := &e.projection
	route, shift := t.routeOf(own)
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
		if e.view == Priced {
			e.describePricedVisit(row, v)
		}
	}
}

// describeVisit shows what a visit would meet at its machine. A visit is urgent if a longer path follows it.
func (t *projection) describeVisit(row *feature.Rows, v visit) {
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
		early := (o.arrival - start - 1) >> 63
		byFinish := (o.arrival - finish) >> 63
		urgent := (v.tail - o.tail) >> 63
		overlapping := byFinish &^ early
		before += o.length & early
		during += o.length & overlapping
		all += o.length
		length := o.length & urgent
		urgentBefore += length & early
		urgentDuring += length & overlapping
		urgentAll += length
		lastFinish = max(lastFinish, (o.arrival+o.length)&early)
		longestTail = max(longestTail, o.tail&byFinish)
		nextArrival = min(nextArrival, o.arrival+t.bound&early)
		shortestTail = min(shortestTail, o.tail)
	}
	coarse := t.coarse()
	wait := max(m.free+before, lastFinish) - v.arrival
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

// maskOf is all ones if a condition holds. It takes no branch.
func maskOf(holds bool) ticks {
	var one ticks
	if holds {
		one = 1
	}
	return -one
}

// describePricedVisit shows whom a visit would meet at its machine: how urgent they are under the goal, and of what family.
func (e *Episode) describePricedVisit(row *feature.Rows, v visit) {
	if !e.routing {
		row.Zeros(pricedVisitFeatures)
		return
	}
	t := &e.projection
	m, own := &t.machines[v.machine], &t.jobs[v.job]
	finish := max(v.arrival, m.free) + v.length
	var ahead ticks // the work of higher priority that arrives by its finish
	var rates float32
	var kin ticks
	for i := range m.visits {
		o := &m.visits[i]
		other := &t.jobs[o.job]
		met := maskOf(o.job != v.job) & maskOf(o.arrival < finish)
		rates += math.Float32frombits(math.Float32bits(other.rate) & uint32(met))
		ahead += o.length & met & maskOf(other.priority > own.priority)
		kin -= met & maskOf(other.family == own.family)
	}
	if !e.shop.HasSetups {
		kin = 0
	}
	setup := e.shop.Setup(v.machine, e.table.Family[v.machine], own.family)
	row.Add("priority_wait", squash(m.free+ahead-v.arrival, 2)).Squash("rates_met", float64(rates), 2)
	row.Squash("family_met", float64(kin), 1).Squash("setup_at_present", setup, e.shop.meanDuration/4)
}
