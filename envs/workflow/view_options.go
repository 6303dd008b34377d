package workflow

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// Options offers every device that can run the task, but only one of the unused devices of a kind.
func (e *episode) Options(candidate int) envs.Options {
	v, p := &e.view, e.window.prospects[candidate]
	v.ids, v.offers, v.options = v.ids[:0], v.offers[:0], v.options[:0]
	for i := range p.offers {
		if o := &p.offers[i]; !e.outlook.devices[o.device].hidden {
			v.ids, v.offers = append(v.ids, o.device), append(v.offers, o)
			v.options = e.describeOffer(v.options, p, o)
			v.options = e.describeFamily(v.options, p, o)
			v.options = e.describeLoad(v.options, p, o)
		}
	}
	return envs.Options{IDs: v.ids, Features: v.options}
}

// describeOffer compares an offer with the candidate's others, and with the outlook.
func (e *episode) describeOffer(row []float32, p *prospect, o *offer) []float32 {
	t, spec, end := p.task, &e.instance.devices[o.device], e.outlook.makespan
	tick, horizon, crumb := e.tick, e.horizon(), e.crumb()
	regret, alone := o.regret-p.best.regret, e.perTime*o.Finish+e.perCost*o.charge-p.alone
	late, waste := o.Finish+p.tail-end, e.waste(o)
	return append(row,
		feature.Lean(e.weight), feature.Portion(e.remaining, e.instance.totalWork), feature.Contrast(e.ready(), 4), feature.Squash(end-p.end, horizon/4),
		feature.Squash(regret, crumb/30), feature.Squash(regret, crumb/2), feature.Squash(regret, e.initial/10),
		feature.Squash(alone, crumb/2), feature.Squash(alone, e.initial/10),
		feature.Squash(o.Finish-p.finish, tick/4), feature.Squash(o.Finish-p.finish, horizon/4), feature.Squash(o.Start-p.start, tick),
		feature.Squash(late, tick/2), feature.Squash(late, horizon/4), feature.Squash(o.Finish+t.tail/spec.speed-end, horizon/2),
		feature.Squash(o.Finish-e.table.totals.Time, tick),
		feature.Squash(e.idle(o), tick/2), feature.Squash(waste, crumb/100), feature.Squash(waste, crumb), e.fillsGap(o), feature.Flag(!e.table.lanes[o.device].used),
		2*feature.Contrast(o.length*spec.price, t.cheapest), feature.Squash(e.perCost*(o.length*spec.price-t.cheapest), crumb/4),
		feature.Contrast(o.length, t.shortest), feature.Contrast(spec.speed*e.pace, 1),
		2*feature.Contrast(e.outlook.workValue*spec.speed, e.perCost*spec.price))
}

// describeFamily shows what an offer means for the transfers from the task's parents and to its heir.
func (e *episode) describeFamily(row []float32, p *prospect, o *offer) []float32 {
	spec := &e.instance.devices[o.device]
	var output, together, lead float32
	if heir := p.task.heir; heir >= 0 {
		output = feature.Squash(spec.latency+p.task.output/spec.bandwidth, e.tick)
		j := &e.joins[heir]
		if j.bytes > 0 {
			together = (2*feature.Flag(j.device == o.device) - 1) * feature.Squash(j.bytes*e.instance.link.perByte, e.tick/2)
		}
		if j.latest > 0 {
			lead = feature.Squash(o.Finish-j.latest, e.tick)
		}
	}
	return append(row, feature.Squash(o.arrival-p.arrival, e.tick/2), output, together, lead)
}

// describeLoad shows who else wants an offer's device.
func (e *episode) describeLoad(row []float32, p *prospect, o *offer) []float32 {
	device, b := &e.outlook.devices[o.device], e.instance.balance
	var wanted, harm float64 // harm is the most that one other candidate would lose
	for _, rival := range e.window.prospects {
		if r := rival.best; rival != p && r.device == o.device && r.Start < o.Finish && o.Start < r.Finish {
			wanted, harm = wanted+1, math.Max(harm, min(rival.runnerUp-r.regret, e.perTime*(o.Finish-r.Start)))
		}
	}
	row = append(row, feature.Squash(wanted, 2), feature.Squash(harm, e.crumb()))
	if b == nil {
		return append(row, 0, 0, 0, 0)
	}
	home, taken := b.homes[p.index], e.taken(o)
	slack := e.slack(o.device) + float64(b.sharesOf(p.index)[o.device]) - taken
	return append(row, feature.Squash(slack, e.tick), feature.Squash(slack, e.horizon()/4),
		1-feature.Squash(math.Max(e.outlook.makespan-device.free-device.forced-taken, 0), e.horizon()/4),
		2*feature.Contrast(b.tolls[o.device]*o.length, b.tolls[home]*e.instance.Duration(p.index, home)))
}
