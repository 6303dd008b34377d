// Package models is the policy's network and its checkpoints.
//
// # The network
//
// An encoder embeds a graph's nodes, and pooling those gives the graph's embedding. Four heads read the embeddings:
// an actor and a critic for the choice of a candidate, and another pair for the choice of its option. [Head] lists
// what each one sees. A head scores one row at a time, so no parameter depends on an instance's size, and a model
// that was trained on small instances can play large ones.
//
// # How the parts fit
//
// A [Model] is a [Config], the widths of an environment's features, and one flat buffer of parameters: the encoder's
// layers in order, and then the heads. Any number of goroutines may read a model, each through its own
//
//   - [Scorer], which runs it forward: [Scorer.Encode] once for a graph, and then [Scorer.Score] at every step.
//     [Scorer.Embed] and [Scorer.ScoreAll] do the same for many episodes at once.
//   - [Tape], which runs it on some [Inputs] and gives the gradient of a loss, laid out as the parameters are.
//
// A [Checkpoint] is a model with a record of how it was trained, as the bytes of a safetensors file.
package models
