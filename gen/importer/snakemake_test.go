package importer

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// In this log the first attempt of job 2 fails, and job 3 ends in the words of Snakemake 9.
const snakemakeLogText = `Building DAG of jobs...
Provided cores: 3

[Fri Jan 31 09:00:00 2025]
rule align:
    input: index.txt
    output: a, b.bam
    jobid: 1
    wildcards: sample=a, b
    threads: 2
    resources: tmpdir=/tmp, mem_mb=500, disk_mb=<TBD>

[Fri Jan 31 09:00:00 2025]
localrule align:
    output: c.bam (send to storage)
    jobid: 2
    wildcards: sample=c

[Fri Jan 31 09:00:01 2025]
Error in rule align:
    jobid: 2
    output: other

[Fri Jan 31 09:00:02 2025]
localrule align:
    output: c.bam (send to storage)
    jobid: 2
    wildcards: sample=c
[Fri Jan 31 09:00:10 2025]
Finished job 1.
[Fri Jan 31 09:00:22 2025]
Finished job 2.

[Fri Jan 31 09:00:22 2025]
rule call:
    input: c.bam
    output: c.1.vcf
    jobid: 3
    wildcards: sample=c, part=1
[Fri Jan 31 09:00:25 2025]
Finished jobid: 3 (Rule: call)
`

// The DAG numbers its jobs otherwise than the log, and its job 8 has not run.
const snakemakeDAG = `Building DAG of jobs...
digraph snakemake_dag {
    node[shape=box, style=rounded];
	2[label = "align\nsample: a, b", color = "0.11 0.6 0.85"];
	1[label = "align\nsample: c"];
	7[label = "call\npart: 1"];
	8[label = "call\npart: 1"];
	1 -> 7
	2 -> 8
}
`

func TestSnakemake(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	check := func(path, dag, want, note string) {
		t.Helper()
		if got, said := loaded(path, Options{DAG: dag}); !strings.Contains(got, want) || !strings.Contains(said, note) {
			t.Errorf("%s with %q\n got %s\nwant %s\nsaid %s", path, dag, got, want, said)
		}
	}
	dag := write("dag.dot", snakemakeDAG)
	check(dag, "", "no folder .snakemake lies beside it", "")
	check(dir, "", "is a directory with no run of Snakemake", "")
	write(".snakemake/log/3.snakemake.log", "Building DAG of jobs...\n")
	check(dag, "", "records a finished job", "")

	log := write(".snakemake/log/1.snakemake.log", snakemakeLogText)
	for _, path := range []string{log, dir, filepath.Join(dir, ".snakemake")} {
		check(path, "", "align-1=10/2/0.5 align-2=20/1/0 call-3=3/1/0 align-2>call-3 in 25",
			"3 jobs are the log's whole seconds")
		check(path, dag, "align-2=10/2/0.5 align-1=20/1/0 call-7=3/1/0 call-8=3/1/0 align-1>call-7 align-2>call-8 "+
			"in 0", "gave 1 job")
	}
	if input, err := Load(dir, Options{RecordedMachines: true}); err != nil || input.Workflow.Devices[0].Cores != 3 {
		t.Errorf("the run's machine: %v, %v", input, err)
	}

	// The log's clock is two hours ahead of UTC. The second record is of a later run.
	metadata := func(file string) string {
		return ".snakemake/metadata/" + base64.URLEncoding.EncodeToString([]byte(file))
	}
	write(metadata("c.1.vcf"), `{"starttime": 1738306822.75, "endtime": 1738306825.25}`)
	write(metadata("c.bam"), `{"starttime": 1738307000, "endtime": 1738307001}`)
	check(log, "", "align-2=20/1/0 call-3=2.5/1/0 align-2>call-3 in 25.25", "2 jobs are the log's whole seconds")

	// A later run does the job that was left.
	write(".snakemake/log/2.snakemake.log", "[Sat Feb  1 09:00:00 2025]\nrule call:\n    jobid: 0\n    wildcards: "+
		"sample=a, b, part=1\n"+
		"[Sat Feb  1 09:00:09 2025]\nFinished job 0.\n")
	check(dag, "", "call-7=2.5/1/0 call-8=9/1/0", "no one run did all the jobs")
	check(dir, "", "call-0=9/1/0 in 9", "left out 3 jobs of earlier runs")

	hidden := write("hidden.log", "[Sat Feb  1 09:00:00 2025]\nJob 0: Indexing\n\n[Sat Feb  1 09:00:04 "+
		"2025]\nFinished job 0.\n")
	check(hidden, "", "job 0 has a message in place of its files", "")
	check(hidden, write("one.dot", `digraph snakemake_dag { 0[label="index"] }`), "index-0=4/1/0 in 4", "")
	check(log, write("other.dot", `digraph snakemake_dag { 9[label="other"] }`), "no job of the DAG is in the log", "")
	check(log, "testdata/nextflow/dag.dot", "is not the DOT that snakemake --dag prints", "")
}
