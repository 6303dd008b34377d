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
// Everything here is safe for concurrent use.
package traces
