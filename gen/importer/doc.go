// Package importer reads the files that other tools write, and those that people type.
//
// [Load] takes a WfFormat instance, a Pegasus DAX file, a Nextflow trace, a run of Snakemake, a SAGA instance, a task
// list in YAML, JSON or CSV, or a job shop. [LoadPlatform] takes the devices and their links from CSV, YAML or JSON, or
// a cloud's price list. Both tell the format from the content, not from the name. Their results have the types that
// package gen calls Workflow and Platform, ready for the packages place and replay. [ReadWorkflow] is [Load] for a
// platform that is only devices.
//
// [ReadShop] takes a shop with all its tables: jobs, machines and set-ups. docs/shop.md describes them.
//
// Every format has a reader that adds tasks and dependencies to one draft, which is then checked as a whole. So an
// error names the file and the line in any format. What can be put right, such as a negative runtime, gives a warning,
// and what had to be inferred, such as a trace's dependencies, gives a note.
//
// docs/inputs.md describes each format. The sections below have the finer rules.
//
// # WfFormat and DAX
//
// A task waits for the one task that writes its input, even if it does not name it as a parent, unless that would form
// a cycle. A file with several writers implies no dependency. A file's size is the one that its writer gives, or else
// that of its own entry, or else a reader's. In DAX, a job with no runtime takes that of its executable, and a
// sub-workflow is one task. A negative runtime or size counts as 0.
//
// # Nextflow
//
// A task's work is its realtime, and its request its cpus and memory. With no cpus, it is the load that nine in ten
// tasks of its process stayed within. With no memory, it is the largest peak of its process.
//
// A task's parents are among the tasks of its upstream processes that had completed when it was ready. Nextflow numbers
// a task once its inputs are there, so it was ready by the time that it, or any task with a higher task_id, was
// submitted. Between two processes, a task waits for
//
//   - those with its tag, if the processes share tags;
//   - one, in the order of the channel's queue, if each upstream task has as many children and nothing gathers them;
//   - or else all that had completed. Past about 200,000 pairs, or a million in the run, only for the last of them.
//
// A way through merged operators, or through a node that dag.depth made of a workflow, counts only where the times
// allow it. Against the files that the tasks of fuzzyLife/sarek_nextflow read, by its provenance manifest, this gives 6
// false dependencies in 1,929, and misses none. The DAG and a shared tag outrank a skew between clocks of 2 s and a
// tenth of the parent's work, up to 5 minutes.
//
// The recorded time runs from the first submission to the last completion, without any pause of over a minute between
// runs. Among tasks of one name, only the report or the column attempt tells a retry from another shard for certain.
//
// # Snakemake
//
// After a partial rerun, the pipeline is the last run's jobs and all that lies upstream. If that run did not end in the
// rule all, it also has the last all, and the targets since then that share a job with it. With a DAG, jobs are matched
// by rule and wildcards, and one that has not run takes the median job of its rule.
//
// A job waits for the one that wrote its input as an output, a log or a benchmark, or that wrote a folder around it. A
// job that a checkpoint added waits for that checkpoint. The ends of a pipe or a service, and the jobs of a group on a
// cluster, are one task, which asks for the most that they hold at once.
//
// A job's cores are the largest of threads, cpus_per_task, cpus and ncpus, times tasks. Its memory is the largest of
// mem_mb, mem_gb, mem and their like, times nodes; mem_mb_per_cpu times the cores takes the place of mem_mb. The same
// flags in slurm_extra count too. With none, it is the benchmark's max_rss.
//
// A job's runtime is the first of these that it has:
//
//  1. if it was submitted to a cluster, its benchmark file, summed over its repeats;
//  2. the times in .snakemake/metadata, if they agree with the log's to 3 s in some time zone;
//  3. the log's whole seconds. Its clock is local, so a change of the clocks during a job can go unseen.
//
// # SAGA
//
// An edge holds both ways, unless the way back has its own. For a pair with none, the slowest stands in. A node's edge
// to itself slows the data that stays there, unless its speed is 10⁹ or more. A speed of null is infinite.
//
// # Classic shops
//
// A machine 0 means that the file counts machines from 0, and one equal to their number that it counts from 1. With
// neither, a .fjs file counts from 1 and any other from 0. Lines that fit both the plain and the flexible layout are
// plain if every job visits every machine once, unless the header's third number marks them as flexible.
package importer
