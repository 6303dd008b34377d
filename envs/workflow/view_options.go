package workflow

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// Options offers every device that can run the task, but only one of the unused devices of a kind.
func (e *episode) Options(candidate int) envs.Options {
	p := e.window.candidates[candidate]
	row := e.OptionRows.Reset(len(p.offers) * (optionFeatures + moreOptionFeatures))
	weight := feature.Weight(e.weight)
	left := feature.Portion(e.remaining, e.instance.totalWork)
	ready := feature.Contrast(e.ready(), 4)
	slack := feature.Squash(e.forecast.makespan-p.end, e.horizon()/4)
	e.ids, e.offers = e.ids[:0], e.offers[:0]
	for i := range p.offers {
		if o := &p.offers[i]; !e.forecast.devices[o.device].hidden {
			e.ids = append(e.ids, o.device)
			e.offers = append(e.offers, o)
			row.Add("weight", weight).Add("work_left", left).Add("ready_tasks", ready).Add("path_slack", slack)
			e.describeOffer(row, p, o)
			e.describeTransfers(row, p, o)
			e.describeLoad(row, p, o)
			if e.instance.features == Full {
				e.describeRoom(row, p, o)
				e.describeLease(row, p, o)
				e.describeDeadline(row)
				e.describeNeed(row, p, o)
			}
		}
	}
	return envs.Options{IDs: e.ids, Features: row.Values}
}

// describeOffer compares an offer with the forecast. A gap is its distance from the best of the candidate's offers.
func (e *episode) describeOffer(row *feature.Rows, p *readyTask, o *offer) {
	t := p.task
	spec := &e.instance.devices[o.device]
	end := e.forecast.makespan
	duration := e.meanDuration
	horizon := e.horizon()
	cost := e.meanTaskCost()
	regret := o.regret - p.best.regret
	alone := e.perTime*o.Finish + e.perCost*o.charge - p.alone
	later := o.Finish - p.finish
	late := o.Finish + p.tail - end
	idleCost := e.idleCost(o)
	price := o.length * e.instance.rate(o.task, o.device)
	row.Squash("regret_fine", regret, cost/30).Squash("regret", regret, cost/2)
	row.Squash("regret_coarse", regret, e.initial/10)
	row.Squash("myopic_regret", alone, cost/2).Squash("myopic_regret_coarse", alone, e.initial/10)
	row.Squash("finish_gap", later, duration/4).Squash("finish_gap_coarse", later, horizon/4)
	row.Squash("start_gap", o.Start-p.start, duration)
	row.Squash("lateness", late, duration/2).Squash("lateness_coarse", late, horizon/4)
	row.Squash("lateness_if_path_stays", o.Finish+t.tail/spec.speed-end, horizon/2)
	row.Squash("makespan_rise", o.Finish-e.table.totals.Time, duration).Squash("idle", e.idle(o), duration/2)
	row.Squash("idle_cost_fine", idleCost, cost/100).Squash("idle_cost", idleCost, cost)
	row.Flag("fills_gap", e.fillsGap(o)).Flag("is_unused", !e.table.calendars[o.device].used)
	row.Add("cost_vs_cheapest", 2*feature.Contrast(price, t.cheapest))
	row.Squash("cost_gap", e.perCost*(price-t.cheapest), cost/4)
	row.Contrast("duration_vs_shortest", o.length, t.shortest).Contrast("speed", spec.speed*e.secondsPerWork, 1)
	row.Add("value_vs_price", 2*feature.Contrast(e.forecast.workValue*spec.throughput, e.perCost*spec.price))
}

// describeTransfers shows what an offer means for the transfers from the task's parents and to its critical child.
func (e *episode) describeTransfers(row *feature.Rows, p *readyTask, o *offer) {
	spec, duration := &e.instance.devices[o.device], e.meanDuration
	var output, locality, lag float32
	if child := p.task.criticalChild; child >= 0 {
		output = feature.Squash(spec.latency+p.task.output/spec.bandwidth, duration)
		j := &e.joins[child]
		if j.bytes > 0 {
			sign := 2*feature.Flag(j.device == o.device) - 1
			locality = sign * feature.Squash(j.bytes*e.instance.link.perByte, duration/2)
		}
		if j.latest > 0 {
			lag = feature.Squash(o.Finish-j.latest, duration)
		}
	}
	row.Squash("arrival_gap", o.arrival-p.arrival, duration/2).Add("output_transfer", output)
	row.Add("child_input_locality", locality).Add("finish_after_other_parents", lag)
}

// describeLoad shows who else wants an offer's device.
func (e *episode) describeLoad(row *feature.Rows, p *readyTask, o *offer) {
	var rivals, loss float64 // loss is the most that one other candidate would lose
	for _, rival := range e.window.candidates {
		if r := rival.best; rival != p && r.overlaps(o) {
			rivals++
			loss = max(loss, min(rival.secondRegret-r.regret, e.perTime*(o.Finish-r.Start)))
		}
	}
	var slackFine, slackCoarse, forced, shadowCost float32
	if b := e.instance.balance; b != nil {
		device, preferred := &e.forecast.devices[o.device], b.preferred[p.index]
		taken := e.taken(o)
		scale := e.horizon() / 4
		slack := e.slack(o.device) + float64(b.sharesOf(p.index)[o.device]) - taken
		slackFine = feature.Squash(slack, e.meanDuration)
		slackCoarse = feature.Squash(slack, scale)
		forced = 1 - feature.Squash(max(e.forecast.makespan-device.free-device.forced-taken, 0), scale)
		least := b.shadowPrices[preferred] * e.instance.Duration(p.index, preferred)
		shadowCost = 2 * feature.Contrast(b.shadowPrices[o.device]*o.length, least)
	}
	row.Squash("rivals", rivals, 2).Squash("rival_loss", loss, e.meanTaskCost()).Add("device_slack", slackFine)
	row.Add("device_slack_coarse", slackCoarse).Add("forced_load", forced).Add("shadow_cost", shadowCost)
}
