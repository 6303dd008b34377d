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
// Rewards and features come from a forecast of the final objective. It treats the remaining work as divisible, and
// shares it among the devices from the cheapest on, for as long as that lowers the objective and the longest path
// allows. A machine costs something before it works, so there the forecast first picks a fleet, adding machines for as
// long as each pays. A step's reward is the fall in the forecast.
//
// An offer's regret adds up its charge, the opportunity cost of the device's time, and the delay of the expected end.
// Where cost and energy both count, the episode sees the one price that their weights make of them. With a table of
// durations, a fractional load balance also gives each device a shadow price. "ppotrain inspect --env workflow" lists
// the features, each of which is relative to the instance or to the other rows.
//
// # Search
//
// [Instance.Describe] supplies an [envs.Walker]: simulated annealing on the order of the tasks and their devices. A job
// shop gets that of package shop. The moves, with what each is for:
//
//	give a task another device, or swap two tasks       balancing the load
//	the same for a few tasks that feed one another      keeping their data on one device
//	take a task past its neighbours on its device       shortening the critical path, or paid idle time
//	let two devices trade their tasks for a while       ending one lease early
//	let two devices trade all their tasks               renting another kind
//	empty a device into the least loaded others         ending a lease
//
// Two walks in five begin with one of the last two, whatever it costs, since they pay only after the load has been
// balanced again. A trial is placed by the same timetable as an episode's steps, from its first change on, and given up
// once a bound shows it to be too poor.
package workflow
