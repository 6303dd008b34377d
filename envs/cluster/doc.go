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
// When jobs have come or gone, and now and then in between, the policy goes through the submitted jobs in an order of
// its choice. The candidates are the undecided jobs with the least work left. The options are a pause, and each number
// of GPUs and batch size that fits in what is left. The policy knows each job's remaining work from the traces, and
// nothing of later jobs.
//
// Rewards and features come from a forecast, which adds up each active job's cost to go: its own waiting, its GPU
// time, and the waiting that this causes larger jobs. The reward is the fall in the cost so far plus that forecast.
// An option's surplus is the cost to go that it removes in a second, less its GPUs at the price that makes demand
// meet supply. "ppotrain inspect --env cluster" lists the features.
package cluster
