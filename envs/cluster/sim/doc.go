// Package sim simulates a GPU cluster in rounds, by the rules of Qiao et al., "Pollux", OSDI 2021.
//
// A [Config] describes the cluster, and a workload is a list of [Request], which [ReadWorkload] reads from CSV. A
// running job advances at the pace that package traces gives for its GPUs and its batch size. After each start it
// holds its GPUs for a delay before it progresses.
//
// At the end of each [Round] a [Scheduler] starts and pauses the jobs that have been submitted. [FIFO], [Tiresias] and
// [Optimus] are the usual baselines. [Run] takes one through a whole workload, and returns a [Result] with every job
// and the times at which it held GPUs. To keep control between rounds, as package cluster does for a trained policy,
// call [New] and then [Simulation.Advance].
package sim
