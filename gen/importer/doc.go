// Package importer reads the files that other tools write, and those that people type.
//
// [Load] takes a WfFormat instance, a Pegasus DAX file, a Nextflow trace, a run of Snakemake, a SAGA instance, a task
// list in YAML, JSON or CSV, or a job shop. [LoadPlatform] takes the devices and their links from CSV, YAML or JSON, or
// a cloud's price list. Both tell the format from the content, not from the name. Their results have the types that
// package gen calls Workflow and Platform, ready for the packages place and replay. [ReadWorkflow] and [ReadPlatform]
// are the same for a platform that is only devices.
//
// [ReadShop] takes a shop with all its tables: jobs, machines and set-ups. docs/shop.md describes them.
//
// Every format has a reader that adds tasks and dependencies to one draft, which is then checked as a whole. So an
// error names the file and the line in any format. What can be put right, such as a negative runtime, gives a warning,
// and what had to be inferred, such as a trace's dependencies, gives a note.
//
// docs/inputs.md describes each format.
package importer
