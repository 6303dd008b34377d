package workflow

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// HoldBack returns a plan that is no slower, and that is cheaper because some machines begin later. If it finds none,
// it returns the plan itself. Time must be the first objective.
//
// A search starts every task as early as it can, and so shuns a dear machine that would idle between two tasks. So
// HoldBack also tries some tasks on other devices, for as many plans as tries says.
func (p *Schedule) HoldBack(tries int) *Schedule {
	in := p.instance
	if in.rules.Billing == Busy || len(in.devices) == 1 {
		return p
	}
	h := holder{in, in.newTimetable()}
	best := h.heldBack(p)
	goal := best.Totals()
	for improved := true; improved && tries > 0; {
		improved = false
		for pair := 0; pair < in.Tasks()*len(in.devices) && tries > 0; pair++ {
			task, device := int32(pair/len(in.devices)), int32(pair%len(in.devices))
			if device == best.Devices[task] || !in.canRun(task, device) ||
				in.devices[device].duplicate && !slices.Contains(best.Devices, device) {
				continue
			}
			tries--
			moved := h.moved(best, task, device)
			if h.table.totals.Time > goal.Time {
				continue
			}
			if held := h.heldBack(moved); held != moved && isCheaper(held.Totals(), goal) {
				best = held
				goal = held.Totals()
				improved = true
			}
		}
	}
	return best
}

// isCheaper reports whether some totals cost clearly less than others, and are no worse in the rest but for rounding.
func isCheaper(a, b envs.Objectives) bool {
	return a.Cost < b.Cost*(1-1e-6) && a.Time <= b.Time*(1+1e-12) && a.Third <= b.Third*(1+1e-12)
}

// holder delays the tasks of an instance's plans.
type holder struct {
	*Instance
	table *timetable // scratch
}

// moved returns a plan with one task on another device, and every task as early as it can be.
func (h holder) moved(p *Schedule, task, device int32) *Schedule {
	moved := &Schedule{slices.Clone(p.Devices), make([]envs.Slot, h.Tasks()), h.Instance, slices.Clone(p.order)}
	moved.Devices[task] = device
	h.table.clear()
	for _, t := range p.order {
		moved.Slots[t] = h.table.Place(t, moved.Devices[t])
	}
	sortByStart(moved.order, moved.Slots)
	return moved
}

// heldBack shifts the tasks as late as they can be, opens each machine at its first of those starts, and runs the tasks
// as early as that allows. A machine's lease is safe if its end is kept, but a cheap one may have to end later to let
// a dear one begin later. So it tries keeping the ends of all, of the dearer ones, and of none.
func (h holder) heldBack(p *Schedule) *Schedule {
	const mostRates = 3
	rates := []float64{math.Inf(1)}
	for _, device := range p.Devices {
		if rate := h.devices[device].perLease; !slices.Contains(rates, rate) {
			rates = append(rates, rate)
		}
	}
	slices.Sort(rates)
	if len(rates) > mostRates+1 {
		rates = slices.Delete(rates, 1, len(rates)-mostRates)
	}
	best := p
	for _, rate := range rates {
		late := h.latest(p, rate)
		opens, _ := late.leases()
		if held := late.following(opens); isCheaper(held.Totals(), best.Totals()) {
			best = held
			// A wait that saves nothing would only use up slack.
			_, before := p.leases()
			_, spans := held.leases()
			for d := range opens {
				if spans[d] >= before[d]*(1-1e-9) {
					opens[d] = 0
				}
			}
			if eager := late.following(opens); eager.Totals().Cost <= held.Totals().Cost*(1+1e-12) {
				best = eager
			}
		}
	}
	return best
}

// latest returns a plan with each task as late as it can be, without delaying the end of the run or of a device whose
// lease has some rate or more. It fills the calendars in backwards, with time counted from the run's end.
func (h holder) latest(p *Schedule, keptRate float64) *Schedule {
	ends := make([]float64, len(h.devices))
	for task, slot := range p.Slots {
		ends[p.Devices[task]] = max(ends[p.Devices[task]], slot.Finish)
	}
	end := slices.Max(ends)
	h.table.clear()
	for d := range h.table.calendars {
		c := &h.table.calendars[d]
		c.last = 0
		if h.devices[d].shared {
			c.levels[0].from = 0
		}
	}
	late := &Schedule{p.Devices, make([]envs.Slot, h.Tasks()), h.Instance, slices.Clone(p.order)}
	slices.SortStableFunc(late.order, func(a, b int32) int { return cmp.Compare(p.Slots[a].Finish, p.Slots[b].Finish) })
	ready := make([]float64, h.Tasks())
	for _, task := range slices.Backward(late.order) {
		device := p.Devices[task]
		if h.devices[device].perLease >= keptRate {
			ready[task] = max(ready[task], end-ends[device])
		}
		slot := h.table.slot(task, device, ready[task])
		h.table.put(task, device, slot)
		late.Slots[task] = envs.Slot{Start: end - slot.Finish, Finish: end - slot.Start}
		bytes := h.parents.bytesOf(task)
		for i, parent := range h.parents.of(task) {
			needed := slot.Finish
			if from := p.Devices[parent]; from != device {
				needed += h.transfer(from, device, bytes[i])
			}
			ready[parent] = max(ready[parent], needed)
		}
	}
	sortByStart(late.order, late.Slots)
	return late
}

// leases returns each device's first start, and the time from then to its last finish. Both are 0 if it is unused.
func (p *Schedule) leases() (starts, spans []float64) {
	starts = make([]float64, len(p.instance.devices))
	spans = make([]float64, len(p.instance.devices))
	for _, task := range slices.Backward(p.order) {
		starts[p.Devices[task]] = p.Slots[task].Start
	}
	for task, slot := range p.Slots {
		device := p.Devices[task]
		spans[device] = max(spans[device], slot.Finish-starts[device])
	}
	return starts, spans
}

// following returns the plan that keeps this one's order, on devices that open at some times.
func (p *Schedule) following(opens []float64) *Schedule {
	f := p.newFollower(opens)
	f.Follow(slices.Repeat([]float64{1}, len(p.Slots)))
	followed := &Schedule{p.Devices, f.slots, p.instance, slices.Clone(p.order)}
	sortByStart(followed.order, followed.Slots)
	return followed
}

// opens returns the time of each device's first start if that was held back, and else 0.
func (p *Schedule) opens() []float64 {
	const rounding = 1 + 1e-9
	opens := make([]float64, len(p.instance.devices))
	begun := make([]bool, len(opens))
	for _, task := range p.order {
		device, start := p.Devices[task], p.Slots[task].Start
		if arrival, _ := p.arrival(task, p.Slots); !begun[device] && start > arrival*rounding {
			opens[device] = start
		}
		begun[device] = true
	}
	return opens
}
