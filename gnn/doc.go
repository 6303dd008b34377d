// Package gnn holds the graph network's building blocks: GIN layers, graph pooling and scoring heads.
//
// Each is a [Block], a forward and a backward pass over flat float32 buffers. Rollouts call Forward directly.
// Training wraps the same blocks as fused Gorgonia ops with [Apply], and Gorgonia chains their derivatives.
package gnn
