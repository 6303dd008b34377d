package envs

// Schedulable is implemented by an [Instance] whose tasks wait for their parents and take turns on its devices, so
// that the order of the choices matters. It enables the baselines heft, moheft, spt, mwkr and mopnr, and lets the
// genetic ones search the order too.
type Schedulable interface {
	Platform
	// Parents and Children return a task's neighbours. The caller must not change them.
	Parents(task int32) []int32
	Children(task int32) []int32
	// Duration is infinite on a device that cannot run the task.
	Duration(task, device int32) float64
	// Ranked returns the tasks by falling upward rank, parents first. A task's upward rank is the longest path
	// from its start to the end, by mean durations and transfers. The caller must not change the slice.
	Ranked() []int32
	// NewTimetable returns one with no task placed.
	NewTimetable() Timetable
}

// Sharing is implemented by a [Schedulable] some of whose devices may run several tasks at once.
type Sharing interface {
	Shared(device int32) bool
}

// Timetable is a schedule in the making, used by one goroutine at a time. A task may be tried or placed once its
// parents are placed, on a device that can run it. It takes the earliest time that has room for it.
type Timetable interface {
	// Try returns the slot that Place would give, and the totals after it.
	Try(task, device int32) (Slot, Objectives)
	Place(task, device int32) Slot
	Objectives() Objectives
	// Clone returns an independent copy. It may take its memory from spare, a timetable of the same instance that
	// is no longer needed, or nil.
	Clone(spare Timetable) Timetable
}

// Slot is when a task runs.
type Slot struct{ Start, Finish float64 }
