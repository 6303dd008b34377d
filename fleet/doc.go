// Package fleet plans a run of a workflow engine, such as Nextflow or Snakemake.
//
// An engine follows no timetable. Its users control each process's requests, the kind of machine that it goes to, and
// a cap on each kind, so that is what a [Plan] holds. Its time and its bill are those of the engine's run, as package
// replay simulates it. [NewProblem] takes a workflow and its [Rules], and [Problem.Search] finds a front of plans and
// the one that meets the limits. [Plan.On] scores a plan on any workflow, and
// [Plan.Nextflow] and [Plan.Snakemake] hand a plan to the engine.
//
// docs/plans.md gives the model.
package fleet
