package episode

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// setupFeatures is how many features describeSetups writes.
const setupFeatures = 16

// describeSetups shows what an entry means for the set-ups to come: on its machine, and along its own route.
func (e *Episode) describeSetups(row *feature.Rows, c entry, own visit) {
	if !e.shop.HasSetups {
		row.Zeros(setupFeatures)
		return
	}
	e.describeBatches(row, c, own)
	e.describeStaying(row, c)
}

// setupPrice is that of a unit of time that a machine spends on a set-up.
func (e *Episode) setupPrice(machine int32) float64 {
	return e.prices.Busy[machine] + e.forecast.machines[machine].price
}

// batch is the visits of one family that a machine can expect from other jobs.
type batch struct {
	count, ready float64
	soonest      ticks // the least time that the machine would stand idle for one
}

func (b *batch) add(v *visit, from ticks) {
	b.count++
	b.ready += float64(feature.Flag(v.ready))
	b.soonest = min(b.soonest, max(v.arrival-from, 0))
}

// describeBatches compares the family that the machine is set up for with the entry's own.
func (e *Episode) describeBatches(row *feature.Rows, c entry, own visit) {
	const never = 1000 * ticksPerDuration
	t, duration := &e.projection, e.shop.meanDuration
	m := &t.machines[own.machine]
	family := c.ready.operation.Family
	set := e.table.Family[own.machine]
	present, kin := batch{soonest: never}, batch{soonest: never}
	leastSetup := math.Inf(1) // to any family but the present one
	for i := range m.visits {
		v := &m.visits[i]
		switch other := t.jobs[v.job].family; {
		case v.job == own.job:
		case other == family:
			kin.add(v, own.arrival+own.length)
		case other == set:
			present.add(v, m.free)
		default:
			leastSetup = min(leastSetup, e.shop.Setup(own.machine, set, other))
		}
	}
	price := e.forecast.machines[own.machine].price
	back := e.shop.Setup(own.machine, family, set)
	idle := float64(present.soonest) / t.perTime
	gain := e.setupPrice(own.machine)*(c.offer.Setup+back)/2 - (price+e.urgency.jobs[own.job].rate)*idle
	row.Flag("is_set_up", family == set).Contrast("setup_price_vs_time", max(e.setupPrice(own.machine), 0), 4*price)
	row.Squash("present_family_visits", present.count, 2).Squash("present_family_ready", present.ready, 1)
	row.Add("present_family_nearness", 1-squash(present.soonest, 1))
	row.Add("present_family_nearness_coarse", 1-squash(present.soonest, 5))
	row.Squash("gain_by_keeping_family", gain*min(present.count, 1), e.urgency.unit+e.chargeSpread)
	row.Squash("own_family_visits", kin.count, 2).Squash("own_family_ready", kin.ready, 1)
	row.Add("own_family_nearness", 1-squash(kin.soonest, 2))
	row.Squash("setup_vs_other_families", c.offer.Setup-min(leastSetup, c.offer.Setup+duration), duration/4)
	row.Squash("setup_charge_coarse", e.setupPrice(own.machine)*c.offer.Setup, e.urgency.unit+e.chargeSpread)
}

// describeStaying shows what a job's next operations would gain by following on the same machine, with no set-up.
func (e *Episode) describeStaying(row *feature.Rows, c entry) {
	const depth = 3
	unit := e.urgency.unit + e.chargeSpread
	var first, sum, most, count float64
	for next := c.ready.operation.Next; next >= 0 && count < depth; next = e.shop.Operations[next].Next {
		gain, can := e.stayingGain(next, c.offer.machine)
		if !can {
			break
		}
		if count == 0 {
			first = gain
		}
		count++
		sum += gain
		most = max(most, sum)
	}
	row.Add("can_stay", float32(count/2)).Squash("staying_gain", first, unit).Squash("staying_gain_ahead", most, unit)
	row.Squash("regret_coarse", c.offer.regret-c.ready.best.regret, unit)
}

// stayingGain compares an operation on a machine that is set up for it with the best of its others, as they are set up.
// If it has no other, the gain is that of its set-up.
func (e *Episode) stayingGain(operation, machine int32) (gain float64, can bool) {
	l, o := &e.plan, &e.shop.Operations[operation]
	jobPrice, _ := l.jobPrice(e, o.Job)
	here, elsewhere := 0.0, math.Inf(1)
	for i := range l.parts[operation] {
		p := &l.parts[operation][i]
		cost := l.cost(p, jobPrice) * l.worth
		if p.machine == machine {
			here, can = cost, true
			continue
		}
		setup := (e.shop.Setup(p.machine, e.table.Family[p.machine], o.Family) + e.shop.meanSetup) / 2
		elsewhere = min(elsewhere, cost+e.setupPrice(p.machine)*setup)
	}
	if math.IsInf(elsewhere, 1) {
		return e.setupPrice(machine) * e.shop.meanSetup, can
	}
	return elsewhere - here, can
}
