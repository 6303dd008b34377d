// Package workflow schedules a graph of tasks on devices that run one task at a time: makespan against cost.
//
// A step takes a task whose parents are placed and gives it a device, where it starts in the earliest idle gap
// that its inputs and its length allow. A job shop is the case with a table of durations, no transfers and no prices.
//
// Importing the package registers the environment under [Name].
package workflow
