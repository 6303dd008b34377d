// Package placement is the fog placement problem of Lera and Guerrero, "Multi-objective application placement in
// fog computing using graph neural network-based reinforcement learning", J. Supercomputing 80 (2024).
//
// Each task goes on one device. Time sums, over the tasks, work over speed plus the device's latency: once for a
// task with no predecessor, and otherwise once for each predecessor on another device. Cost sums the cost of each
// task's device. All tasks start on the cloud, and each step places the next task of one job.
//
// Importing the package registers the environment "placement".
package placement
