package online

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// Wait stands in a [Record] for the decision to start nothing more until the next release or finish.
const Wait = -1

// Stream is a shop with what only the simulation may know.
type Stream struct {
	*floor.Shop
	// Stretch is each operation's real duration over its planned one, or nil if they are equal.
	Stretch  []float64
	arrivals []int32 // the jobs, in the order of release
}

// NewStream orders a shop's releases.
func NewStream(shop *floor.Shop, stretch []float64) *Stream {
	s := &Stream{Shop: shop, Stretch: stretch, arrivals: make([]int32, len(shop.Jobs))}
	for j := range s.arrivals {
		s.arrivals[j] = int32(j)
	}
	slices.SortStableFunc(s.arrivals, func(a, b int32) int { return cmp.Compare(shop.Jobs[a].Release, shop.Jobs[b].Release) })
	return s
}

// actual returns an operation's mode with its real duration.
func (s *Stream) actual(operation int32, planned *floor.Mode) floor.Mode {
	mode := *planned
	if s.Stretch != nil {
		mode.Duration *= s.Stretch[operation]
	}
	return mode
}

// Record is the decisions of a run: the operations in the order in which they were given out, with a [Wait] wherever
// a decision was on offer and none was taken, and each operation's machine.
type Record = floor.Schedule

// WithoutWaits returns a record as a schedule, in which each operation starts as early as it can.
func WithoutWaits(record Record) floor.Schedule {
	if slices.Contains(record.Order, Wait) {
		record.Order = slices.DeleteFunc(slices.Clone(record.Order), func(index int32) bool { return index == Wait })
	}
	return record
}

// Floor simulates a stream. It stops at each moment at which a decision is on offer.
type Floor struct {
	State
	Record Record
	// Slots, unless it is nil, gets the real times of each operation that is given out.
	Slots []floor.Slot

	stream  *Stream
	table   *floor.Timetable // with the real times
	running []assignment     // in the order in which they were made
	left    int              // the operations that have not been given out
	// released counts the jobs that have been, and unseen holds those that are not yet in view, by due time.
	released int
	unseen   []*floor.Job
	// frozen says that time does not pass, so that the run ends where it would first wait.
	frozen, ended bool
}

// assignment is an operation that a machine has been given, and has not finished.
type assignment struct {
	job      *Job
	mode     *floor.Mode
	setupEnd float64
	actual   floor.Slot
}

// Begin returns the floor at the first decision.
func (s *Stream) Begin() *Floor {
	f := s.newFloor()
	f.Now = min(s.Jobs[s.arrivals[0]].Release, slices.Min(f.table.Free))
	f.observe()
	f.skipToChoice()
	return f
}

// At returns the floor of a shop that describes one moment. All its jobs are known, and one whose release is later is
// away until then. The run ends once nothing more is started.
func (s *Stream) At(now float64) *Floor {
	f := s.newFloor()
	f.frozen = true
	f.Now = now
	for j := range s.Jobs {
		f.release(&s.Jobs[j])
	}
	f.observe()
	return f
}

// Foresee returns the floor at the first decision from time 0, with all the jobs known.
func (s *Stream) Foresee() *Floor {
	f := s.At(0)
	f.frozen = false
	f.skipToChoice()
	return f
}

func (s *Stream) newFloor() *Floor {
	count := len(s.Operations)
	return &Floor{
		State:  State{Machines: make([]Machine, len(s.Machines)), shop: s.Shop},
		Record: Record{Machines: slices.Repeat([]int32{-1}, count)},
		stream: s, table: s.NewTimetable(), left: count,
	}
}

// Done reports whether the run is over.
func (f *Floor) Done() bool { return f.left == 0 || f.ended }

// Totals returns the objectives of all that has been given out, at its real durations. It takes time in proportion to
// the stream's length.
func (f *Floor) Totals() floor.Totals { return f.table.Totals() }

// Start carries out a decision that is on offer.
func (f *Floor) Start(d Decision) {
	index, o, machine := d.Job.Next, f.Operation(d.Job), d.Mode.Machine
	actual := f.stream.actual(index, d.Mode)
	f.table.Free[machine] = f.Now // no set-up begins before its decision
	slot := f.table.Place(o, &actual)
	f.running = append(f.running, assignment{job: d.Job, mode: d.Mode, setupEnd: f.Now + slot.Setup, actual: slot})
	f.Record.Order = append(f.Record.Order, index)
	f.Record.Machines[index] = machine
	if f.Slots != nil {
		f.Slots[index] = slot
	}
	f.left--
	d.Job.Next++
	if d.Job.Next == d.Job.End {
		at := slices.Index(f.Jobs, d.Job)
		f.Jobs = slices.Delete(f.Jobs, at, at+1)
	}
	f.observe()
	f.skipToChoice()
}

// Wait starts nothing more until the next release or finish. Some machine must be at work.
func (f *Floor) Wait() {
	f.Record.Order = append(f.Record.Order, Wait)
	f.advance()
	f.skipToChoice()
}

func (f *Floor) skipToChoice() {
	for !f.Done() && !f.HasChoice() {
		f.advance()
	}
}

// advance goes to the next release, or to when a machine next becomes free.
func (f *Floor) advance() {
	if f.frozen {
		f.ended = true
		return
	}
	next := math.Inf(1)
	if job := f.nextToArrive(); job != nil {
		next = job.Release
	}
	for _, job := range f.Jobs {
		if job.Release > f.Now {
			next = min(next, job.Release)
		}
	}
	for _, free := range f.table.Free {
		if free > f.Now {
			next = min(next, free)
		}
	}
	f.Now = next
	f.observe()
}

// observe brings the state up to date with what has happened by now. It is the only way from the real times to the state.
func (f *Floor) observe() {
	for job := f.nextToArrive(); job != nil && job.Release <= f.Now; job = f.nextToArrive() {
		f.release(job)
	}
	f.admit()
	f.running = slices.DeleteFunc(f.running, func(a assignment) bool { return a.actual.Finish <= f.Now })
	for m := range f.Machines {
		available := f.stream.Machines[m].Available
		f.Machines[m] = Machine{Free: max(available, f.Now), Family: f.table.Family[m], Busy: available > f.Now}
	}
	arrive := func(job *Job) {
		job.Ready = max(job.Release, f.Now)
		job.Away = job.Release > f.Now
	}
	for _, job := range f.Jobs {
		arrive(job)
	}
	for _, a := range f.running {
		arrive(a.job)
	}
	for _, a := range f.running {
		start := max(a.setupEnd, a.job.Ready)
		if a.actual.Start <= f.Now {
			start = a.actual.Start
		}
		finish := max(start+a.mode.Duration, f.Now)
		a.job.Ready = finish
		a.job.Away = true
		f.Machines[a.mode.Machine].Free = finish
		f.Machines[a.mode.Machine].Busy = true
	}
}

// Replay takes a record's decisions again, and returns the real times of its operations.
func (f *Floor) Replay(record Record) []floor.Slot {
	f.Slots = make([]floor.Slot, len(f.stream.Operations))
	for _, index := range record.Order {
		if index == Wait {
			f.Wait()
			continue
		}
		job := f.Jobs[slices.IndexFunc(f.Jobs, func(job *Job) bool { return job.Next == index })]
		f.Start(Decision{job, f.Operation(job).On(record.Machines[index])})
	}
	return f.Slots
}
