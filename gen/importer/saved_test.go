package importer

import (
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

func TestTaskListsAsPandasSavesThem(t *testing.T) {
	const fork = "1=10 2=20 3=30 1>2:0 1>3:0"
	const join = "a=1 b=2 c=3 a>c:0 b>c:0"
	checkImports(t, nil, [][2]string{
		{"id,work,parents\n1,10,\n2,20,1.0\n3,30,1.0\n", fork},
		{"id;work;parents\n1;10;\n2;20;1,0\n3;30;1,0\n", fork},
		{",Unnamed: 0,index,id,work,parents\n0,0,0,1,10,nan\n1,1,1,2,20,[1.0]\n2,2,2,3,30,[np.int64(1)]\n", fork},
		{"id,work,parents\n1,0 days 00:00:10,<NA>\n2,0 days 00:00:20,\"(1,)\"\n3,PT30S,{1}\n", fork},
		{"id,work,parents\n1.0,10,\n2.0,20,1\n", "1.0=10 2.0=20 1.0>2.0:0"},
		{"id,work,parents\n0,1,\n1,1,\n2,1,\"1,0\"\n", "0=1 1=1 2=1 1>2:0 0>2:0"},
		{"id,work,parents\na,1,[]\nb,2,[nan]\nc,3,\"['a', 'b']\"\n", join},
		{"id,work,parents,output_mb\na,1,set(),NaN\nb,2,None,NA\nc,3,['a' 'b'],\n", join},
		{"id,work,parents\nNA,1,\n[x],1,NA\nc,1,[x]\n", "NA=1 [x]=1 c=1 NA>[x]:0 [x]>c:0"},
		{`{"id":{"0":1,"1":2,"2":3},"work":{"0":10,"1":20,"2":30},"parents":{"0":null,"1":1.0,"2":1.0}}`, fork},
		{`{"id": [1, 2, 3], "work": [10, 20, 30], "parents": [NaN, 1.0, 1.0]}`, fork},
		{`{"columns":["id","work","parents"],"index":[0,1,2],"data":[[1,10,null],[2,20,1.0],[3,30,1.0]]}`, fork},
		{`{"0":{"id":1,"work":10},"1":{"id":2,"work":20,"parents":1.0},"2":{"id":3,"work":30,"parents":1.0}}`, fork},
		{`{"1":{"work":10},"2":{"work":20,"parents":1.0},"3":{"work":30,"parents":1.0}}`, fork},
		{`{"schema":{"fields":[]},"data":[{"index":0,"id":"a","work":1}]}`, "a=1"},
		{"{\"id\":\"a\",\"work\":1}\n{\"id\":\"b\",\"work\":2}\n{\"id\":\"c\",\"work\":3,\"parents\":[\"a\",\"b\"]}\n", join},
		{"id,work,parents\na,1,\nb,2,\"['a', 'z']\"\n", `error: line 3: task "b" has the unknown parent "z"`},
	})
}

func TestTimesAndDoubtfulNumbersInTaskLists(t *testing.T) {
	checkImports(t, nil, [][2]string{
		{"id,duration\na,00:10:00\nb,1-02:00:00\nc,1d 2h\nd,2 days\ne,\"1,234.5\"\n", "a=600 b=93600 c=93600 d=172800 e=1234.5"},
		{"id\twork\na\t900\nb\t3.601\n", `a=900 b=3.601 ! line 3: work: "3.601" may hold a thousands point...`},
		{"- {id: a, work: 86.400}", `a=86.4 ! line 1: work: "86.400" may hold a thousands point...`},
		{`[{"id": "a", "work": 86.400}]`, "a=86.4"},
		{"- {id: a, work: 1,5}", `error: line 1: in braces a comma ends a value, which leaves "5" alone...`},
		{"digraph snakemake_dag {\n0 -> 1\n}\n", "error: this is Snakemake's DAG, which has no runtimes..."},
	})
	checkImports(t, []gen.Device{gen.ShopDevice("cpu"), gen.ShopDevice("gpu")}, [][2]string{
		{"id,work,on_gpu\na,5,-1\nb,5,-1.0\nc,5,inf\nd,5,nan\n", "a=5 [5 -1] b=5 [5 -1] c=5 [5 -1] d=5 [5 5]"},
		{"id,work,durations\na,5,\"{'gpu': 2.0, 'cpu': -1}\"\n", "a=5 [-1 2]"},
		{"id,work,on_gpu\na,5,0\n", `a=5 [5 0] ! a duration of 0 takes no time, so "a" will prefer that device...`},
	})
}

func TestPlatformsAsPandasSavesThem(t *testing.T) {
	path := inputFile(t, "platform", "Unnamed: 0\tname\tcount\tspeed\tbandwidth\tlatency\n0\ta\t2.0\t1\t125\tNaN\n1\tb\t1.0\t2\t1.250\t00:00:01\n")
	platform, warnings, err := LoadPlatform(path)
	if err != nil || len(platform.Devices) != 3 || platform.Devices[2].Latency != 1 {
		t.Errorf("got %v, %v", platform, err)
	}
	if len(warnings) > 0 { // 2.0 shows that the points are decimal
		t.Errorf("got the warnings %q", warnings)
	}
	path = inputFile(t, "platform", "name,speed,bandwidth\na,1,125\nb,2,1.250\n")
	_, warnings, _ = LoadPlatform(path)
	if len(warnings) != 1 || !strings.Contains(warnings[0], path+`: line 3: bandwidth: "1.250" may hold a thousands point`) {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestWhatFilesImply(t *testing.T) {
	dax := func(parts ...string) string { return "<adag>" + strings.Join(parts, "\n") + "</adag>" }
	job := func(id, inside string) string { return `<job id="` + id + `" runtime="1">` + inside + "</job>" }
	const (
		writes, reads = `<uses name="f" link="output"/>`, `<uses name="f" link="input"/>`
		sized         = `<uses name="f" link="output" size="5"/>`
		edge          = `<child ref="b"><parent ref="a"/></child>`
		waits         = ` ! tasks wait for the one task that writes their input, though they do not name it as a parent: "f"`
		program       = `<executable namespace="n" name="x" version="2"><profile namespace="pegasus" key="runtime">7</profile></executable>`
	)
	wf := func(tasks string) string {
		return `{"schemaVersion": "1.6", "workflow": {"specification": {"tasks": [` + tasks + `], "files": [{"id": "f", "sizeInBytes": 5}]},
			"execution": {"tasks": [{"id": "a", "runtimeInSeconds": 1}, {"id": "b", "runtimeInSeconds": 1}]}}}`
	}
	checkImports(t, nil, [][2]string{
		{dax(job("b", reads), job("a", sized)), "b=1 a=1 a>b:5" + waits},
		{dax(job("a", `<stdout name="f" link="output"/>`), job("b", `<stdin name="f"/>`), `<file name="f" size="5"/>`), "a=1 b=1 a>b:5" + waits},
		{wf(`{"id": "a", "outputFiles": ["f"]}, {"id": "b", "inputFiles": ["f"]}`), "a=1 b=1 a>b:5" + waits},
		{dax(job("a", sized), job("b", ""), job("c", reads), edge, `<child ref="c"><parent ref="b"/></child>`),
			"a=1 b=1 c=1 a>b:0 b>c:0 a>c:5" + waits},
		{dax(job("a", reads), job("b", sized), edge), "a=1 b=1 a>b:0 ! tasks do not wait for the one task..."},
		{dax(job("a", sized), job("b", sized), job("c", reads)), "a=1 b=1 c=1 ! several tasks write these files..."},
		{dax(`<file name="f"><metadata key="size">9</metadata></file>`, job("a", writes), job("b", reads), edge), "a=1 b=1 a>b:9"},
		{dax(`<file name="f"><pfn url="u"><profile key="size">9</profile></pfn></file>`, job("a", sized), job("b", reads), edge), "a=1 b=1 a>b:5"},
		{dax(job("a", writes), job("b", `<uses name="f" link="input" size="3"/>`), edge), "a=1 b=1 a>b:3"},
		{dax(job("a", ""), job("b", reads), edge), "a=1 b=1 a>b:0 ! files are read but none is written, so no dependency carries data"},
		{wf(`{"id": "a"}, {"id": "b", "parents": ["a"], "inputFiles": ["f"]}`), "a=1 b=1 a>b:0 ! files are read but none is written..."},
		{wf(`{"id": "a", "outputFiles": ["f"]}, {"id": "b", "parents": ["a"]}`), "a=1 b=1 a>b:0 ! files are written but none is read..."},
		{wf(`{"id": "a", "outputFiles": ["f"]}, {"id": "b", "parents": ["a"], "inputFiles": ["./f"]}`), "a=1 b=1 a>b:0 ! no task reads a file..."},
		{dax(`<job id="a" namespace="n" name="x" version="2"/><job id="b" namespace="n" name="x"/>`, program), "a=7 b=7"},
		{dax(program, `<job id="a" namespace="n" name="x" runtime="00:01:00"/>`), "a=60 ! jobs have several runtimes..."},
		{dax(job("a", ""), `<job id="b" runtime="3.600"/>`), `a=1 b=3.6 ! line 2: runtime: "3.600" may hold a thousands point...`},
		{dax(job("a", `<uses name="f" link="output" size="5.000"/>`)), `a=1 ! line 1: size: "5.000" may hold a thousands point...`},
		{dax(program, `<job id="a" namespace="n" name="x" version="3"/>`), `error: line 2: job "a": it has no runtime...`},
	})
}

func TestPublishedJobShopLayouts(t *testing.T) {
	const shop = "0.0=3 [3 -1] 0.1=2 [-1 2] 1.0=4 [-1 4] 1.1=1 [1 -1] 0.0>0.1:0 1.0>1.1:0"
	const titled = "Nb of jobs, Nb of Machines, Time seed, Machine seed, Upper bound, Lower bound\n 2 2 11 22 6 6\nTimes\n3 2\n4 1\nMachines\n1 2\n2 1\n"
	checkImports(t, nil, [][2]string{
		{titled, shop},
		{titled + titled, shop + " ! line 10: another instance begins here, and only the first is read..."},
		{"2 2\n3 2\n4 1\n1 2\n2 1\n", shop},
		{"2 2 11 22 6 6\n3 2\n4 1\n\n0 1\n1 0\n", shop},
		{"2 2\nMachines:\n1 2\n2 1\nTimes:\n3 2\n4 1\n", shop},
		{"Times\n3 2\n4 1\nMachines\n1 2\n2 1\n", shop},
		{"Times\n2 2\n0 3 1 2\n1 4 0 1\n", shop},
		{"job operation  machine duration\n  0 0 0 3\n  0 1 1 2 \n1 0 1 4\n1 1 0 1\n", shop},
		{"job machine duration\n2 2\n0 3 1 2\n1 4 0 1\n", shop},
		{"0,0,0,3\n0,1,1,2\n", "error: line 1: a job shop needs at least one job and one machine; line 1 was taken for..."},
		{`{"duration_matrix": [[3]], "machines_matrix": [[0]]}`, "error: this is a JobShopLib instance..."},
		{"2 2 7\n0 3 1 2\n1 4 0 1\n", shop},
		{"2 2 1\n0 3 1 2\n1 4 0 1\n", shop + " ! line 1: the third number suggests a flexible job shop..."},
		{"2026 1 31 12\n2 2\n0 3 1 2\n1 4 0 1\n", shop},
		{"job, machine, duration\n2 2\n0 3 1 2\n1 4 0 1\n", shop},
		{"2 2\n0 3 1 2 -1 -1\n1 4 0 1 -1 -1 -1 -1\n", shop},
		{"job,operation,machine,duration\n1,1,0,1\n0,0,0,3\n0,1,1,2\n1,0,1,4\n", shop},
		{";Job;Machine;Processing time\n0;0.0;0;3\n1;1.0;1;4\n2;0.0;1;2\n3;1.0;0;1\n", shop},
		{`{"instance": "x", "family_long": "y", "machines": 2, "jobs": 2, "data": [
			{"job": 0, "operation": 0, "machine": 0, "duration": 3}, {"job": 0, "operation": 1, "machine": 1, "duration": 2},
			{"job": 1, "operation": 0, "machine": 1, "duration": 4}, {"job": 1, "operation": 1, "machine": 0, "duration": 1}]}`, shop},
		{`{"format": "fajsp", "operations": [{"operation": 0, "option": 0, "machine": 0, "duration": 3},
			{"operation": 0, "option": 1, "machine": 1, "duration": 5}, {"operation": 1, "option": 0, "machine": 1, "duration": 2}],
			"precedences": [{"before": 1, "after": 0, "job": 0}]}`, "0=3 [3 5] 1=2 [-1 2] 1>0:0"},
		{"job,step,machine,duration\nA,O10,saw,1 min\nA,O2,saw,5\nA,O2,drill,6\n", "A.O2=5 [5 6] A.O10=60 [60 -1] A.O2>A.O10:0"},
		{"1 2 2\n1 2 0 -1 1 4\n", "0.0=4 [-1 4]"},
		{"1 2 2\n1 2 0 0 1 4\n", `0.0=0 [0 4] ! a duration of 0 takes no time...`},
		{"1 2\n0 900 1 3.600\n", `0.0=900 [900 -1] 0.1=3.6 [-1 3.6] 0.0>0.1:0 ! line 2: duration: "3.600" may hold...`},
		{strings.Replace(titled, "4 1\n", "", 1), "error: line 2: it promises 2 jobs, but 1 rows of times and 2 of machines follow"},
		{strings.Replace(titled, "4 1\n", "4\n", 1), "error: line 5: job 1 has 1 numbers, for 2 machines"},
		{"job,operation,machine,duration\n0,0,0,inf\n", `error: line 2: no machine can run "0.0"`},
		{"job,operation,machine,duration\n0,0,,3\n", "error: line 2: the row names no machine"},
		{"job,operation,machine,duration\n0,0,a,3\n0,0,a,4\n", `error: line 3: operation "0.0" has two durations on machine a`},
		{"4 2 2\n0 1 0\n2 3 1\n1 0 25\n1 0 32\n1 0 45\n1 0 21\n", "error: line 1: this looks like a flexible shop with a list of precedences..."},
	})
	if got := imported(t, "open", "2 2\n48 8\n39 98\n", nil); !strings.Contains(got, "as an open shop's or a flow shop's do") {
		t.Errorf("an open shop gave %s", got)
	}
}
