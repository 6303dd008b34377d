// Package traces models GPU training jobs from measurements, in the layout of Qiao et al., "Pollux", OSDI 2021.
//
// A [Set] has one [Application] for each subfolder of the folder that [Read] is given. [Synthetic] returns a set that
// comes from a formula, and needs no files. An application's [Limits] hold what the measurements do not say.
//
// Two kinds of measurement decide a job's speed. [Application.Throughput] gives the time of a pass on a [Placement]
// of GPUs, and [Application.Epoch] gives how much the steps achieve at a batch size. [Application.Pace] combines them
// into progress a second, and [Application.Profile] finds the fastest batch size for each number of GPUs. Values
// between measurements are interpolated, and those outside them give [ErrUnmeasured].
//
// # Interpolation
//
// For throughput, empty nodes are dropped and the placement's smallest rotation is looked up. If it was measured, times
// are linear in the local batch. If not, they are linear over a Delaunay triangulation of nodes (at most 16), GPUs and
// local batch, in both files.
//
// An epoch's iterations, gradient statistics and best metric are linear between the two nearest batch sizes. The
// progress at its end is the least over the files. The smallest batch's file shows whether the metric should rise.
//
// A batch B on G GPUs has the local batch ⌈B/G⌉, in the fewest equal passes that fit. Each extra pass adds the step time
// less the sync time. On one GPU, a batch above the smallest takes at least two passes. A pass is cut so that the total
// stays within the largest batch.
//
// Progress a second is the gain over a step's time. The gain is (var + sqr) / (var / scale + sqr) in the current epoch,
// where scale is the batch over the smallest. The simulator rounds an epoch's end to whole seconds.
//
// Everything here is safe for concurrent use.
package traces
