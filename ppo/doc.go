// Package ppo trains a [models.Model] on an environment with proximal policy optimisation. It touches no files;
// package sweep adds run folders, validation and resuming.
//
// # The algorithm
//
// Each step of an episode has two decisions: one actor picks a candidate, and the other an option for it. Each has
// its own probability ratio and its own critic. [Trainer.Update] is one round of PPO, with the settings of [Config]:
//
//	collect      play Envs episodes with the present policy       trainer.go, player.go
//	advantages   estimate them by GAE, and centre them            advantages.go
//	demonstrate  with Imitation, record each group's example      imitation.go
//	for each epoch, and each minibatch of it:                     minibatch.go
//	  loss       clipped surrogate, value loss, entropy bonus     loss.go
//	  step       clip the gradient, and take Adam's step          step.go
//
// The other files make that fast without changing what it computes. A trajectory stores only what changes from one
// step to the next (history.go, candidates.go), and workers share a minibatch's gradient (gradient.go, lossblock.go).
// With QuietAdvantage, a sample stands for the episodes that have next to nothing to teach (quiet.go).
//
// A graph is encoded once an episode, and a candidate whose features have not changed keeps its score. A trajectory
// stores inputs and never activations, so memory grows with the rows of one batch, and not with steps times nodes.
// Playing and learning call the same blocks and get the same bits, so the first probability ratio is exactly 1.
//
// # How the parts fit
//
// A [Trainer] changes a model in place and reports [Stats]. The model and the trainer's [Optimizer] are all that
// [Trainer.Resume] needs to carry on. A [Player] makes the model's choices in an episode, during training and after
// it. With a [Remote], the episodes are played elsewhere.
//
// Results depend on the settings and on the processor's kernels, never on the number of threads.
package ppo
