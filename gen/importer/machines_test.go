package importer

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/reference"
)

const sagaInstance = `{"name": "x", "task_graph": {
  "tasks": [{"name": "a", "cost": 4}, {"name": "b", "cost": 2}],
  "dependencies": [{"source": "a", "target": "b", "size": 30}]},
 "network": {"nodes": [{"name": "N", "speed": 2}, {"name": "M", "speed": 1}, {"name": "L", "speed": 1}],
  "edges": [{"source": "N", "target": "N", "speed": Infinity}, {"source": "N", "target": "M", "speed": 10},
   {"source": "M", "target": "L", "speed": 5}, {"source": "L", "target": "M", "speed": 6}]}}`

func TestSAGA(t *testing.T) {
	input, err := Load(inputFile(t, "saga", sagaInstance), Options{})
	links := []gen.Link{
		{From: 0, To: 1, Bandwidth: 10}, {From: 1, To: 0, Bandwidth: 10}, {From: 1, To: 2, Bandwidth: 5},
		{From: 2, To: 1, Bandwidth: 6},
	}
	if err != nil || !input.OwnPlatform || !slices.Equal(input.Workflow.Links, links) ||
		input.Workflow.Devices[0] != (gen.Device{Name: "N", Speed: 2, Bandwidth: 5}) ||
		!strings.Contains(input.Warnings[0], "1 pair") {
		t.Fatalf("got %+v, %v", input, err)
	}
	edit := func(from, to string) string { return strings.Replace(sagaInstance, from, to, 1) }
	checkImports(t, gen.DefaultPlatform(), [][2]string{
		{sagaInstance, "a=4 b=2 a>b:3e+07 ! took SAGA's costs as seconds..."},
		{edit(`, "cost": 2`, ""), `error: line 2: task "b" has no cost`},
		{edit(`"source": "a"`, `"source": "c"`), `error: line 3: task "b" has the unknown source "c"`},
	})
	checkImports(t, nil, [][2]string{{edit(`"target": "L"`, `"target": "K"`),
		`error: line 6: the edge from "M" to "K" needs...`}})
}

func TestTheReferenceInstancesOfSAGA(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(reference.Data(t, "workflow/saga"), "*.json"))
	for _, path := range paths {
		input, err := Load(path, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if n := len(input.Workflow.Devices); len(input.Workflow.Links) != n*(n-1) || input.Warnings != nil {
			t.Errorf("%s has %d links for %d devices, and the warnings %q",
				path, len(input.Workflow.Links), n, input.Warnings)
		}
	}
}

func TestARunInWfFormat(t *testing.T) {
	const run = `{"schemaVersion": "1.5", "workflow": {"specification": {
	  "tasks": [{"id": "a_ID1", "name": "a_ID1", "inputFiles": ["raw"]},
	  	{"id": "QC.B_2", "name": "QC.B", "parents": ["a_ID1"]}],
	  "files": [{"id": "raw", "sizeInBytes": 70}]},
	 "execution": {"makespanInSeconds": 50, "machines": [{"nodeName": "n",
	 	"cpu": {"coreCount": 8}, "memoryInBytes": 16e9}],
	  "tasks": [{"id": "a_ID1", "runtimeInSeconds": 12, "coreCount": 4, "memoryInBytes": 2e9,
	  	"command": {"program": "a"}},
	   {"id": "QC.B_2", "runtimeInSeconds": 3, "coreCount": "many", "command": {"program": "echo b"}}]}}}`
	tasks := []gen.Task{{ID: "a_ID1", Work: 12, Cores: 4, Memory: 2, Group: "a", External: 70},
		{ID: "QC.B_2", Work: 3, Group: "QC.B"}}
	for memory, want := range map[string]float64{"16e9": 16, "16e6": 0} {
		input, err := Load(inputFile(t, "run", strings.Replace(run, "16e9", memory, 1)),
			Options{RecordedMachines: true})
		if err != nil || input.Recorded != 50 || !slices.Equal(input.Workflow.Tasks, tasks) ||
			!slices.Equal(input.Workflow.Devices,
				[]gen.Device{{Name: "n", Speed: 1, Bandwidth: 125, Cores: 8, Memory: want}}) {
			t.Errorf("with %s bytes: %+v, %v", memory, input.Workflow, err)
		}
	}
	if input, err := Load(inputFile(t, "run", run), Options{}); err != nil ||
		!slices.Equal(input.Workflow.Devices, gen.DefaultPlatform()) {
		t.Errorf("the recorded machines were not asked for: %+v, %v", input, err)
	}
}
