// Package replay predicts what a workflow engine, such as Nextflow or Snakemake, does with a workflow.
//
// An engine follows no timetable. Its ready tasks start in the order in which they became ready, wherever they fit.
// An [Engine] is three constants, and [Engine.Predict] plays a workflow through on its devices. [Fit] finds the
// constants from recorded runs, and [ReadCalibration] and [Engine.WriteCalibration] keep them in a file.
// A [Simulator] plays it on any [Fleet] under three ways of renting, and a [Trial] does so with runtimes that are off.
//
// # Fitting
//
// The fit minimises the mean of log(1 + (r / 0.2)²), where r is the log of predicted over recorded time, so an outlier
// counts for little. It takes Nelder-Mead from the best points of a grid, and is repeatable. Among constants that fit
// equally well, it takes those nearest to what the tasks' starts show:
//
//   - the overhead: in each group, the least time from a task's last parent's end to its start; of those, the median;
//   - the dispatch: the mean time between starts, in the quickest series of as many tasks as could have begun at once.
//
// docs/plans.md gives the model, and docs/results.md how well it predicts.
package replay
