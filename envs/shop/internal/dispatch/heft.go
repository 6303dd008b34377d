package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// HEFT takes the operations by falling upward rank, which is the mean work that their jobs have left. Each goes where its
// finish and its mode cost least, in an idle gap if one has room for it and its set-ups.
func HEFT(shop *floor.Shop, prices *floor.Prices) floor.Schedule {
	count := len(shop.Operations)
	schedule := floor.Schedule{Order: byUpwardRank(shop), Machines: make([]int32, count)}
	queues := make([][]booking, len(shop.Machines))
	booked := make([]booking, count)
	for _, index := range schedule.Order {
		o := &shop.Operations[index]
		ready := shop.Jobs[o.Job].Release
		if index > shop.Jobs[o.Job].First {
			ready = booked[index-1].finish
		}
		perTime := prices.Makespan + prices.Flow + prices.Of[floor.MaxWorkload] + prices.Of[floor.Tardiness]*shop.Jobs[o.Job].Weight
		best := booking{}
		position := 0
		least := math.Inf(1)
		for _, mode := range o.Modes {
			own, at := firstGap(shop, queues[mode.Machine], mode, o.Family, ready)
			price := prices.Mode(&mode) + perTime*own.finish
			if price < least || price == least && own.finish < best.finish {
				best, position, least = own, at, price
				schedule.Machines[index] = mode.Machine
			}
		}
		booked[index] = best
		machine := schedule.Machines[index]
		queues[machine] = slices.Insert(queues[machine], position, best)
	}
	slices.SortStableFunc(schedule.Order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(booked[a].start, booked[b].start), cmp.Compare(booked[a].finish, booked[b].finish))
	})
	return schedule
}

func byUpwardRank(shop *floor.Shop) []int32 {
	order := make([]int32, len(shop.Operations))
	for index := range order {
		order[index] = int32(index)
	}
	slices.SortStableFunc(order, func(a, b int32) int {
		return cmp.Compare(shop.Operations[b].Work, shop.Operations[a].Work)
	})
	return order
}

// booking is an operation's time on its machine.
type booking struct {
	start, finish float64
	family        int32
}

// firstGap returns the earliest booking that fits into a machine's queue, and its position there.
func firstGap(shop *floor.Shop, queue []booking, mode floor.Mode, family int32, ready float64) (own booking, position int) {
	machine := &shop.Machines[mode.Machine]
	position, _ = slices.BinarySearchFunc(queue, ready, func(b booking, at float64) int { return cmp.Compare(b.start, at) })
	for ; ; position++ {
		before := booking{finish: machine.Available, family: machine.Family}
		if position > 0 {
			before = queue[position-1]
		}
		start := max(ready, before.finish+shop.Setup(mode.Machine, before.family, family))
		own = booking{start, start + mode.Duration, family}
		if position == len(queue) || own.finish+shop.Setup(mode.Machine, family, queue[position].family) <= queue[position].start {
			return own, position
		}
	}
}
