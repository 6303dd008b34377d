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
var Rules = []Named{{"edd", EDD}, {"mdd", MDD}, {"atcs", ATCS}, {"spt", SPT}, {"mwkr", MWKR}, {"mopnr", MOPNR}}

// EDD prefers the job with the earliest due date.
func EDD(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, 0.2, func(d *dispatcher, o *offer) float64 { return d.due[o.job] })
}

// MDD prefers the job with the earliest modified due date: its due date, or its earliest finish if that is later.
func MDD(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, 0.3, func(d *dispatcher, o *offer) float64 {
		left := max(d.due[o.job], o.slot.Finish+shop.Operations[o.operation].Tail) - o.slot.Start
		return o.slot.Start + left/d.weight[o.job]
	})
}

// ATCS prefers the job with the highest apparent tardiness cost with set-ups.
func ATCS(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	return run(shop, prices, 0.5, func(d *dispatcher, o *offer) float64 {
		tail := shop.Operations[o.operation].Tail
		slack := max(d.due[o.job]-o.slot.Finish-1.5*tail, 0)
		work := o.mode.Duration + o.slot.Setup + tail/2 + d.meanDuration/10
		return d.meanDuration*math.Log(work/d.weight[o.job]) + slack/2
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
	return run(shop, prices, 0, func(_ *dispatcher, o *offer) float64 { return float64(o.operation - shop.Jobs[o.job].End) })
}
