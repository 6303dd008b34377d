// Package cluster schedules GPU training jobs: mean completion time against GPU-hours.
//
// An episode is a workload in the simulator of package sim. When jobs have come or gone, and now and then in
// between, the policy goes through the submitted jobs in an order of its choice, and gives each a number of GPUs and
// a batch size from what is left. It knows each job's remaining work from the traces, and nothing of later jobs.
//
// Importing the package registers the environment under [Name].
package cluster
