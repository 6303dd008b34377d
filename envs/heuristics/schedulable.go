// Package heuristics holds the usual rules for tasks on devices, for an environment to list in its
// [envs.Description.Rules]: those that pick a device by its attributes, list schedulers, and dispatching rules.
package heuristics

import (
	"context"

	"github.com/ppotrain/ppotrain/envs"
)

// Schedulable is a [Platform] whose tasks wait for their parents and take turns on its devices, so that the order of
// the choices matters.
type Schedulable interface {
	Platform
	// Parents and Children return a task's neighbours. The caller must not change them.
	Parents(task int32) []int32
	Children(task int32) []int32
	// Duration is infinite on a device that cannot run the task.
	Duration(task, device int32) float64
	// Shared reports whether a device may run several tasks at once.
	Shared(device int32) bool
	// Ranked returns the tasks by falling upward rank, parents first. A task's upward rank is the longest path
	// from its start to the end, by mean durations and transfers. The caller must not change the slice.
	Ranked() []int32
	// NewTimetable returns one with no task placed.
	NewTimetable() Timetable
}

// Timetable is a schedule in the making, used by one goroutine at a time. A task may be tried or placed once its
// parents are placed, on a device that can run it. It takes the earliest time that has room for it.
type Timetable interface {
	// Try returns the slot that Place would give, and the totals after it.
	Try(task, device int32) (envs.Slot, envs.Objectives)
	Place(task, device int32) envs.Slot
	Objectives() envs.Objectives
	// Clone returns an independent copy. It may take its memory from spare, a timetable of the same instance that
	// is no longer needed, or nil.
	Clone(spare Timetable) Timetable
}

type scheduler func(context.Context, Schedulable) ([]envs.Solution, error)

func (schedule scheduler) rule(name string, s Schedulable) envs.NamedRule {
	front := func(ctx context.Context) ([]envs.Solution, error) { return schedule(ctx, s) }
	return envs.NamedRule{Name: name, Front: front}
}

// HEFT returns the rule heft.
func HEFT(s Schedulable) envs.NamedRule { return scheduler(heft).rule("heft", s) }

// MOHEFT returns the rule moheft.
func MOHEFT(s Schedulable) envs.NamedRule { return scheduler(moheft).rule("moheft", s) }

// Dispatchers returns the rules spt, mwkr and mopnr.
func Dispatchers(s Schedulable) []envs.NamedRule {
	return []envs.NamedRule{spt.rule("spt", s), mwkr.rule("mwkr", s), mopnr.rule("mopnr", s)}
}
