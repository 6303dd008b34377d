// Package fleet plans a run of a workflow engine, such as Nextflow or Snakemake.
//
// An engine follows no timetable. Its users control each process's requests, the kind of machine that it goes to, and
// a cap on each kind, so that is what a [Spec] holds. Its time and its bill are those of the engine's run, as package
// replay simulates it. [NewProblem] takes a workflow and its [Rules], and [Problem.Search] finds a front of plans and
// the one that meets the limits. [Spec.On] scores a plan on any workflow, and
// [Spec.Nextflow] and [Spec.Snakemake] hand a plan to the engine.
//
// # Choosing a plan
//
// The search tries the types that no other beats in cores, memory and price, alone and in cheap mixes, and then anneals
// the caps and the routes. One more kind must save 0.4%, since someone has to set it up.
//
// A plan meets a deadline if its share of replays in time, less two standard errors for the luck of the draws, reaches
// the confidence. The replays that are reported are not those that chose. A plan's time and bill are those at the
// recorded runtimes, if these are within 4% of the replays' medians and within their 95th percentiles. Otherwise they
// are those of the replay that is nearest to the medians.
//
// docs/plans.md gives the model.
package fleet
