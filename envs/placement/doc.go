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
// devices with room. Devices with the same speed, cost and latency are interchangeable, and using two is never better
// than using one, so only the first is offered. Under a capacity, each one in use is offered, and the first unused one.
//
// Rewards and features come from a plan, which completes the partial placement. A job's remaining tasks stay with its
// latest one. A job that has not begun is on the best single device; under a capacity it is part of a fluid that fills
// the best devices in order, which gives their room a price. A price is a part of the plan's weighted objective, and a
// step's reward is the fall in that objective. When the episode ends the plan is the placement, so the rewards add up
// to the true objective, up to a constant and a scale. An option's regret is its price less that of the best option.
// "ppotrain inspect --env placement" lists the features. A step takes time in proportion to its job's edges and the
// options.
//
// An objective with no weight gets a thousandth of the other's in the prices, to break ties. Under a capacity very many
// placements have the least cost, and a thousandth is too little to learn from. So there, at the weight 010, a hop at
// the highest latency counts as --tie-share of the least gap between two devices' costs.
//
// # Under a cost limit
//
// A candidate is a stretch: as many unplaced tasks as follow one another in a job. Its options are runs of it: for each
// device the one that gains most, a shorter and a longer one, and the whole stretch. Devices that better ones make
// needless are left out.
//
// Gains are priced by a relaxation, a small linear program that shares the unplaced tasks out among the devices as if
// they were alike and divisible. It gives each device a quota and cost an exchange rate. A run's score is the time that
// it saves for each of its tasks against that, with the edges that it cuts, times its device's share. The four
// stretches and four runs with the best scores are offered. The network also sees the quotas, the cuts and the run's
// edges to other jobs, and the reward is the fall in the time that is expected at the end.
package placement
