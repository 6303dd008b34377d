// Package gnn holds the layers of a graph network, each with a hand-written backward pass. Package models builds the
// policy from them; use them directly to build another network.
//
// # How the parts fit
//
// A [Batch] is the structure of some graphs: which nodes are neighbours, and which graph each node is in. These kinds
// of [Block] read it:
//
//	GIN    node rows [nodes, In]           →  node embeddings [nodes, Width]
//	Pool   node embeddings                 →  graph embeddings [graphs, Width]
//	Head   embeddings, and Rows to score   →  a score for each row [rows]
//
// [Attention] is a head whose rows see one another, and [Constant] stands in for an encoder.
//
// Every tensor is a flat, row-major []float32. A block owns no parameters. They are its first input, laid out as its
// list of [Param] says, so that a whole network's can live in one buffer.
//
// # Running and differentiating
//
// To run a network, call each block's Forward in turn. To train it, make a Gorgonia node of each input with [Vector]
// and of each block with [Apply], have Gorgonia differentiate that graph, and [Compile] the gradients into a [Program].
// Gorgonia decides only which Backward follows which and where gradients add up, so both ways give the same bits.
package gnn
