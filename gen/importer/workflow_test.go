package importer

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

const importedDiamond = "load=10.5 café=1200 010=30 join up=4.25 load>café:2e+06 load>010:500000 café>join up:1.5e+09 010>join up:0"

func inputFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func importFixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// imported returns a file's tasks, durations, dependencies and warnings on one line, or else its error.
func imported(t *testing.T, name, content string, platform []gen.Device) string {
	t.Helper()
	path := inputFile(t, name, content)
	w, warnings, err := ReadWorkflow(path, platform)
	if err != nil {
		if !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("the error does not name the file: %v", err)
		}
		return "error: " + strings.TrimPrefix(err.Error(), path+": ")
	}
	var parts []string
	for i, task := range w.Tasks {
		parts = append(parts, fmt.Sprintf("%s=%v", task.ID, task.Work))
		if w.Durations != nil {
			parts = append(parts, fmt.Sprint(w.Durations[i*len(w.Devices):][:len(w.Devices)]))
		}
	}
	for _, d := range w.Dependencies {
		parts = append(parts, fmt.Sprintf("%s>%s:%v", w.Tasks[d.Parent].ID, w.Tasks[d.Child].ID, d.Bytes))
	}
	for _, warning := range warnings {
		parts = append(parts, "! "+strings.TrimPrefix(warning, path+": "))
	}
	return strings.Join(parts, " ")
}

// checkImports takes pairs of a file's content and its result. A result that ends in "..." is a prefix.
func checkImports(t *testing.T, platform []gen.Device, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got := imported(t, "input", c[0], platform)
		if prefix, open := strings.CutSuffix(c[1], "..."); got != c[1] && (!open || !strings.HasPrefix(got, prefix)) {
			t.Errorf("%.300q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

var diamondFiles = []string{
	"diamond.yaml", "diamond.json", "diamond.csv", "diamond.dax", "diamond-dax3.xml", "diamond-wf14.json", "diamond-wf15.json",
}

func TestEveryFormatAndEncodingMeansTheSame(t *testing.T) {
	for _, name := range diamondFiles {
		clean, utf16 := importFixture(t, name), "\xff\xfe"
		for _, r := range clean {
			utf16 += string([]byte{byte(r), 0})
		}
		for _, content := range []string{
			clean, utf16, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n" + clean + "\n\n", strings.ReplaceAll(clean, "é", "\xe9"),
		} {
			checkImports(t, nil, [][2]string{{content, importedDiamond}})
		}
	}
}

func TestFaultsInRecordedWorkflows(t *testing.T) {
	edit := func(name string, pairs ...string) string {
		return strings.NewReplacer(pairs...).Replace(importFixture(t, name))
	}
	const dax, wf14, wf15 = "diamond.dax", "diamond-wf14.json", "diamond-wf15.json"
	negative := strings.NewReplacer("=30", "=0", "1.5e+09", "0").Replace(importedDiamond) + " ! 2 negative runtimes or sizes count as 0"
	unsized := strings.Replace(importedDiamond, "1.5e+09", "0", 1) + ` ! files that pass between tasks have no size, and count as 0 bytes: "cup"`
	checkImports(t, nil, [][2]string{
		{edit(dax, `"30"`, `"-30"`, `output" size="1500000000`, `output" size="-5`), negative},
		{edit(wf15, ": 30", ": -30", "1500000000", "-5"), negative},
		{edit(wf14, ": 30", ": -30", `output", "name": "cup", "sizeInBytes": 15`, `output", "name": "cup", "sizeInBytes": -15`), negative},
		{edit(dax, ` size="1500000000"`, ""), unsized},
		{edit(wf15, `{"id": "cup"`, `{"id": "mug"`), unsized},
		{edit(wf14, `["load"]`, `["ID1"]`, `["café", "010"]`, `["ID2"]`), "ID1=10.5 ID2=1200 ID3=30 ID4=4.25 ID1>ID2:2e+06 ID1>ID3:500000 ID2>ID4:1.5e+09"},
		{edit(dax, `<parent ref="010"/>`, `<parent ref="10"/>`), `error: line 25: task "join up" has the unknown parent "10"`},
		{edit(dax, `<child ref="010">`, `<child ref="10">`), `error: line 23: task "load" has the unknown child "10"`},
		{edit(dax, `<child ref="010"><parent ref="load"/>`, `<child ref="load"><parent ref="join up"/>`),
			`error: line 3: the dependencies form a cycle: "load" -> "café" -> "join up" -> "load"...`},
		{edit(dax, `id="010"`, `id="load"`), `error: line 14: duplicate task id "load", which line 3 also has`},
		{edit(dax, ` runtime="30"`, ""), `error: line 14: job "010": it has no runtime...`},
		{edit(dax, `"30"`, `"NaN"`), `error: line 14: job "010": runtime "NaN" is not a time...`},
		{edit(dax, `"output"`, `"out"`), `error: line 5: job "load": file "left" has the link "out"...`},
		{edit(dax, "</adag>", ""), "error: XML syntax error on line 27: unexpected EOF"},
		{`<adag><job id="a"><job id="b"/></job></adag>`, `error: line 1: a job element does not belong inside "job"`},
		{"<html></html>", `error: line 1: the XML's root is "html"...`},
		{"<adag>" + strings.Repeat("<a>", 1000), "error: line 1: the nesting passes the limit of 32 levels"},
		{edit(wf15, `["café"]`, `["Café"]`), `error: line 10: task "join up" has the unknown parent "Café"; did you mean "café"?`},
		{edit(wf15, `"children": []`, `"children": ["x"]`), `error: line 10: task "join up" has the unknown child "x"`},
		{edit(wf15, `"children": []`, `"children": ["010"]`), `error: line 10: the dependencies form a cycle: "join up" -> "010" -> "join up"`},
		{edit(wf15, `"execution"`, `"run"`), `error: line 7: task "load" has no runtimeInSeconds under workflow.execution.tasks`},
		{edit(wf15, `"id": "raw"`, `"id": "cup"`), `error: line 16: duplicate id "cup" has two sizes, 999 and 1.5e+09`},
		{edit(wf15, ": 999", `: "999"`), "error: line 13: sizeInBytes: expected a number, but found a JSON string"},
		{edit(wf15, ": 999}", ": 999,}"), "error: line 13: bad JSON: ..."},
		{edit(wf14, `"tasks"`, `"jobs"`), "error: line 5: workflow.jobs belongs to WfFormat 1.2 or older..."},
		{edit(wf14, "runtimeInSeconds", "runtime"), `error: line 6: task "load" has no runtimeInSeconds; convert...`},
		{edit(wf14, "runtimeInSeconds", "work"), `error: line 6: task "load" has work but no runtimeInSeconds; a task list...`},
		{`{"workflow": {}}`, "error: found no tasks under..."},
		{"PK\x03\x04\x14\x00", "error: this is a zip archive..."},
		{"\x1f\x8b\x08\x00\x00\x00", "error: this is a binary file..."},
		{" \n", "error: the file is empty"},
		{"Dear reader,\nnothing is here.\n", "error: the format is unknown..."},
	})
}

// Were files matched pair by pair, these would pass the limit on matches.
func TestWideWorkflowsStayLinear(t *testing.T) {
	const width = 12_000
	var jobs, inputs, parents strings.Builder
	for i := range width {
		fmt.Fprintf(&jobs, `<job id="a%d" runtime="1"><uses file="same" link="output" size="3"/><uses file="f%[1]d" link="output" size="4"/></job>`+
			`<job id="b%[1]d" runtime="1"><uses file="same" link="input"/></job><child ref="b%[1]d"><parent ref="a%[1]d"/></child>`, i)
		fmt.Fprintf(&inputs, `<uses file="f%d" link="input"/>`, i)
		fmt.Fprintf(&parents, `<parent ref="a%d"/>`, i)
	}
	text := fmt.Sprintf(`<adag>%s<job id="all" runtime="1">%s</job><child ref="all">%s</child></adag>`, &jobs, &inputs, &parents)
	w, _, err := ReadWorkflow(inputFile(t, "wide", text), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := importTotals(w), [4]float64{2*width + 1, 2 * width, 2*width + 1, 7 * width}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// importTotals returns the tasks, the dependencies, the rounded work, and the sum of the bytes and the durations.
func importTotals(w *gen.Workflow) [4]float64 {
	var work, rest float64
	for _, task := range w.Tasks {
		work += task.Work
	}
	for _, d := range w.Dependencies {
		rest += d.Bytes
	}
	for _, seconds := range w.Durations {
		rest += max(seconds, 0)
	}
	return [4]float64{float64(len(w.Tasks)), float64(len(w.Dependencies)), math.Round(work), rest}
}

func TestExampleWorkflowFitsItsPlatform(t *testing.T) {
	platform, err := readDevices("../../examples/platform.csv")
	if err != nil || len(platform) != 7 {
		t.Fatalf("got %v, %v", platform, err)
	}
	w, warnings, err := ReadWorkflow("../../examples/video.yaml", platform)
	if err != nil {
		t.Fatal(err)
	}
	if got := importTotals(w); !slices.Equal(got[:3], []float64{18, 28, 6285}) || warnings != nil || w.Durations != nil || !reflect.DeepEqual(w.Devices, platform) {
		t.Errorf("got the totals %v, the warnings %q and the devices %v", got, warnings, w.Devices)
	}
}

func FuzzParseWorkflow(f *testing.F) {
	for _, name := range diamondFiles {
		f.Add([]byte(importFixture(f, name)))
	}
	f.Add([]byte("2 3 1.5\n2 2 1 5 3 4 1 2 7\n1 1 3 6\n"))
	f.Add([]byte("- &a {id: a, durations: {fast: 2}}\n- {<<: *a, id: b, parents: 'a: 1 MB'}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if input, err := parseWorkflow(text, "input", Options{}); err == nil && input.Workflow.Check() != nil {
			t.Fatalf("a faulty workflow was accepted: %v", input.Workflow.Check())
		}
	})
}
