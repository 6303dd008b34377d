package episode

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// describePrices writes what the view Priced adds to an entry's own features. Prices are in the unit of [urgency], so
// they mean the same for any choice of objectives.
func (e *Episode) describePrices(row *feature.Rows, c entry, planned *comparison, own visit) {
	e.describeGoal(row)
	e.describeUrgency(row, c)
	e.describeCharges(row, c, planned)
	e.describeQueue(row, c)
	e.describeArrivals(row, own, c.offer)
	e.describePricedVisit(row, own)
	e.describeSetups(row, c, own)
}

func (e *Episode) describeGoal(row *feature.Rows) {
	u := &e.urgency
	row.Add("is_priced", 1).Add("price_of_finishes", float32(u.forFinishes))
	row.Add("price_of_max_workload", float32(u.forWorkload))
	row.Add("price_of_lateness", 1-feature.Portion(e.prices.Flow, u.meanRate))
	row.Squash("price_of_modes", e.chargeSpread, u.unit).Squash("mean_setup", e.shop.meanSetup, e.shop.meanDuration/2)
}

// dueSlack is how long a job could still wait after an offer, and be on time. It is zero if that does not matter.
func (e *Episode) dueSlack(c entry) float64 {
	job := &e.shop.Jobs[c.ready.operation.Job]
	if !e.pricesDue(job) {
		return 0
	}
	return job.Due - c.offer.Finish - c.ready.tail
}

func (e *Episode) describeUrgency(row *feature.Rows, c entry) {
	u := &e.urgency
	duration := e.shop.meanDuration
	index := c.ready.operation.Job
	job, outlook := &e.shop.Jobs[index], &u.jobs[index]
	slack := e.dueSlack(c)
	expected := 0.0
	if e.pricesDue(job) {
		expected = job.Due - outlook.finish
	}
	row.Contrast("rate_vs_mean", outlook.rate, u.meanRate).Contrast("late_rate_vs_mean", e.lateRate(job), 2*u.meanRate)
	row.Squash("rate", outlook.rate*duration, u.unit).Add("chance_of_lateness", float32(outlook.late))
	row.Squash("due_slack", slack, duration).Squash("due_slack_coarse", slack, 4*duration)
	row.Squash("due_slack_vs_path", slack, c.ready.tail+duration).Squash("expected_due_slack", expected, 3*duration)
	row.Contrast("job_work_vs_mean", e.plan.work[index], u.meanWork)
}

func (e *Episode) describeCharges(row *feature.Rows, c entry, planned *comparison) {
	l, o := &e.plan, c.offer
	unit, duration := e.urgency.unit, e.shop.meanDuration
	excess := planned.excess * l.worth
	unplanned := (1 - planned.own.share) * planned.own.time
	workloadSlack := 1/l.perLoad - (l.assigned[o.machine] + l.loads[o.machine] + unplanned)
	row.Squash("charge_excess", planned.own.charge-planned.leastCharge, unit)
	row.Squash("plan_excess_fine", excess, unit/8).Squash("plan_excess", excess, unit)
	row.Squash("regret", o.regret-c.ready.best.regret, unit/4)
	row.Squash("time_price", e.forecast.machines[o.machine].price*duration, unit)
	row.Squash("slack_after_plan", e.slack(o.machine)-unplanned, duration)
	row.Add("workload_slack", feature.Squash(workloadSlack, duration/2)*feature.Flag(l.top > 0))
	row.Squash("setup", o.Setup, duration/4).Squash("setup_charge", e.prices.Busy[o.machine]*o.Setup, unit/2)
	row.Squash("idle_before_setup", o.Start-o.Setup-e.table.Free[o.machine], duration/4)
	row.Squash("favoured_machines", c.ready.favoured-1, 1)
}

// indices are the logarithms of three classic priorities: the job's rate over the operation's time, over all its
// work, and as in the apparent tardiness cost.
type indices struct{ shortest, leastWork, apparent float64 }

func (e *Episode) indicesOf(c entry) indices {
	if !c.offer.ranked {
		c.offer.indices = e.rank(c)
		c.offer.ranked = true
	}
	return c.offer.indices
}

func (e *Episode) rank(c entry) indices {
	if e.urgency.meanRate == 0 {
		return indices{}
	}
	duration, index := e.shop.meanDuration, c.ready.operation.Job
	slight := e.urgency.meanRate / 100
	rate := e.urgency.jobs[index].rate + slight
	time := c.offer.length + c.offer.Setup + duration/10
	slack := max(e.dueSlack(c)-c.ready.tail/2, 0)
	return indices{
		shortest:  math.Log(rate / time),
		leastWork: math.Log(rate / (time + c.ready.tail)),
		apparent:  math.Log((e.lateRate(&e.shop.Jobs[index])+slight)/time) - slack/(2*duration),
	}
}

// describeQueue compares an entry with the others that could begin on its machine before it ends. Each counts by the
// share of its favoured offers that is here.
func (e *Episode) describeQueue(row *feature.Rows, c entry) {
	u := &e.urgency
	o := c.offer
	duration := e.shop.meanDuration
	family, rate := c.ready.operation.Family, u.jobs[c.ready.operation.Job].rate
	own := e.indicesOf(c)
	slack := e.dueSlack(c)
	best, leastSlack, leastSetup := own, slack, o.Setup
	var count, work, kin, inflicted, suffered, nextSetups float64
	for _, rival := range e.forecast.machines[o.machine].entries {
		r := rival.offer
		if rival.ready == c.ready || r.Start-r.Setup >= o.Finish {
			continue
		}
		share := 1 / rival.ready.favoured
		other := rival.ready.operation
		after := e.shop.Setup(o.machine, family, other.Family)
		before := e.shop.Setup(o.machine, other.Family, family)
		count += share
		work += share * r.length
		nextSetups += share * after
		inflicted += share * u.jobs[other.Job].rate * max(o.Finish+after-r.Start, 0)
		suffered += share * rate * max(r.Finish+before-o.Start, 0)
		if e.shop.HasSetups && other.Family == family {
			kin += share
		}
		theirs := e.indicesOf(rival)
		best = indices{max(best.shortest, theirs.shortest), max(best.leastWork, theirs.leastWork), max(best.apparent, theirs.apparent)}
		leastSlack = min(leastSlack, e.dueSlack(rival))
		leastSetup = min(leastSetup, r.Setup)
	}
	row.Squash("queued_work", work, 2*duration).Squash("queued_family", kin, 1)
	row.Squash("delay_inflicted", inflicted, 2*u.unit).Squash("delay_suffered", suffered, 2*u.unit)
	row.Contrast("delay_balance", suffered, inflicted)
	row.Squash("shortest_index_gap", best.shortest-own.shortest, 0.7)
	row.Squash("least_work_index_gap", best.leastWork-own.leastWork, 0.7)
	row.Squash("apparent_index_gap", best.apparent-own.apparent, 1)
	row.Squash("due_slack_gap", slack-leastSlack, 2*duration).Squash("setup_gap", o.Setup-leastSetup, duration/4)
	row.Squash("mean_next_setup", nextSetups/positive(count), duration/4)
}

// describeArrivals shows the most that could be gained by waiting for an operation that is not ready yet.
func (e *Episode) describeArrivals(row *feature.Rows, own visit, o *offer) {
	t := &e.projection
	job, set := &t.jobs[own.job], e.table.Family[own.machine]
	finish := own.arrival + own.length
	var saved, urgent, kin float64 // in mean durations; the second is at the mean rate
	soonest := ticks(4 * ticksPerDuration)
	for i := range t.machines[own.machine].visits {
		v := &t.machines[own.machine].visits[i]
		if v.ready || v.job == own.job || v.arrival >= finish+ticksPerDuration {
			continue
		}
		other := &t.jobs[v.job]
		idle := max(v.arrival-own.arrival, 0)
		soonest = min(soonest, idle)
		setups := o.Setup + e.shop.Setup(own.machine, job.family, other.family) -
			e.shop.Setup(own.machine, set, other.family) - e.shop.Setup(own.machine, other.family, job.family)
		saved = max(saved, setups/e.shop.meanDuration-float64(idle)/(2*ticksPerDuration))
		delays := other.rate*float32(finish-max(v.arrival, own.arrival)) - job.rate*float32(idle+v.length)
		urgent = max(urgent, float64(delays)/ticksPerDuration)
		if e.shop.HasSetups && other.family == job.family {
			kin++
		}
	}
	row.Squash("setup_saved_by_waiting", saved, 0.25).Squash("delay_saved_by_waiting", urgent, 0.5)
	row.Squash("arriving_family", kin, 1).Add("soonest_arrival", squash(soonest, 0.5))
}
