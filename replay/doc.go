// Package replay predicts what a workflow engine, such as Nextflow or Snakemake, does with a workflow.
//
// An engine follows no timetable. Its ready tasks start in the order in which they became ready, wherever they fit.
// An [Engine] is three constants, and [Engine.Predict] plays a workflow through on its devices. [Fit] finds the
// constants from recorded runs, and [ReadCalibration] and [Engine.WriteCalibration] keep them in a file.
// A [Simulator] plays it on any [Fleet] under three ways of renting, and a [Trial] does so with runtimes that are off.
//
// docs/replay.md gives the model and how well it predicts.
package replay
