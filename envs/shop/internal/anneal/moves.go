package anneal

import (
	"math"
	"math/bits"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// propose draws a move. If its estimate is within an allowance, it makes the move a trial and reports true.
func (a *annealer) propose(allowance float64) bool {
	draw := a.rng.Uint64()
	op := int32(draw >> 32 * uint64(a.operations) >> 32)
	kind, choice := float64(uint8(draw))/256, uint32(draw)>>8
	modes := a.shop.Operations[op].Modes
	if len(modes) == 1 || kind < shiftShare {
		return a.shift(op, choice, allowance)
	}
	mode := &modes[uint64(choice)*uint64(len(modes)-1)>>24]
	if mode == a.nodes[op].mode {
		mode = &modes[len(modes)-1]
	}
	if kind < shiftShare+exchangeShare {
		return a.exchange(op, mode, allowance)
	}
	return a.reroute(op, mode, allowance)
}

// shift takes an operation past a few others on its machine, in either direction.
func (a *annealer) shift(op int32, choice uint32, allowance float64) bool {
	o := &a.nodes[op]
	distance := 1 + bits.TrailingZeros32(choice>>1|1<<12)
	prev, next, behind := o.prev, o.next, op
	a.run = a.run[:0]
	if choice&1 == 0 {
		for ; len(a.run) < distance && next < a.operations && next != o.jobNext; next = a.nodes[next].next {
			a.run = append(a.run, next)
			behind = next
		}
		a.run = append(a.run, op)
	} else {
		for passed := 0; passed < distance && prev < a.operations && prev != o.jobPrev; passed++ {
			prev = a.nodes[prev].prev
		}
		a.run = append(a.run, op)
		for other := a.nodes[prev].next; other != op; other = a.nodes[other].next {
			a.run = append(a.run, other)
		}
		behind = prev
	}
	return len(a.run) > 1 && a.worth(a.reordering(prev, a.run, next), allowance) && a.try(op, o.mode, behind)
}

func (a *annealer) worth(estimate, allowance float64) bool {
	return estimate <= allowance && (estimate != 0 || a.rng.Float64() < a.neutral)
}

// reroute takes an operation to its best place on another machine.
func (a *annealer) reroute(op int32, mode *floor.Mode, allowance float64) bool {
	o := &a.nodes[op]
	duration := a.ticks(mode.Duration)
	price := a.rerouting(o.machine, mode.Machine, -o.duration, duration, mode.Cost-o.mode.Cost) + a.leaving(op)
	if price+a.inJob(op, a.finish[o.jobPrev]+duration) > allowance {
		return false
	}
	behind, least := a.bestPlace(op, mode.Machine, duration)
	return a.worth(price+least, allowance) && a.try(op, mode, behind)
}

// bestPlace returns the node of another machine behind which an operation is estimated to cost least.
func (a *annealer) bestPlace(op, machine int32, duration ticks) (behind int32, least float64) {
	o := &a.nodes[op]
	ready := a.finish[o.jobPrev]
	// A place that is looked at is not behind any operation that starts after the job goes on.
	until := a.finish[op] + o.duration
	if o.jobNext < a.operations {
		until = max(a.start(o.jobNext), a.latest[o.jobNext]-duration)
	}
	const places = 6
	prev := a.finishedBy(machine, max(ready, a.start(op)-a.reach))
	least = math.Inf(1)
	for range places {
		next := a.nodes[prev].next
		if price := a.entering(op, duration, prev, next); price < least {
			behind = prev
			least = price
		}
		a.effort++
		if next >= a.operations || next == o.jobNext || a.start(next) >= until {
			break
		}
		prev = next
	}
	return behind, least
}

// finishedBy returns the last node of a machine that has finished by a time, or else the machine's own.
func (a *annealer) finishedBy(machine int32, time ticks) int32 {
	sequence := a.sequences[machine]
	if len(sequence) == 0 || a.finish[sequence[0]] > time {
		return a.operations + machine
	}
	low := 0
	for size := len(sequence); size > 1; size -= size / 2 {
		// The sign of the difference stands for a branch, which could not be predicted.
		low += size / 2 &^ int((time-a.finish[sequence[low+size/2]])>>63)
	}
	return sequence[low]
}

// exchange lets an operation trade places with one that runs at about the same time on another machine.
func (a *annealer) exchange(op int32, mode *floor.Mode, allowance float64) bool {
	o := &a.nodes[op]
	other := a.nodes[a.finishedBy(mode.Machine, a.start(op)+ticks(float64(o.duration)*(exchangeWidth*(a.rng.Float64()-0.5)+0.5)))].next
	if other >= a.operations {
		return false
	}
	p := &a.nodes[other]
	back := a.shop.Operations[other].On(o.machine)
	if back == nil {
		return false
	}
	duration, backDuration := a.ticks(mode.Duration), a.ticks(back.Duration)
	cost := mode.Cost - o.mode.Cost + back.Cost - p.mode.Cost
	price := a.rerouting(o.machine, p.machine, backDuration-o.duration, duration-p.duration, cost) +
		a.entering(op, duration, p.prev, p.next) + a.entering(other, backDuration, o.prev, o.next) -
		a.energy*(a.power(o.machine)*float64(o.setup)+a.power(p.machine)*float64(p.setup))
	vacated := o.prev
	return a.worth(price, allowance) && a.try(op, mode, p.prev) && a.try(other, back, vacated)
}

// try adds a move to the trial, or undoes the trial if the move closes a cycle.
func (a *annealer) try(op int32, mode *floor.Mode, behind int32) bool {
	a.effort += 2
	if a.move(op, mode, behind) {
		return true
	}
	a.undo()
	return false
}
