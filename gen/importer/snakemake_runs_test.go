package importer

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// logStart is 09:00 on the clock of these logs, which is two hours ahead of UTC.
var logStart = time.Date(2024, 5, 14, 9, 0, 0, 0, time.UTC)

func stamp(second int) string {
	return "[" + logStart.Add(time.Duration(second)*time.Second).Format(time.ANSIC) + "]\n"
}

// began is what a log says as a job begins. The heading is as in "rule a", and a | separates the fields.
func began(second int, heading string, id int, fields string) string {
	return fmt.Sprintf("%s%s:\n    jobid: %d\n    %s\n\n",
		stamp(second), heading, id, strings.ReplaceAll(fields, " | ", "\n    "))
}

func ended(second int, ids ...int) (text string) {
	for _, id := range ids {
		text += fmt.Sprintf("%sFinished job %d.\n", stamp(second), id)
	}
	return text
}

func logged(start, finish int, heading string, id int, fields string) string {
	return began(start, heading, id, fields) + ended(finish, id)
}

// grouped is a group job as Snakemake 9 prints it.
func grouped(second int, jobs ...string) string {
	return strings.TrimSpace(stamp(second)) + " Group job g (jobs in lexicogr. order):\n    " +
		strings.ReplaceAll(strings.TrimSpace(strings.Join(jobs, "")), "\n", "\n    ") + "\n"
}

func metadataOf(file string) string {
	return ".snakemake/metadata/" + base64.URLEncoding.EncodeToString([]byte(file))
}

func timesOf(rule string, start, finish float64) string {
	zero := float64(logStart.Unix() - 2*3600)
	return fmt.Sprintf(`{"rule": %q, "starttime": %f, "endtime": %f}`, rule, zero+start, zero+finish)
}

func drawn(statements string) string { return "digraph snakemake_dag {\n" + statements + "\n}\n" }

const (
	firstLog  = ".snakemake/log/1.snakemake.log"
	secondLog = ".snakemake/log/2.snakemake.log"
	thirdLog  = ".snakemake/log/3.snakemake.log"
	onCluster = "Provided remote nodes: 10\n"
)

type pipelineFiles map[string]string

func (files pipelineFiles) write(t testing.TB) (dir string) {
	dir = t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// pipelineCase is a pipeline's folder. If that has a dag.dot, it is read with it.
type pipelineCase struct {
	files pipelineFiles
	path  string // what to read, within the folder
	want  string // all of what loaded returns, or a part of an error
	said  string // a part of the notes and warnings; with none, there must be no warning
}

func checkPipelines(t *testing.T, cases map[string]pipelineCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			dir := c.files.write(t)
			var options Options
			if c.files["dag.dot"] != "" {
				options.DAG = filepath.Join(dir, "dag.dot")
			}
			path := filepath.Join(dir, c.path)
			got, said := loaded(path, options)
			problem, isError := strings.CutPrefix(c.want, "error: ")
			if got != c.want && (!isError || !strings.Contains(got, problem)) || !strings.Contains(said, c.said) {
				t.Fatalf("\n got %s\nwant %s\nsaid %s", got, c.want, said)
			}
			if input, err := Load(path, options); err == nil && c.said == "" && input.Warnings != nil {
				t.Errorf("got the warnings %q", input.Warnings)
			}
		})
	}
}

func TestSnakemakeFiles(t *testing.T) {
	cases := map[string]pipelineCase{}
	for written, read := range map[string]string{
		"output: parts":                           "parts/deep/a.txt",
		"output: parts/":                          "./parts",
		"output: x | log: logs/a.log":             "logs/a.log",
		"output: x | benchmark: a.tsv":            "a.tsv",
		"output: a (1).txt (nodelocal), b":        "raw, a (1).txt (nodelocal)",
		"output: a (update)":                      "a (access: multi)",
		"output: s3://b/a (send to storage)":      "s3://b/a (access: random, retrieve from storage), raw",
		"output: s3://b/dir (send to storage), c": "s3://b/dir/a (only provide storage uri)",
	} {
		log := logged(0, 5, "rule a", 1, written) + logged(5, 7, "rule b", 0, "input: "+read)
		cases[read] = pipelineCase{files: pipelineFiles{firstLog: log}, want: "a-1=5/1/0 b-0=2/1/0 a-1>b-0 in 7"}
	}
	for _, read := range []string{"parts2/a", "parts (copy)", "parts (before update)"} {
		log := logged(0, 5, "rule a", 1, "output: parts") + logged(5, 7, "rule b", 0, "input: "+read)
		cases[read] = pipelineCase{files: pipelineFiles{firstLog: log}, want: "a-1=5/1/0 b-0=2/1/0 in 7"}
	}
	cases["no writer"] = pipelineCase{
		files: pipelineFiles{firstLog: logged(0, 5, "rule a", 1, "output: /elsewhere/x") +
			logged(5, 7, "rule b", 0, "input: x | reason: Input files updated by another job: x")},
		want: "a-1=5/1/0 b-0=2/1/0 in 7", said: `found no parent for 1 task`,
	}
	cases["a child before its parent"] = pipelineCase{
		files: pipelineFiles{
			firstLog:  began(0, "rule a", 1, "output: x") + began(0, "rule b", 0, "output: y") + ended(60, 1, 0),
			"dag.dot": drawn(`0[label="b"] 1[label="a"] 1 -> 0`),
		},
		want: "b-0=60/1/0 a-1=60/1/0 a-1>b-0 in 60", said: "the recorded times contradict",
	}
	checkPipelines(t, cases)
}

func TestSnakemakeCheckpoints(t *testing.T) {
	// No job reads the checkpoint's file. The run planned the late job, which waited only for a core.
	log := "Job stats:\njob count\n--- ---\nfetch 1\nsplit 1\nlate 1\ngather 1\ntotal 4\n\n" +
		logged(0, 1, "rule fetch", 2, "output: raw") + logged(1, 3, "checkpoint split", 1, "input: raw | output: names") +
		logged(3, 6, "rule score", 7, "output: a.score | wildcards: p=a") + logged(6, 7, "rule late", 3, "output: late") +
		logged(7, 8, "rule gather", 0, "input: a.score, late")
	dag := drawn(`0[label="gather"] 1[label="score\np: a"] 2[label="late"] 1 -> 0 2 -> 0`)
	const withDAG = "gather-0=1/1/0 score-1=3/1/0 late-2=1/1/0 fetch-2=1/1/0 split-1=2/1/0 " +
		"score-1>gather-0 late-2>gather-0 split-1>score-1 fetch-2>split-1 in 8"
	checkPipelines(t, map[string]pipelineCase{
		"added jobs": {files: pipelineFiles{firstLog: log},
			want: "fetch-2=1/1/0 split-1=2/1/0 score-7=3/1/0 late-3=1/1/0 gather-0=1/1/0 " +
				"fetch-2>split-1 split-1>score-7 score-7>gather-0 late-3>gather-0 in 8"},
		"a folder's DAG": {files: pipelineFiles{firstLog: log, "dag.dot": dag}, want: withDAG},
		"a log's DAG":    {files: pipelineFiles{firstLog: log, "dag.dot": dag}, path: firstLog, want: withDAG},
		"one for each sample": {
			files: pipelineFiles{firstLog: logged(0, 1, "checkpoint split", 1, "output: a | wildcards: s=a") +
				"1 of 3 steps (33%) done\n" + logged(1, 2, "checkpoint split", 2, "output: b | wildcards: s=b") +
				logged(2, 3, "rule score", 5, "output: a.1 | wildcards: s=a, p=1")},
			want: "split-1=1/1/0 split-2=1/1/0 score-5=1/1/0 split-1>score-5 in 3"},
	})
}

func TestSnakemakeGroups(t *testing.T) {
	group := onCluster + grouped(0,
		began(0, "rule join", 1, "input: a, b | output: c | benchmark: c.tsv | threads: 3"),
		began(0, "rule map", 2, "output: a | benchmark: a.tsv | wildcards: s=a | threads: 2 | resources: mem_mb=1000"),
		began(0, "rule map", 3, "output: b | benchmark: b.tsv | wildcards: s=b | threads: 2 | resources: mem_mb=1000")) +
		began(0, "localrule other", 4, "output: d") + ended(5, 4) + ended(900, 1, 2, 3) +
		logged(900, 901, "localrule all", 0, "input: a, d")
	submitted := strings.Replace(group, stamp(0)+"local", "Submitted group job g\n"+stamp(0)+"local", 1)
	const rest = " all-0=1/1/0 map+join-2>all-0 other-4>all-0 in 901"
	pipe := logged(0, 4, "rule index", 3, "output: i") + grouped(4,
		began(4, "rule count", 1, "input: p, i | output: n | wildcards: s=a | threads: 2"),
		began(4, "rule unpack", 2, "output: p (service) | wildcards: s=a")) + ended(14, 1, 2)
	checkPipelines(t, map[string]pipelineCase{
		"a group": {files: pipelineFiles{firstLog: group},
			want: "other-4=5/1/0 map+join-2=900/4/2" + rest, said: "include any wait in the cluster's queue"},
		"pasted with other spaces": {files: pipelineFiles{firstLog: strings.ReplaceAll(group, " ", "\u00a0")},
			want: "other-4=5/1/0 map+join-2=900/4/2" + rest, said: "queue"},
		"pasted with no indentation": {
			files: pipelineFiles{firstLog: strings.ReplaceAll(submitted, "    ", "")},
			want:  "other-4=5/1/0 map+join-2=900/4/2" + rest, said: "queue"},
		"with benchmarks": {
			files: pipelineFiles{
				firstLog: group, "a.tsv": "s\th:m:s\n10\t0:00:10\n", "b.tsv": "s\th:m:s\n20\t0:00:20\n",
				"c.tsv": "s\th:m:s\n5\t0:00:05\n",
			},
			want: "other-4=5/1/0 map+join-2=25/4/2" + rest},
		"a service": {files: pipelineFiles{firstLog: pipe},
			want: "index-3=4/1/0 count+unpack-1=10/3/0 index-3>count+unpack-1 in 14"},
		"a pipe that has not run": {
			files: pipelineFiles{firstLog: pipe, "dag.dot": drawn(`0[label="index"] 1[label="unpack\ns: a"]
				2[label="count"] 3[label="unpack\ns: b"] 4[label="count"] 1 -> 2 3 -> 4 0 -> 2 0 -> 4`)},
			want: "index-0=4/1/0 unpack+count-1=10/3/0 unpack+count-3=10/3/0 " +
				"index-0>unpack+count-1 index-0>unpack+count-3 in 0"},
	})
}

func TestSnakemakeRequests(t *testing.T) {
	cases := map[string]pipelineCase{}
	for fields, want := range map[string][2]string{
		"threads: 2 | resources: mem_mb=1000, mem_mib=954":                   {"2/1"},
		"resources: mem_mb=1000, cpus_per_task=16":                           {"16/1"},
		"threads: 4 | resources: mem_mb=1000, mem_mb_per_cpu=3000":           {"4/12"},
		"resources: mem_mb=<TBD>, mem=40GB":                                  {"1/40"},
		"resources: mem='8 GiB'":                                             {"1/8.59"},
		"resources: mem=16Gb":                                                {"1/16"},
		"resources: mem_mb=1000, mem_gb=40":                                  {"1/40"},
		"resources: mem_mib=2048":                                            {"1/2.15"},
		"resources: mpi=srun, tasks=8, cpus_per_task=2, mem_mb_per_cpu=500":  {"16/8"},
		"resources: slurm_extra='--cpus-per-task=6 --mem=24G', tmpdir=<TBD>": {"6/24"},
		"resources: mem=32":                                                  {"1/32", "is taken as GB"},
		"resources: mem=32000":                                               {"1/32", "is taken as MB"},
		"resources: mem=plenty":                                              {"1/0", "mem is not counted"},
		"resources: gres=gpu:1":                                              {"1/0", "GPUs is not counted"},
		"resources: tmpdir=/tmp | threads: 64":                               {"1/0"}, // a line of its shell command
		"benchmark: a.tsv":                                                   {"1/4.19"},
	} {
		files := pipelineFiles{firstLog: logged(0, 5, "rule a", 0, fields), "a.tsv": "s\th:m:s\tmax_rss\n4\t0:00:04\t4000\n"}
		cases[fields] = pipelineCase{files: files, want: "a-0=5/" + want[0] + " in 5", said: want[1]}
	}
	cases["the threads of a rule with a message"] = pipelineCase{
		files: pipelineFiles{
			firstLog: "Job stats:\njob count min threads max threads\na 1 4 4\ntotal 1 4 4\n" +
				stamp(0) + "Job 0: Aligning\n" + ended(5, 0),
			"dag.dot": drawn(`0[label="a"]`),
		},
		want: "a-0=5/4/0 in 5",
	}
	checkPipelines(t, cases)
}

func TestSnakemakeTimes(t *testing.T) {
	const queue = "include any wait in the cluster's queue"
	job := logged(0, 7300, "rule a", 0, "output: x | benchmark: a.tsv")
	later := logged(9000, 9060, "rule a", 0, "output: x | benchmark: a.tsv")
	long := strings.Repeat("x", 200)
	longName := strings.TrimPrefix(metadataOf(long), ".snakemake/metadata/")
	checkPipelines(t, map[string]pipelineCase{
		"repeats": {files: pipelineFiles{firstLog: onCluster + job, "a.tsv": "s\th:m:s\n40.5\t-\n41\t-\n"},
			want: "a-0=81.5/1/0 in 7300"},
		"JSON": {files: pipelineFiles{firstLog: onCluster + job, "a.tsv": `{"max_rss": "NA", "s": "40.5"}`},
			want: "a-0=40.5/1/0 in 7300"},
		"a benchmark that is too long": {files: pipelineFiles{firstLog: onCluster + job, "a.tsv": "s\th:m:s\n9000\t-\n"},
			want: "a-0=7300/1/0 in 7300", said: queue},
		"a later run's benchmark": {path: firstLog,
			files: pipelineFiles{firstLog: onCluster + job, secondLog: onCluster + later, "a.tsv": "s\th:m:s\n50\t-\n"},
			want:  "a-0=7300/1/0 in 7300", said: queue},
		"the start on the node": {files: pipelineFiles{firstLog: onCluster + job, metadataOf("x"): timesOf("a", 7200, 7300)},
			want: "a-0=100/1/0 in 7300"},
		"the submission": {files: pipelineFiles{firstLog: onCluster + job, metadataOf("x"): timesOf("a", 0.5, 7300)},
			want: "a-0=7299.5/1/0 in 7299.5", said: queue},
		"a later run with no log": {files: pipelineFiles{firstLog: job, metadataOf("x"): timesOf("a", 9000, 9060)},
			want: "a-0=7300/1/0 in 7300"},
		"no start": {files: pipelineFiles{firstLog: job, metadataOf("x"): `{"starttime": null, "endtime": 1715677300}`},
			want: "a-0=7300/1/0 in 7300"},
		"a long name": {
			files: pipelineFiles{
				firstLog: logged(0, 5, "rule a", 0, "output: "+long),
				".snakemake/metadata/@" + longName[:254] + "/" + longName[254:]: timesOf("a", 0.5, 5),
			},
			want: "a-0=4.5/1/0 in 4.5"},
		"the clocks go back": {files: pipelineFiles{firstLog: logged(3000, 600, "rule a", 0, "output: x")},
			want: "a-0=1200/1/0 in 1200"},
		"the clocks go back unseen": {files: pipelineFiles{firstLog: job, metadataOf("x"): timesOf("a", 0, 10900)},
			want: "a-0=10900/1/0 in 10900"},
		"a failed job's own log": {
			files: pipelineFiles{firstLog: began(0, "rule a", 1, "output: x") + stamp(100) + "Error in rule a:\n" +
				"Logfile slurm.out:\n=====\n" + began(2, "rule a", 0, "output: x") + "=====\n" +
				logged(100, 110, "rule a", 1, "output: x")},
			want: "a-1=10/1/0 in 110"},
	})
}

func TestSnakemakeHistories(t *testing.T) {
	call := func(start, finish, id int, sample string) string {
		return logged(start, finish, "rule call", id, "input: index | output: "+sample+".vcf | wildcards: s="+sample)
	}
	all := func(second int, inputs string) string { return logged(second, second, "rule all", 0, "input: "+inputs) }
	index := logged(0, 10, "rule index", 2, "input: raw | output: index")
	whole := index + call(10, 12, 1, "a") + call(12, 15, 3, "b") + all(15, "a.vcf, b.vcf")
	const rerun = "index-2=10/1/0 call-3=3/1/0 all-0=0/1/0 call-1=4/1/0 " +
		"index-2>call-3 call-1>all-0 call-3>all-0 index-2>call-1 in 0"
	const resumed = "index-2=10/1/0 call-1=4/1/0 all-0=0/1/0 index-2>call-1 call-1>all-0 in 0"
	dag := drawn(`0[label="all"] 1[label="call\ns: a"] 2[label="index"] 2 -> 1 1 -> 0`)
	checkPipelines(t, map[string]pipelineCase{
		"a partial rerun": {files: pipelineFiles{firstLog: whole, secondLog: call(100, 104, 1, "a") + all(104, "a.vcf, b.vcf")},
			want: "index-2=10/1/0 call-3=3/1/0 call-1=4/1/0 all-0=0/1/0 " +
				"index-2>call-3 index-2>call-1 call-1>all-0 call-3>all-0 in 0"},
		"of one file": {files: pipelineFiles{firstLog: whole, secondLog: call(100, 104, 0, "a")},
			want: strings.ReplaceAll(rerun, "call-1", "call-0")},
		"that stopped": {files: pipelineFiles{firstLog: whole, secondLog: call(100, 104, 1, "a") + "1 of 2 steps (50%) done\n"},
			want: rerun},
		"a dropped sample": {files: pipelineFiles{firstLog: whole, secondLog: call(100, 104, 1, "a") + all(104, "a.vcf")},
			want: resumed},
		"a trial of another sample": {
			files: pipelineFiles{
				firstLog:  index + call(10, 12, 0, "trial"),
				secondLog: call(100, 104, 1, "a") + logged(104, 104, "rule targets", 0, "input: a.vcf"),
			},
			want: "index-2=10/1/0 call-1=4/1/0 targets-0=0/1/0 index-2>call-1 call-1>targets-0 in 0", said: "left out 1 job"},
		"a DAG without a sample": {files: pipelineFiles{firstLog: whole, "dag.dot": dag},
			want: "all-0=0/1/0 call-1=2/1/0 index-2=10/1/0 call-1>all-0 index-2>call-1 in 15",
			said: "left out 1 job of the last run that the DAG lacks"},
		"a DAG that lacks a job of the log": {files: pipelineFiles{firstLog: whole, "dag.dot": dag}, path: firstLog,
			want: "all-0=0/1/0 call-1=2/1/0 index-2=10/1/0 call-3=3/1/0 " +
				"call-1>all-0 call-3>all-0 index-2>call-1 index-2>call-3 in 15"},
		"appended to one file": {path: "out.txt", want: resumed,
			files: pipelineFiles{"out.txt": whole + "Building DAG of jobs...\n" + call(100, 104, 1, "a") + all(104, "a.vcf")}},
		"written to one file at once": {path: "out.txt", want: "error: several calls of Snakemake wrote to this file",
			files: pipelineFiles{"out.txt": began(0, "rule a", 0, "wildcards: s=x") + began(6, "rule a", 0, "wildcards: s=y") +
				ended(25, 0) + ended(90, 0)}},
		"among what its jobs printed": {path: "out.txt", want: "a-0=9/1/0 in 9",
			files: pipelineFiles{"out.txt": began(0, "rule a", 0, "output: a") + "10%\b\b\b99%\a\x00\x00\n" + ended(9, 0)}},
		"a resumed run": {
			files: pipelineFiles{
				firstLog:  logged(0, 1, "rule a", 0, "output: a") + "1 of 2 steps (50%) done\n",
				secondLog: logged(5, 7, "rule b", 0, "output: b"),
			},
			want: "a-0=1/1/0 b-0=2/1/0 in 0"},
		"--touch": {
			files: pipelineFiles{firstLog: index, secondLog: "  Command: snakemake --touch\n" + logged(50, 50, "rule index", 0, "")},
			want:  "index-2=10/1/0 in 10"},
		"new samples that stopped": {
			files: pipelineFiles{firstLog: whole, secondLog: call(100, 104, 1, "c") + "1 of 3 steps (33%) done\n"},
			want:  "error: 2 of 3 steps are missing from 2.snakemake.log"},
		"a stop before any progress line": {files: pipelineFiles{firstLog: "Job stats:\ntotal 40\n" + index},
			want: "error: 39 of 40 steps are missing"},
		"a rule that never ran": {files: pipelineFiles{firstLog: index, "dag.dot": dag},
			want: `error: no log has a job of "call"`},
		"a lost log": {files: pipelineFiles{thirdLog: call(100, 104, 0, "a"), metadataOf("index"): timesOf("index", 0, 10)},
			want: "call-0=4/1/0 in 4", said: `jobs of "index" had already written`},
		"parents that disagree on a wildcard": {
			files: pipelineFiles{
				firstLog:  call(0, 1, 5, "n") + call(1, 2, 6, "t") + logged(2, 9, "rule pair", 7, "input: n.vcf, t.vcf | wildcards: s=t"),
				"dag.dot": drawn(`0[label="pair"] 1[label="call\ns: n"] 2[label="call\ns: t"] 1 -> 0 2 -> 0`),
			},
			want: "pair-0=7/1/0 call-1=1/1/0 call-2=1/1/0 call-1>pair-0 call-2>pair-0 in 9"},
	})
}

// wideLog is a run of jobs with long shell commands.
func wideLog(jobs int) string {
	var log strings.Builder
	for id := range jobs {
		fields := fmt.Sprintf("input: raw/%d | output: out/%[1]d | wildcards: s=%[1]d | resources: mem_mb=100", id)
		log.WriteString(began(id, "rule a", id, fields) + strings.Repeat("echo ", 200) + "\n" + ended(id+1, id))
	}
	return log.String()
}

func TestAHistoryKeepsOneRecordOfEachJob(t *testing.T) {
	h := newHistory()
	for range 3 {
		runs, err := parseSnakemakeLog([]byte(wideLog(20)), "log")
		if err != nil {
			t.Fatal(err)
		}
		h.addEarlier(runs)
	}
	if len(h.jobs) != 20 || len(h.writers["out/7"]) != 1 || h.runs[1].jobs != nil || h.runs[2].jobs != nil {
		t.Errorf("it has %d jobs, of which the first run has %d", len(h.jobs), len(h.runs[2].jobs))
	}
}

func BenchmarkAFolderOfSnakemakeLogs(b *testing.B) {
	files, log := pipelineFiles{}, wideLog(1000)
	for i := range 100 {
		files[fmt.Sprintf(".snakemake/log/%03d.snakemake.log", i)] = log
	}
	dir := files.write(b)
	for b.Loop() {
		if _, err := Load(dir, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
