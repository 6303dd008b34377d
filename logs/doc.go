// Package logs writes and reads what a run leaves in its folder, apart from checkpoints and resume state.
//
// A [Folder] is a run's path, and its methods handle the files that are written whole: the [Settings], which make a
// folder a run, the validation dataset, and each weight's baselines and [Progress]. A weight is named by its code,
// such as 55 for equal weights of time and cost.
//
// A [Writer] appends one weight's rows as training goes: an [Update] for each update, a [Validation] for each
// validation, and [Placement] rows. They go to CSV files, and the first two also to TensorBoard. The trainer saves the
// writer's [Mark] with its own state, and [OpenWriter] cuts the logs back to that mark. So each update appears once,
// however often the run was stopped.
//
// [Read] loads a whole [Run], finished or not, with a [History] for each weight and the front of their best
// checkpoints. [Find] and [Latest] look for runs. docs/formats.md describes the files.
package logs
