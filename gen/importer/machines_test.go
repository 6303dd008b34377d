package importer

import (
	"fmt"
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

func TestAPriceListIsCutToTheTypesWorthRenting(t *testing.T) {
	list := "InstanceType,AcceleratorName,vCPUs,MemoryGiB,Price,Region\n" +
		"t3.large,,2,8,0.01,east\nm7g.large,,2,8,0.02,east\ng5.large,A10G,2,8,0.03,east\n" +
		",T4,,,0.3,east\ngone,,2,8,,east\n" +
		"c.2,,2,4,0.01,west\nold.2,,2,4,0.5,east\nhuge,,128,2048,$20,east\nunsized,,,8,0.01,east\n"
	for _, cores := range []float64{2, 4, 8, 16, 32} {
		list += fmt.Sprintf("c.%v,,%[1]v,%v,%v,east\nr.%[1]v,,%[1]v,%[4]v,%v,east\n",
			cores, 2*cores, cores/25, 8*cores, cores/16)
	}
	platform, _, err := LoadPlatform(inputFile(t, "vms.csv", list))
	if err != nil || len(platform.Offers) != 12 || gen.CheckPlatform(platform.Devices) != nil {
		t.Fatalf("got %v, %v", platform, err)
	}
	tasks := "id,work,cores,memory_gb\n"
	for i := range 20 {
		tasks += fmt.Sprintf("t%d,1000,2,3\n", i)
	}
	input, err := Load(inputFile(t, "tasks", tasks+"large,1,2,100\n"), Options{Platform: platform})
	if err != nil {
		t.Fatal(err)
	}
	first := gen.Device{
		Name: "c.2-0", Speed: 1, Price: 0.08, Bandwidth: 125, Cores: 2, Memory: 4.294967296, Boot: 60, Minimum: 60,
		Increment: 1,
	}
	if !strings.Contains(input.Notes[0], "kept c.2, c.8, r.16, c.32;") || input.Workflow.Devices[0] != first {
		t.Errorf("got %q and %v", input.Notes, input.Workflow.Devices)
	}
	_, err = Load(inputFile(t, "tasks", tasks+"large,1,2,9000\n"), Options{Platform: platform})
	if err == nil || !strings.Contains(err.Error(),
		`"large" asks for 2 cores and 9000 GB, and fits no machine; the largest that may run it, "huge"`) {
		t.Errorf("a task that is too large gave %v", err)
	}
}
