// Package traces models GPU training jobs from measurements, in the layout of Qiao et al., "Pollux", OSDI 2021.
//
// A [Set] is a folder with one [Application] in each subfolder. An application tells how long a step takes on a
// [Placement] of GPUs, and how much each step gains at a batch size. Everything here is safe for concurrent use.
package traces
