// Package ppo trains the double actor-critic with proximal policy optimisation.
//
// [Trainer.Update] is the algorithm: collect episodes, estimate advantages, and for each minibatch take the
// gradient of the loss and step. The package touches no files. Its results depend on the settings and the kernel
// path alone, never on the number of threads.
package ppo
