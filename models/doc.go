// Package models is the double actor-critic and its checkpoints.
//
// A GIN encoder embeds an instance's nodes and pools them into a graph embedding. One actor-critic scores the
// candidates and another the options, a row at a time, so that no weight depends on an instance's size. A [Model]
// holds the parameters in one flat buffer; a [Scorer] runs it forward, and a [Tape] differentiates it.
package models
