// Package importer reads the files that other tools write, and those that people type.
//
// [ReadWorkflow] takes a WfFormat instance, a Pegasus DAX file, a task list in YAML, JSON or CSV, or a job shop.
// [ReadPlatform] takes the devices, from CSV, YAML or JSON. Both tell the format from the content, not from the name.
// Their results have the types that package gen calls Workflow and Device, ready for package place.
//
// Every format has a reader that adds tasks and dependencies to one draft, which is then checked as a whole. So an
// error names the file and the line in any format. What can be put right, such as a negative runtime, gives a warning.
//
// docs/inputs.md describes each format.
package importer
