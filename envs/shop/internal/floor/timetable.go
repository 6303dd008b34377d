package floor

// Schedule is a machine for each operation, and an order in which every operation follows those before it in its job
// and on its machine. Each runs as early as that allows.
type Schedule struct {
	Order    []int32
	Machines []int32 // by operation
}

// Slot is when an operation runs. Its machine is set up for it in the time Setup before Start.
type Slot struct{ Start, Finish, Setup float64 }

// Timetable places operations one after another, each behind all that its machine already has.
type Timetable struct {
	shop *Shop
	// Ready is when each job's next operation may start, or when the job finished.
	Ready []float64
	// Of each machine: when it is free, what it is set up for, and the durations and set-ups that it has so far.
	Free      []float64
	Family    []int32
	Load      []float64
	SettingUp []float64
	// Makespan and Cost are those of the operations so far.
	Makespan, Cost float64
}

// NewTimetable returns an empty timetable.
func (s *Shop) NewTimetable() *Timetable {
	count := len(s.Machines)
	t := &Timetable{
		shop: s, Ready: make([]float64, len(s.Jobs)), Free: make([]float64, count), Family: make([]int32, count),
		Load: make([]float64, count), SettingUp: make([]float64, count),
	}
	t.Clear()
	return t
}

// Clear takes every operation out.
func (t *Timetable) Clear() {
	for j := range t.Ready {
		t.Ready[j] = t.shop.Jobs[j].Release
	}
	for m := range t.Free {
		t.Free[m] = t.shop.Machines[m].Available
		t.Family[m] = t.shop.Machines[m].Family
	}
	clear(t.Load)
	clear(t.SettingUp)
	t.Makespan = 0
	t.Cost = 0
}

// Try returns the slot that a job's next operation would get in a mode. The set-up may happen before the job arrives.
func (t *Timetable) Try(o *Operation, mode *Mode) Slot {
	setup := t.shop.Setup(mode.Machine, t.Family[mode.Machine], o.Family)
	start := max(t.Ready[o.Job], t.Free[mode.Machine]+setup)
	return Slot{Start: start, Finish: start + mode.Duration, Setup: setup}
}

// Place puts a job's next operation in the slot that Try gives it.
func (t *Timetable) Place(o *Operation, mode *Mode) Slot {
	slot := t.Try(o, mode)
	t.Ready[o.Job] = slot.Finish
	t.Free[mode.Machine] = slot.Finish
	t.Family[mode.Machine] = o.Family
	t.Load[mode.Machine] += mode.Duration
	t.SettingUp[mode.Machine] += slot.Setup
	t.Makespan = max(t.Makespan, slot.Finish)
	t.Cost += mode.Cost
	return slot
}

// Totals returns the objectives of the operations so far.
func (t *Timetable) Totals() (totals Totals) {
	totals[Makespan] = t.Makespan
	totals[Cost] = t.Cost
	for j, finish := range t.Ready {
		job := &t.shop.Jobs[j]
		totals[Tardiness] += job.Weight * max(finish-job.Due, 0)
		totals[FlowTime] += finish - job.Release
	}
	totals[FlowTime] /= float64(len(t.Ready))
	for m, load := range t.Load {
		machine := &t.shop.Machines[m]
		busy := load + t.SettingUp[m]
		totals[Energy] += machine.Power*busy + machine.IdlePower*(t.Makespan-busy)
		totals[Workload] += load
		totals[MaxWorkload] = max(totals[MaxWorkload], load)
	}
	return totals
}

// Run clears the timetable, places a whole schedule and returns its objectives. Unless slots is nil, it gets each
// operation's.
func (t *Timetable) Run(schedule Schedule, slots []Slot) Totals {
	t.Clear()
	for _, index := range schedule.Order {
		o := &t.shop.Operations[index]
		slot := t.Place(o, o.On(schedule.Machines[index]))
		if slots != nil {
			slots[index] = slot
		}
	}
	return t.Totals()
}
