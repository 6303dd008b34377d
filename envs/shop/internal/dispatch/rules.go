// Package dispatch has the dispatching rules of the scheduling literature, with a price on energy, cost and load.
package dispatch

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// Rule makes one schedule for a weighted sum of the objectives.
type Rule func(shop *floor.Shop, prices *floor.Prices) floor.Schedule

// Named is a rule with the name that users know it by.
type Named struct {
	Name string
	Rule Rule
}

// Rules lists every rule.
var Rules = []Named{
	{"edd", EDD}, {"mdd", MDD}, {"atcs", ATCS}, {"spt", SPT}, {"mwkr", MWKR}, {"mopnr", MOPNR}, {"heft", HEFT},
}

// EDD prefers the job with the earliest due date.
func EDD(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, eddPatience, func(d *dispatcher, o *offer) float64 {
		return d.due[o.job] + eddStart*o.begin
	})
}

// MDD prefers the job with the earliest modified due date, which is its due date or, if that is later, its earliest
// finish. The time left until then is divided by the job's weight.
func MDD(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, mddPatience, func(d *dispatcher, o *offer) float64 {
		due := max(d.due[o.job], o.slot.Finish+mddLead*d.rest(o.operation))
		return (due-o.slot.Start)/d.weight[o.job] + mddStart*o.begin
	})
}

// ATCS prefers the job with the highest apparent tardiness cost with set-ups and releases: its weight over its work,
// which falls exponentially with its slack, its set-up and its start. Its urgency is minus the logarithm of that.
func ATCS(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, atcsPatience, func(d *dispatcher, o *offer) float64 {
		rest := d.rest(o.operation)
		slack := max(d.due[o.job]-o.slot.Finish-atcsLead*rest, 0)
		work := 1 + (o.mode.Duration+atcsRest*rest)/d.meanDuration
		return math.Log(work/d.weight[o.job]) + (atcsSlack*slack+atcsStart*o.begin)/d.meanDuration
	})
}

// SPT takes, of the operations that can start first, the one with the shortest processing time.
func SPT(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, 0, func(_ *dispatcher, o *offer) float64 { return o.mode.Duration })
}

// MWKR takes, of the operations that can start first, the one whose job has the most work remaining.
func MWKR(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, 0, func(d *dispatcher, o *offer) float64 { return -d.work[o.operation] })
}

// MOPNR takes, of the operations that can start first, the one whose job has the most operations remaining.
func MOPNR(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, 0, func(_ *dispatcher, o *offer) float64 {
		return float64(o.operation - shop.Jobs[o.job].End)
	})
}
