// Package workflow schedules a graph of tasks on devices that run one task at a time: makespan against cost.
// Importing the package registers the environment under [Name].
//
// # The problem
//
// A task starts once its inputs have arrived from its parents' devices, in the earliest idle gap that is long enough.
// [Billing] says which of a device's time is paid for. A job shop is the case with a table of durations, no transfers
// and no prices. [Criteria] choose the objectives among time, cost and energy.
//
// [NewInstance] takes one [gen.Workflow], and [Settings.Problem] generates them. [Instance.NewTimetable] applies the
// rules task by task, which is all that a list scheduler needs, and [Instance.Decoder] scores a whole solution.
//
// # An episode
//
// The candidates are the ready tasks of highest upward rank, and the options are the devices that can run the chosen
// one, of which identical unused ones are offered once. A device's earliest slot for a candidate is an offer.
//
// Rewards and features come from a forecast of the final objective, in which the remaining work is divisible among
// the devices. A step's reward is the fall in that forecast. An offer's regret adds up its charge, the opportunity
// cost of the device's time, and the delay of the expected end. With a table of durations, a fractional load
// balance also gives each device a shadow price. "ppotrain inspect --env workflow" lists the features.
//
// # Search
//
// [Instance.Describe] supplies an [envs.Walker]: simulated annealing, whose trials are placed by the same timetable as
// an episode's steps. A job shop gets that of package shop.
package workflow
