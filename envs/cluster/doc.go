// Package cluster schedules GPU training jobs: mean completion time against GPU-hours.
// Importing the package registers the environment under [Name].
//
// # The problem
//
// Package [traces] says how fast each application runs on some GPUs, and package [sim] simulates the cluster.
// A [Problem] joins a trace set and a cluster. It generates workloads, or takes one in [Problem.NewInstance].
// [Instance.Follow] runs one of the usual schedulers on a workload.
//
// # An episode
//
// The policy is asked when a job has come or gone, and otherwise after a tenth of the least remaining time, but no more
// than every five minutes. It goes through the jobs in an order of its choice, among the 16 with the least work left.
// Jobs that it does not reach are paused, but one always runs. It knows each job's remaining work from the traces, and
// nothing of later jobs.
//
//   - The options are a pause, and 1, 2, 3, 4, 6, 8 GPUs and then whole nodes, in growing steps, as far as they fit and
//     make the job faster. Each count has two batches: the fastest for the next few epochs, and for the rest of the job.
//   - A job may keep its GPUs, or start again and pay the delay. Starting jobs are placed from the largest down, on the
//     emptiest nodes and then the fullest that holds the rest. If the traces do not cover that placement, it gets fewer.
//   - With more than 1,024 active jobs, the policy sees those that run or have just come, and the waiting ones with the
//     least work: one for each GPU, and at least 128. The others wait, and still count in the reward and the results.
//
// Rewards and features come from a forecast, which adds up each active job's cost to go: its own waiting, its GPU
// time, and the waiting that this causes larger jobs. The reward is the fall in the cost so far plus that forecast.
// An option's surplus is the cost to go that it removes in a second, less its GPUs at the price that makes demand
// meet supply. "ppotrain inspect --env cluster" lists the features.
//
// Later rewards are discounted by simulated time. A round's steps and its length both depend on the choices, so a
// discount for each step lets the policy gain by changing those, and it then gets worse the longer that it trains.
//
// Cost counts in units of the least GPU-hours that the jobs need, and time in units of a quarter of a job's mean need.
// At the weight 010, time keeps a weight of 0.01 in the reward, or nothing would speak against waiting for ever.
package cluster
