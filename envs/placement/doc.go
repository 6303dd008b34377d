// Package placement is the fog placement problem of Lera and Guerrero, "Multi-objective application placement in
// fog computing using graph neural network-based reinforcement learning", J. Supercomputing 80 (2024).
// Importing the package registers the environment under [Name].
//
// # The problem
//
// Each task goes on one device. Time sums, over the tasks, work over speed plus the device's latency: once for a
// task with no predecessor, and otherwise once for each predecessor on another device. Cost sums the cost of each
// task's device. [Settings] may limit how many tasks a fog device holds; the cloud holds any number.
//
// [NewInstance] takes one problem's data, and [Settings.Problem] generates them. An [Assignment] scores moves of
// single tasks, and [Instance.Decoder] scores a whole solution, both without an episode.
//
// # An episode
//
// All tasks start on the cloud. The candidates are the next task of each unfinished job, and the options are the
// devices with room, of which identical unused ones are offered once.
//
// Rewards and features come from a plan, which completes the partial placement: a job's remaining tasks stay with
// its latest one. A price is a part of the plan's weighted objective, and a step's reward is the fall in that
// objective. An option's regret is its price less that of the best option. "ppotrain inspect --env placement" lists
// the features.
package placement
