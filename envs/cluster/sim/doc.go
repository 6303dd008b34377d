// Package sim simulates a GPU cluster in rounds, by the rules of Qiao et al., "Pollux", OSDI 2021.
//
// At the end of each round a [Scheduler] gives GPUs to the jobs that have been submitted. [FIFO], [Tiresias] and
// [Optimus] are the usual baselines; the package cluster puts a trained policy in their place.
package sim
