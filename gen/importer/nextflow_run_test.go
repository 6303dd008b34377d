package importer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/gen"
)

// step is a row of a trace, with its times in seconds from an epoch. Its task_id is its place unless it has one.
type step struct {
	name         string
	submit, work float64
	id           int
	status, more string
}

const epoch = 1_715_677_200

// traceOf writes a raw trace. The columns in more are filled from each step's own.
func traceOf(more string, steps ...step) string {
	text := "task_id\thash\tname\tstatus\tsubmit\tduration\trealtime" + more + "\n"
	for i, s := range steps {
		text += fmt.Sprintf("%d\t%s\t%s\t%s\t%.0f\t%.0f\t%.0f%s\n", cmp.Or(s.id, i+1), s.hash(), s.name,
			cmp.Or(s.status, "COMPLETED"), (epoch+s.submit)*1000, s.work*1000, s.work*1000, s.more)
	}
	return text
}

func (s step) hash() string { return fmt.Sprintf("ab/%06.0f", s.submit) }

// reportOf writes an execution report in which each task asks for 6 cores and 8 GiB, and uses 1.5 and 1.
func reportOf(succeeded bool, steps ...step) string {
	var rows []string
	for i, s := range steps {
		process, tag, _ := strings.Cut(strings.TrimSuffix(s.name, ")"), " (")
		rows = append(rows, fmt.Sprintf(`{"task_id":"%d","hash":"%s","process":"%s","tag":"%s","name":"%s",`+
			`"status":"%s","submit":"%.0f","duration":"%.0f","realtime":"%.0f","%%cpu":"150.0","peak_rss":"1073741824",`+
			`"script":"echo \'a\\\' <\/script>\n","cpus":"6","memory":"8589934592","attempt":"1","error_action":"-"}`,
			cmp.Or(s.id, i+1), strings.ReplaceAll(s.hash(), "/", `\/`), process, cmp.Or(tag, "-"), s.name,
			cmp.Or(s.status, "COMPLETED"), (epoch+s.submit)*1000, s.work*1000, s.work*1000))
	}
	outcome := map[bool]string{true: "successfully", false: "unsuccessfully"}[succeeded]
	return "<!DOCTYPE html>\n<html>Workflow execution completed " + outcome + "!\n<script>window.data.trace.length\n" +
		`window.data = { "trace":[` + "\n" + strings.Join(rows, ",") + `], "summary":[] };` + "\n</script></html>"
}

// folderOf writes pairs of a file's name and its content.
func folderOf(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(pair[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustLoad(t *testing.T, path string) (input *Input, said string) {
	t.Helper()
	input, err := Load(path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return input, strings.Join(slices.Concat(input.Warnings, input.Notes), "\n")
}

func loadRun(t *testing.T, trace, drawing string) (input *Input, said string) {
	t.Helper()
	return mustLoad(t, filepath.Join(folderOf(t, "trace.txt", trace, "dag.dot", drawing), "trace.txt"))
}

// edgesOf lists the dependencies by their tasks' numbers, in order.
func edgesOf(w *gen.Workflow) string {
	number := func(t int32) string { return w.Tasks[t].ID[strings.LastIndexByte(w.Tasks[t].ID, '-')+1:] }
	var edges []string
	for _, edge := range w.Dependencies {
		edges = append(edges, number(edge.Parent)+">"+number(edge.Child))
	}
	slices.Sort(edges)
	return strings.Join(edges, " ")
}

func ran(name string, submit, work float64) step { return step{name: name, submit: submit, work: work} }

const (
	twoSteps  = "digraph { v0 [label=A]; v1 [label=B]; v0 -> v1 }"
	collected = `digraph { v0 [label=A]; v1 [label="",xlabel=collect]; v2 [label=B]; v0 -> v1 -> v2 }`

	svgDrawing = `<?xml version="1.0"?><!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">
<svg xmlns="http://www.w3.org/2000/svg"><g class="graph"><title>dag</title>
<g class="node"><title>v0</title><ellipse/><text x="1">A</text></g>
<g class="node"><title>v1</title><ellipse/><text>map</text></g>
<g class="edge"><title>v0&#45;&gt;v1</title><text>reads</text></g>
<g class="node"><title>v2</title><text>B</text></g>
<g class="edge"><title>v1&#45;&gt;v2</title></g></g></svg>`
	gexfDrawing = `<?xml version="1.0" encoding="US-ASCII"?><gexf xmlns="http://www.gexf.net/1.3"><graph>
<nodes><node id="v0" label="A"/><node id="v1" label="v1"/><node id="v2" label="B"/></nodes>
<edges><edge source="v0" target="v1"/><edge source="v1" target="v2"/></edges></graph></gexf>`
)

func TestInferredDependencies(t *testing.T) {
	const fork = "flowchart TB\nv1([A])\nv2([B])\nv4([C])\nv5([D])\nv3(( ))\nv1 --> v3\nv2 --> v3\nv3 --> v4\nv3 --> v5\n"
	inTurn := []step{ran("A (p)", 0, 600), ran("B (p)", 600, 300), ran("A (q)", 900, 600), ran("B (q)", 1500, 300)}
	nested := []step{
		ran("W:GET (a)", 0, 300), ran("W:MAP:ALIGN (a)", 300, 900), ran("W:MAP:QC (a)", 300, 50),
		ran("W:MAP:SORT (a)", 1200, 100), ran("W:SUM", 1300, 100),
	}
	const nestedEdges = "1>2 1>3 2>4 2>5 3>5 4>5"
	for name, c := range map[string]struct {
		drawing    string
		steps      []step
		want, said string
	}{
		"merged operators make no cycle": {
			"flowchart TB\nv0[\"in\"]\nv2([A])\nv4([B])\nv1(( ))\nv0 --> v1\nv1 --> v2\nv2 --> v1\nv1 --> v4\nv4 --> v1\n",
			inTurn, "1>2 3>4", "the DAG merges operators",
		},
		"merged operators join no branches that the times part": {
			fork, []step{ran("A (p)", 0, 100), ran("B (p)", 0, 500), ran("C (p)", 100, 50), ran("D (p)", 500, 50),
				ran("A (q)", 600, 500), ran("B (q)", 600, 100), ran("D (q)", 700, 50), ran("C (q)", 1100, 50)},
			"1>3 2>4 5>8 6>7", "",
		},
		"merged operators join no branch that never held a task up": {
			fork, []step{ran("A (p)", 0, 100), ran("B (p)", 0, 500), ran("C (p)", 100, 50), ran("D (p)", 500, 50)},
			"1>3 2>4", "",
		},
		"merged operators leave no branch unused": {
			fork, []step{ran("A (p)", 0, 100), ran("B (p)", 0, 500), ran("C (p)", 500, 50)}, "1>3 2>3", "",
		},
		"a process that ran no task leads nothing back": {
			"flowchart TB\nv1([A])\nv3([SKIPPED])\nv4([B])\nv2(( ))\nv1 --> v2\nv4 --> v2\nv2 --> v3\nv3 --> v4\n",
			inTurn, "1>2 3>4", "",
		},
		"a task that queued waits only for what preceded its number": {
			collected, []step{ran("A (x)", 0, 100), ran("A (y)", 0, 300), ran("A (z)", 0, 900), ran("B (p)", 400, 9),
				ran("A (w)", 101, 800), ran("B (q)", 901, 9)},
			"1>4 1>6 2>6 3>6 5>6", "",
		},
		"numbers that are not Nextflow's say nothing": {
			twoSteps, []step{ran("A (p)", 0, 100), ran("A (p)", 0, 200), ran("B (p)", 200, 9), ran("A (q)", 0, 100),
				ran("B (q)", 100, 9)}, "1>3 2>3 4>5", "",
		},
		"skew, with a tag":   {collected, []step{ran("A (p)", 0, 5), ran("B (p)", 3, 60)}, "1>2", ""},
		"skew, in a gather":  {collected, []step{ran("A (p)", 0, 60), ran("A (q)", 0, 3600), ran("B", 3570, 9)}, "1>3 2>3", ""},
		"skew, in a scatter": {collected, []step{ran("A", 0, 3600), ran("B (p)", 3597, 9), ran("B (q)", 3597, 9)}, "1>2 1>3", ""},
		"the times contradict a sure edge": {
			twoSteps, []step{ran("A (p)", 0, 3600), ran("B (p)", 600, 60)}, "1>2", "times contradict 1 of the 1",
		},
		"no parent was in time": {collected, []step{ran("A", 0, 3600), ran("B", 600, 60)}, "", "no parent for 1 task"},
		"untagged tasks follow the queue": {
			twoSteps, []step{ran("A (1)", 0, 200), ran("A (2)", 0, 100), ran("B (1)", 300, 9), ran("B (2)", 301, 9)},
			"1>4 2>3", "2 by order",
		},
		"untagged tasks wait for a collect": {
			collected, []step{ran("A (1)", 0, 200), ran("A (2)", 0, 100), ran("B (1)", 300, 9), ran("B (2)", 301, 9)},
			"1>3 1>4 2>3 2>4", "",
		},
		"a sample waits for its lanes, and not for another sample": {
			collected, []step{ran("A (p)", 0, 50), ran("A (q-1)", 0, 100), ran("A (q-2)", 0, 100), ran("B (p)", 50, 9),
				ran("B (q)", 100, 9)}, "1>4 2>5 3>5", "",
		},
		"dag.depth": {
			"flowchart TB\nsubgraph W\nv0([GET])\nv1([MAP])\nv9([SUM])\nend\nv0 --> v1\nv1 --> v9\n", nested, nestedEdges, "",
		},
		"dag.depth, with a workflow drawn as an operator": {
			"flowchart TB\nsubgraph W\nv0([GET])\nv1(( ))\nv9([SUM])\nend\nv0 --> v1\nv1 --> v9\n",
			nested, "1>2 1>3 1>5 2>4 2>5 3>5 4>5", "",
		},
		"SVG":  {svgDrawing, inTurn, "1>2 3>4", ""},
		"GEXF": {gexfDrawing, inTurn, "1>2 3>4", ""},
	} {
		input, said := loadRun(t, traceOf("", c.steps...), c.drawing)
		if got := edgesOf(input.Workflow); got != c.want || !strings.Contains(said, c.said) {
			t.Errorf("%s:\n got %s\nwant %s\nsaid %s", name, got, c.want, said)
		}
		if expected := strings.Contains(c.said, "contradict") || c.want == ""; (input.Warnings != nil) != expected {
			t.Errorf("%s: warned %q", name, input.Warnings)
		}
	}
}

func TestLargeUntaggedRuns(t *testing.T) {
	const processes, samples = 20, 400
	var steps []step
	var chain, gathers string
	for p := range processes {
		for s := range samples {
			steps = append(steps, ran(fmt.Sprintf("P%d (%d)", p, s+1), float64(100*p)+float64(s)/1000, 60))
		}
		chain += fmt.Sprintf("v%d [label=P%d]; v%d -> v%d;", 2*p, p, 2*p, 2*p+2)
		gathers += fmt.Sprintf("v%d [label=P%d]; v%d -> v%d -> v%d;", 2*p, p, 2*p, 2*p+1, 2*p+2)
	}
	input, _ := loadRun(t, traceOf("", steps...), "digraph {"+chain+"}")
	if got := len(input.Workflow.Dependencies); got != (processes-1)*samples {
		t.Errorf("a chain has %d dependencies", got)
	}
	input, said := loadRun(t, traceOf("", steps...), "digraph {"+gathers+"}")
	parents := map[int32]bool{}
	for _, edge := range input.Workflow.Dependencies {
		parents[edge.Parent] = true
	}
	if got := len(input.Workflow.Dependencies); got > maxInferred || len(parents) != (processes-1)*samples ||
		!strings.Contains(said, "only for the last") {
		t.Errorf("gathers have %d dependencies on %d tasks, and said %s", got, len(parents), said)
	}
}

// A chain of 25-minute tasks runs through each change of the clocks, and through the same nights in UTC.
func TestClockChanges(t *testing.T) {
	const tasks, work = 16, 1500
	for _, c := range []struct{ zone, begin string }{
		{"Europe/Berlin", "2024-10-26T22:10:00Z"}, {"Europe/Berlin", "2024-03-30T22:10:00Z"},
		{"Europe/Lisbon", "2024-10-26T22:10:00Z"}, {"America/Los_Angeles", "2024-11-03T06:10:00Z"},
		{"America/Chicago", "2025-03-09T05:10:00Z"}, {"Australia/Melbourne", "2025-04-05T13:10:00Z"},
		{"UTC", "2024-10-26T22:10:00Z"}, {"UTC", "2024-03-30T22:10:00Z"},
	} {
		zone, zoneErr := time.LoadLocation(c.zone)
		begin, err := time.Parse(time.RFC3339, c.begin)
		if err := cmp.Or(zoneErr, err); err != nil {
			t.Fatal(err)
		}
		date := func(i int) string {
			return begin.Add(time.Duration(i*work) * time.Second).In(zone).Format("2006-01-02 15:04:05.000")
		}
		withDuration, withDates, drawing := "name,submit,duration,realtime\n", "name,submit,complete,realtime\n", ""
		for i := range tasks {
			withDuration += fmt.Sprintf("P%d,%s,25m,25m\n", i, date(i))
			withDates += fmt.Sprintf("P%d,%s,%s,25m\n", i, date(i), date(i+1))
			drawing += fmt.Sprintf("v%d [label=P%d]; v%d -> v%d;", i, i, i, i+1)
		}
		for _, trace := range []string{withDuration, withDates} {
			input, said := loadRun(t, trace, "digraph {"+drawing+"}")
			w := input.Workflow
			if input.Recorded != tasks*work || len(w.Dependencies) != tasks-1 || input.Warnings != nil ||
				slices.ContainsFunc(w.Tasks, func(task gen.Task) bool { return task.Work != work }) ||
				strings.Contains(said, "clocks changed") != (c.zone != "UTC") {
				t.Errorf("%v, %.24q: took %v s with %s, and said %s", c, trace, input.Recorded, edgesOf(w), said)
			}
		}
	}
}

func TestFailuresAmongShards(t *testing.T) {
	failed := func(submit float64, status, more string) step {
		return step{name: "B (p)", submit: submit, work: 60, status: status, more: more}
	}
	const columns = "\tattempt\terror_action"
	for _, c := range []struct {
		columns   string
		steps     []step
		want, not string
	}{
		{columns, []step{failed(0, "", "\t1\t-"), failed(1, "FAILED", "\t1\tTERMINATE"), failed(2, "ABORTED", "\t1\t-")},
			"2 tasks that never completed", "retried"},
		{columns, []step{failed(0, "FAILED", "\t1\tIGNORE"), failed(70, "", "\t1\t-")}, "1 task that never", "retried"},
		{columns, []step{failed(0, "FAILED", "\t1\tRETRY"), failed(1, "", "\t1\t-"), failed(70, "", "\t2\t-")},
			"1 failed attempt that Nextflow retried", "never"},
		{columns, []step{failed(0, "FAILED", "\t1\tRETRY"), failed(1, "", "\t1\t-"), failed(70, "FAILED", "\t2\tIGNORE")},
			"1 task that never", "2 tasks"},
		{"", []step{failed(0, "", ""), failed(1, "FAILED", "")}, "1 task that never", "retried"},
		{"", []step{failed(0, "", ""), failed(1, "FAILED", ""), failed(70, "", "")}, "may have been ignored", "never"},
	} {
		_, said := loadRun(t, traceOf(c.columns, c.steps...), twoSteps)
		if !strings.Contains(said, c.want) || strings.Contains(said, c.not) {
			t.Errorf("%v: said %s", c.steps, said)
		}
	}
}

func TestWithNoRequestThePeakCounts(t *testing.T) {
	const gibibyte = 1.073741824
	for trace, want := range map[string][2]gen.Resources{
		"name,realtime,%cpu,peak_rss,cpus,memory\nA,1h,99%,64 GB,1,-\nB,1h,99%,1 GB,2,4 GB\n": {
			{Cores: 1, Memory: 64 * gibibyte}, {Cores: 2, Memory: 4 * gibibyte}},
		"name,realtime,%cpu,rss,cpus\nA,1h,390%,32 GB,-\nB,1h,390%,0,2\n":      {{Cores: 4, Memory: 32 * gibibyte}, {Cores: 2}},
		"name,realtime,rss,peak_rss,memory\nA,1h,1 GB,2 GB,0\nB,1h,1 GB,-,-\n": {{Memory: 2 * gibibyte}, {Memory: gibibyte}},
	} {
		input, _ := loadRun(t, trace, twoSteps)
		for i, task := range input.Workflow.Tasks {
			if got := (gen.Resources{Cores: task.Cores, Memory: task.Memory}); got != want[i] {
				t.Errorf("%q: task %d asks for %v, want %v", trace, i, got, want[i])
			}
		}
	}
}

func TestARequestForAnAcceleratorIsMentioned(t *testing.T) {
	for cell, want := range map[string]bool{"1": true, "0": false, "-": false} {
		trace := traceOf("\taccelerator", step{name: "CALL", work: 60, more: "\t" + cell})
		if _, said := loadRun(t, trace, `digraph "dag" { v0 [label="CALL"]; }`); strings.Contains(said, gpusDoubt) != want {
			t.Errorf("with %q it said %s", cell, said)
		}
	}
}

func TestAPipelineInfoFolder(t *testing.T) {
	// The first run waits 500 s for a download, which is no pause between runs.
	first := []step{ran("A (p)", 0, 100), ran("A (q)", 0, 200), ran("B (p)", 700, 50)}
	resumed := append(slices.Clone(first), ran("B (q)", 9000, 50))
	for i := range first {
		resumed[i].status = "CACHED"
	}
	name := func(kind string, day int, extension string) string {
		return fmt.Sprintf("results/pipeline_info/%s_2024-05-1%d_09-00-00.%s", kind, day, extension)
	}
	dir := folderOf(t,
		name("execution_trace", 1, "txt"), traceOf(""),
		name("execution_trace", 2, "txt"), traceOf("", first...),
		name("execution_trace", 3, "txt"), traceOf("", resumed...),
		name("execution_report", 3, "html"), reportOf(true, resumed...),
		name("pipeline_dag", 3, "dot"), twoSteps,
		name("execution_trace", 4, "txt"), traceOf("", ran("A (r)", 20000, 5)),
		name("execution_report", 4, "html"), reportOf(false, ran("A (r)", 20000, 5)),
		name("pipeline_dag", 4, "dot"), twoSteps,
		name("execution_trace", 5, "txt"), traceOf("", ran("A (s)", 30000, 5)),
	)
	want := gen.Task{
		ID: "a-1", Work: 100, Group: "A", Tag: "p", Cores: 6, Memory: 8.589934592,
		Declared: gen.Resources{Cores: 6, Memory: 8.589934592}, Used: gen.Resources{Cores: 1.5, Memory: 1.073741824},
	}
	for _, path := range []string{"", "results", "results/pipeline_info", name("execution_report", 3, "html")} {
		input, said := mustLoad(t, filepath.Join(dir, path))
		w := input.Workflow
		if w.Tasks[0] != want || edgesOf(w) != "1>3 2>4" || input.Recorded != 800 || input.Warnings != nil {
			t.Errorf("%s: got %+v and %s in %v s, and said %s", path, w.Tasks[0], edgesOf(w), input.Recorded, said)
		}
	}
	if killed, _ := mustLoad(t, filepath.Join(dir, name("execution_trace", 2, "txt"))); killed.Workflow.Tasks[0] != want {
		t.Errorf("a killed run has %+v, and not its resumption's requests", killed.Workflow.Tasks[0])
	}
	if other, _ := mustLoad(t, filepath.Join(dir, name("execution_trace", 5, "txt"))); other.Workflow.Tasks[0].Cores != 0 {
		t.Errorf("took another run's request: %+v", other.Workflow.Tasks[0])
	}
	if _, said := mustLoad(t, filepath.Join(dir, name("execution_trace", 4, "txt"))); !strings.Contains(said, "an error") {
		t.Errorf("said nothing of a run's failure: %s", said)
	}
}

func TestTheReportOfALargeRunHasOnlyASummary(t *testing.T) {
	const report = `<script>window.data = { "trace":null, "summary":[{"process":"A",
"cpu":{"max":403.3,"maxLabel":"W:A (p)"},"cpuUsage":{"max":33.61,"maxLabel":"W:A (p)"},
"mem":{"max":1424105472,"maxLabel":"W:A (p)"},"memUsage":{"max":33.16,"maxLabel":"W:A (p)"}},
{"process":"B","cpu":null,"memUsage":null}] };`
	dir := folderOf(t, "trace.txt", traceOf("", ran("W:A (p)", 0, 5)), "report.html", report, "dag.dot", twoSteps)
	input, _ := mustLoad(t, dir)
	if got := input.Workflow.Tasks[0].Declared; got != (gen.Resources{Cores: 12, Memory: 4.294967296}) {
		t.Errorf("got %v", got)
	}
}

func TestFoldersThatCannotBeRead(t *testing.T) {
	trace, report := traceOf("", ran("A", 0, 5)), reportOf(true, ran("A", 0, 5))
	for want, files := range map[string][]string{
		"no run of Snakemake or Nextflow": {"notes.txt", "x"},
		"no run of Nextflow completed":    {"trace-1.txt", traceOf(""), "trace-2.txt", traceOf("")},
		"dag.png is a picture":            {"trace.txt", trace, "dag.png", "x"},
		"cut short or damaged: XML":       {"trace.txt", trace, "dag.svg", svgDrawing[:300]},
		"report's tasks are cut short":    {"report.html", report[:len(report)-80], "dag.dot", twoSteps},
		"-2.txt: found no header of a N":  {"trace-1.txt", "x", "trace-2.txt", "x"},
	} {
		if got, _ := loaded(folderOf(t, files...), Options{}); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
