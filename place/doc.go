// Package place turns one application into a front of schedules, from the fastest to the cheapest.
//
// Read a workflow with importer.ReadWorkflow or build one, call [Workflow], and pick a schedule with [Front.Within].
// Unless [Options.Dir] names a run, the policies are two small checkpoints that are part of this package, one for
// workflows and one for job shops. Both were trained on generated instances alone.
package place
