// Package place turns one instance into a front of schedules.
//
// Read a workflow with importer.ReadWorkflow or build one, call [Workflow], and pick a schedule with [Front.Within].
// [Shop] does the same for a shop, and [Dispatch] says what a running one is to start now. [ForEngine] plans a run of
// Nextflow or Snakemake. Unless [Options.Dir] names a run, the policies are the built-in ones, which were trained on
// generated instances alone.
package place
