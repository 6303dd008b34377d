// Package shop is the flexible job shop, with releases, due dates, set-ups, costs and energy.
//
// A job is a chain of operations, each of which runs unbroken on one of its machines. A schedule is judged by up to four
// of makespan, tardiness, flow_time, cost, energy, workload and max_workload. [NewInstance] poses a [gen.Shop], and
// [Settings] generate shops for training.
//
// A solution's Choices hold each operation's machine, job after job, and its Order the operations in an order that
// their jobs and their machines agree with.
package shop
