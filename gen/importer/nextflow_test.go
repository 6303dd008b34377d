package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// loaded returns a file's tasks, dependencies and recorded time on one line, or else its error, and then all that
// was said of it.
func loaded(path string, options Options) (result, said string) {
	input, err := Load(path, options)
	if err != nil {
		return "error: " + err.Error(), ""
	}
	var parts []string
	w := input.Workflow
	for _, task := range w.Tasks {
		parts = append(parts, fmt.Sprintf("%s=%v/%v/%.3g", task.ID, task.Work, task.CoresHeld(), task.Memory))
	}
	for _, d := range w.Dependencies {
		parts = append(parts, w.Tasks[d.Parent].ID+">"+w.Tasks[d.Child].ID)
	}
	return fmt.Sprint(strings.Join(parts, " "), " in ", input.Recorded),
		strings.Join(append(input.Warnings, input.Notes...), "\n")
}

const (
	tracedTasks = "index-1=18/2/0 trim-2=8/1/0.537 trim-3=0.5/1/0.537 align-4=65/4/2.15 align-5=75/4/2.15 " +
		"report-6=0/1/0 "
	tracedEdges = "index-1>align-4 trim-2>align-4 index-1>align-5 trim-3>align-5 align-5>report-6 align-4>report-6"
	traced      = tracedTasks + tracedEdges + " in 102"

	rawTrace = `task_id;process;tag;name;cpus;memory;start;submit;complete;realtime
1;MAIN:PREPARE:INDEX;-;MAIN:PREPARE:INDEX;2;-;1738314001000;1738314000000;1738314020000;18000
2;MAIN:TRIM;a;1;MAIN:TRIM (a;1);1;536870912;1738314001000;1738314000250;1738314010000;8000
3;MAIN:TRIM;b;MAIN:TRIM (b);1;536870912;1738314001000;1738314000500;1738314012000;500
4;MAIN:ALIGN;a;1;MAIN:ALIGN (a;1);4;2147483648;1738314021000;1738314019500;1738314089000;65000
5;MAIN:ALIGN;b;MAIN:ALIGN (b);4;2147483648;1738314021000;1738314020000;1738314100000;75000
6;MAIN:REPORT;-;MAIN:REPORT;1;-;1738314101000;1738314100000;1738314102000;0
`
)

func TestEveryKindOfDAG(t *testing.T) {
	mermaid := importFixture(t, "nextflow/dag.mmd")
	for _, content := range []string{
		importFixture(t, "nextflow/dag.dot"), mermaid, importFixture(t, "nextflow/dag.html"),
		"<html><body>\n<pre class=\"mermaid\">\n" + strings.ReplaceAll(mermaid, ">",
			"&gt;") + "</pre>\n<script>x()</script>",
		"# The pipeline\n```mermaid\n" + mermaid + "```\nMore text\n",
		"flowchart TD\np1[MAIN:PREPARE:INDEX]\np2[MAIN:TRIM]\np3[MAIN:ALIGN]\np4([collect])\np5[MAIN:REPORT]\n" +
			"p0((Channel.of)) -->|reads| p2\np1 --> p3\np2 --> p3\np3 --> p4\np4 --> p5\n",
		"digraph { {a [label=INDEX]; b [label=TRIM]} -> c -> d; c [label=ALIGN]; d [label=REPORT] }",
	} {
		if got, _ := loaded("testdata/nextflow/trace.txt",
			Options{DAG: inputFile(t, "drawing", content)}); got != traced {
			t.Errorf("%s\n got %s\nwant %s", content, got, traced)
		}
	}
	for content, want := range map[string]string{
		"digraph {\na -> ;\n}":                "drawing: line 2: this is not DOT's syntax",
		"flowchart TB\n v1 ==> v2":            `drawing: line 2: found "v1 ==> v2"`,
		"digraph { a [label=OTHER] }":         "has none of its processes",
		"<html></html>":                       "expected a DAG as DOT, Mermaid, HTML",
		"digraph " + strings.Repeat("{", 1e5): "passes the limit",
	} {
		if got, _ := loaded("testdata/nextflow/trace.txt",
			Options{DAG: inputFile(t, "drawing", content)}); !strings.Contains(got, want) {
			t.Errorf("%.80q gave %s, want %s", content, got, want)
		}
	}
}

func TestTraces(t *testing.T) {
	trace := importFixture(t, "nextflow/trace.txt")
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(trace) }
	quoted := `"` + strings.NewReplacer("\t", `","`, "\n", "\"\r\n\"").Replace(strings.TrimSpace(trace)) + `"`
	failed := "7\tMAIN:ALIGN (b)\tFAILED\t4\t1 GB\t2025-01-31 09:00:20.000\t5s\t-\n"
	for _, c := range []struct{ content, want, said string }{
		{trace, traced, "2 by a shared tag, 0 by order, and 4 by time alone"},
		{rawTrace, traced, ""},
		{edit("\t", ";"), traced, ""},
		{edit("\t", " :: "), traced, ""},
		{edit("\t", "   "), traced, ""},
		{"\ufeffOur run\r\n\r\n" + quoted, traced, ""},
		{edit("\tcpus", "\tscript\tcpus", "COMPLETED\t", "COMPLETED\t\n  echo \"a\n\n  b\n  \t"), traced, ""},
		{edit("realtime\n", "realtime\tscript\n", "s\n", "s\t\n  echo a\n  \n"), traced, ""},
		{edit("09:00:20.000\t1m 20s", "09:00:25.000\t1m 15s") + failed, traced, "left out 1 failed attempt"},
		{trace + strings.Replace(failed, "(b)", "(c)", 1), traced, "1 task that never completed"},
		{edit("COMPLETED\t1\t512 MB\t2025", "CACHED\t1\t512 MB\t2024"),
			"trim-2=8/1/0.537 trim-3=0.5/1/0.537 index-1=18/2/0 " +
				"align-4=65/4/2.15 align-5=75/4/2.15 report-6=0/1/0 " +
				"trim-2>align-4 index-1>align-4 trim-3>align-5 index-1>align-5 align-5>report-6 align-4>report-6 in 114.25",
			"2 cached tasks"},
		{edit("(a;1)", "(1)", "(b)", "(2)"), tracedEdges, "0 by a shared tag, 2 by order"},
		{"name,realtime,%cpu,peak_rss\nMAIN:TRIM (a),1s,390.5%,1 GB\nMAIN:ALIGN (a),2s,20%,0\n",
			"trim-1=1/4/1.07 align-2=2/1/0 trim-1>align-2 in 0", "cores from %cpu and memory from peak_rss"},
		{"process,duration\nMAIN:TRIM,1500\nOTHER,0.5s\n", "trim-1=1.5/1/0 other-2=0.5/1/0 in 0", `lacks "OTHER"`},
		{"process;duration\nMAIN:TRIM;1.500\n", `line 2: column duration: "1.500" is ambiguous`, ""},
		{"process;duration;memory\nMAIN:TRIM;1.5s;512.000\n", `line 2: column memory: "512.000" is ambiguous`, ""},
		{"process;duration\nMAIN:TRIM;1.500.000\nOTHER;1500.0\n", "trim-1=1500/1/0 other-2=1.5/1/0", ""},
		{trace + trace, "line 8: a second trace begins here", ""},
		{trace + "7\tMAIN:REP", "line 8: found 2 cells under a header of 8", ""},
		{edit("1m 5s", "soon"), `line 5: column realtime: "soon" is not a time`, ""},
		{edit("2 GB", "2 cows"), `line 5: column memory: "2 cows" is not bytes`, ""},
		{edit("2025-01-31", "01/02/2025"), "is ambiguous", ""},
		{edit("2025-01-31", "31/01/2025"), traced, ""},
		{edit("2025-01-31", "31 Jan 2025"), traced, ""},
		{edit(" (", "\u00a0("), traced, ""},
		{edit("2025-01-31 09:00:20.000", "00:20.0"), "rounded by a spreadsheet", ""},
		{edit("2025-01-31 09:00:20.000", "2025-01-31 09:00"), "rounded by a spreadsheet", ""},
		{edit("2025-01-31 09:00:20.000", "45688.37523"), "rounded by a spreadsheet", ""},
		{strings.Replace(rawTrace, "1738314000000", "1,73831E+12", 1), "rounded by a spreadsheet", ""},
		{edit("COMPLETED", "FAILED"), "no task of the trace completed", ""},
		{edit("COMPLETED", "DONE"), `line 2: column status: "DONE"`, ""},
		{"task_id,hash,realtime\n1,a,1\n", "line 1: a Nextflow trace needs the column name or process", ""},
		{"id,work\na,1\n", "--dag applies only to", ""},
	} {
		got, said := loaded(inputFile(t, "trace", c.content), Options{DAG: "testdata/nextflow/dag.dot"})
		if !strings.Contains(got, c.want) || !strings.Contains(said, c.said) {
			t.Errorf("%s\n got %s\nwant %s\nsaid %s", c.content, got, c.want, said)
		}
	}
}

func TestTheDAGBesideATrace(t *testing.T) {
	trace := inputFile(t, "execution_trace_2025-01-31_09-00-00.txt", rawTrace)
	for _, step := range []struct{ name, content, want string }{
		{"report.html", "", "name its DAG with --dag"},
		{"pipeline_dag_2025-01-29_09-00-00.html", importFixture(t, "nextflow/dag.html"), traced},
		{"pipeline_dag_2025-01-30_09-00-00.html", "", "could be any of"},
		{"pipeline_dag_2025-01-31_09-00-00.html", importFixture(t, "nextflow/dag.html"), traced},
	} {
		if err := os.WriteFile(filepath.Join(filepath.Dir(trace), step.name), []byte(step.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, _ := loaded(trace, Options{}); !strings.Contains(got, step.want) {
			t.Errorf("beside %s: got %s, want %s", step.name, got, step.want)
		}
	}
}

func FuzzTraceAndDrawing(f *testing.F) {
	for _, name := range []string{"trace.txt", "dag.dot", "dag.mmd", "dag.html"} {
		f.Add([]byte(importFixture(f, "nextflow/"+name)))
	}
	f.Add([]byte(rawTrace))
	f.Add([]byte(svgDrawing))
	f.Add([]byte(reportOf(true, step{name: "MAIN:TRIM (a)", submit: 1, work: 5})))
	f.Add([]byte(snakemakeLogText))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = parseDrawing(text)
		for _, dag := range []string{"", "testdata/nextflow/dag.dot"} {
			if input, err := parseWorkflow(text, "input", Options{DAG: dag}); err == nil &&
				input.Workflow.Check() != nil {
				t.Fatalf("a faulty workflow was accepted: %v", input.Workflow.Check())
			}
		}
	})
}
