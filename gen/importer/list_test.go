package importer

import (
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

func TestTaskListsAsPeopleTypeThem(t *testing.T) {
	const pair = "a=90 b=2.5 a>b:1.5e+06"
	checkImports(t, nil, [][2]string{
		{"# id, work, parents\n- {ID: a, Runtime: 1.5 min, Output: 1.5MB}\n- {id: b, seconds: 2500 ms, depends-on: a, note: x}\n", pair},
		{"- {id: a, work: 1m30s, output: 1.5MB}\n- {id: b, work: 2\u00a0s 500 ms, parents: a}\n", pair},
		{"name: mine\ntasks:\n  a: {work: 90, output_bytes: 1500000, parents: }\n  b: {work: 2.5, parents: [a, a]}\n", pair},
		{"- &base {name: a, work: 90, output: 9 GB}\n- {<<: *base, name: b, work: 2.5, parents: {a: 1500 kB}}\n", pair},
		{"-\u00a0id:\u00a0a\n\u00a0\u00a0work: 90\n- id: b\n  work: 2.5\n  parents: [a, 'a: 1.5 mb']\n", pair},
		{"[\n\t{\"id\": \"a\", \"work\": \"90\", \"parents\": null},\n\t{\"id\": \"b\", \"work\": 2.5, \"parents\": [{\"id\": \"a\", \"size\": \"1.5 MB\"}]}]", pair},
		{"{'tasks': [{'id': 'a', 'work': 90, 'output_mb': 1.5}, {'id': 'b', 'work': 2.5, 'parents': ['a']},]}", pair},
		{"Tasks: week 3\n\nTask;Work (s);Parents;Output (MB);Remarks\na;90;-;1,5;first\n;;;;\nb;2,5;a;;\n", pair},
		{"# id, work and more\n,id,work,parents\n0,a,90,\n1,b,2.5,\"a: 1,5 MB\"\n", pair},
		{"id\tname\twork\tparents\na\tFirst\t90\tnone\nb\tSecond\t2.5\ta:1.5MB\n", pair},
		{"- {id: 010, work: 010}\n- {id: no, work: 1, parents: 010}\n- {id: null, work: 1, parents: [no]}\n- {id: 1.10, work: 1, parents: null}",
			"010=10 no=1 null=1 1.10=1 010>no:0 no>null:0 null>1.10:0"},
		{`[{"id": 1.10, "work": 1}, {"id": "\ud83d\ude00", "work": 1, "parents": [1.10]}]`, "1.10=1 😀=1 1.10>😀:0"},
		{"id,work,parents\n1,5\n2,5\n3,5,1 2\n4,5,\"1,2\"\n", "1=5 2=5 3=5 4=5 1>3:0 2>3:0 1>4:0 2>4:0"},
		{"id,work,parents\na b,1\nc:1,1\nd,1,a b; c:1\ne,1,\"c:1: 1 KiB, a b: 2 B\"\n", "a b=1 c:1=1 d=1 e=1 a b>d:0 c:1>d:0 c:1>e:1024 a b>e:2"},
		{"id,work,parents\né,1\nb,1,e\u0301\n", "é=1 b=1 é>b:0"},
		{"id,work,parents\na,1\nb,1.125\nsum,2.125,a b\n", "a=1 b=1.125 sum=2.125 a>sum:0 b>sum:0"},
		{"id,work,output\na,-1,-2 MB\nb,-0,0\n", "a=0 b=0 ! 2 negative runtimes or sizes count as 0"},
	})
}

func TestDurationsByKindAndByName(t *testing.T) {
	platform := []gen.Device{{Name: "cpu-0", Speed: 1, Price: 0, Bandwidth: 1, Latency: 0}, {Name: "GPU-0", Speed: 2, Price: 0, Bandwidth: 1, Latency: 0}, {Name: "GPU-1", Speed: 4, Price: 0, Bandwidth: 1, Latency: 0}}
	const want = "a=8 [8 4 2] b=8 [8 3 -1] c=5 [-1 5 60]"
	checkImports(t, platform, [][2]string{
		{"- {id: a, work: 8}\n- {id: b, work: 8, durations: {gpu-1: never, gpu: 3}}\n- {id: c, durations: {GPU: 5, gpu-1: 1 min}}\n", want},
		{"id,work,on gpu,On_gpu-1\na,8\nb,8,3,no\nc,,5,60\n", want},
		{"id,on_cpu\na,3\n", "a=3 [3 -1 -1]"},
		{"id,work,on_cpu\na,3\n", "a=3"},
		{"- {id: a, work: 8, durations: {tpu: 1}}", `a=8 [8 4 2] ! the durations on "tpu" are unused, since the platform has only "cpu", "gpu"`},
		{"- {id: a, work: 8}\n- {id: b, durations: {tpu: 1}}\n- {id: c, durations: {cpu: never}}", `error: line 2: no device can run "b", "c" (the durations on "tpu"...`},
		{"- {id: a, durations: {cpu: 1, CPU: 2}}", `error: line 1: task "a" on "CPU" has two durations`},
		{"- {id: a, durations: {cpu: slow}}", `error: line 1: task "a" on "cpu": found "slow"; expected seconds, or a number with ms, s, min or h, or never`},
		{"- {id: a, durations: 5}", `error: line 1: task "a": durations must be by device...`},
	})
	checkImports(t, []gen.Device{}, [][2]string{{"id,work\na,1\n", "error: the platform has no devices"}})
}

func TestFaultsInTaskLists(t *testing.T) {
	const first = "- {id: a, work: 1}\n"
	checkImports(t, nil, [][2]string{
		{first + "- id: b\n  effort: 1\n", `error: line 3: unknown field "effort"; the fields are id, work, parents...`},
		{"title\nid,work,parnets\na,1,\n", `error: line 2: unknown field "parnets"...`},
		{"id,effort\n1,1\n", `error: line 1: unknown field "effort"...`},
		{"id,work,,output\na,1,b\n", `error: line 2: "b" is in column 3, which has no name`},
		{"steps:\n" + first, `error: line 1: unknown key "steps"; expected a list under "tasks"`},
		{"My plan\ntasks:\n" + first, `error: line 1: the text above "tasks:" is not YAML; begin a comment with #`},
		{"tasks: []", "error: the workflow has no tasks"},
		{"- a\n- b\n", "error: line 1: expected fields, as in {id: a, work: 1}"},
		{first + "- {work: 1}", "error: line 2: the task has no id"},
		{first + first, `error: line 2: duplicate task id "a", which line 1 also has`},
		{first + "- {id: b}", `error: line 2: task "b" has neither work nor durations`},
		{"- {id: a, work: 1, runtime: 2}", `error: line 1: "runtime" repeats "work" of line 1; keep one`},
		{"- {id: a, work: .inf}", `error: line 1: task "a": work: ".inf" is not a time...`},
		{"- {id: a, work: 1:30}", `error: line 1: task "a": work: "1:30" is ambiguous...`},
		{"- {id: a, work: 1e30}", `error: line 1: task "a": work is 1e+30...`},
		{"- {id: a, work: 1, output: 5}", `error: line 1: task "a": output: found "5"; expected a number with B, kB...`},
		{"- {id: a, work: 1, output: 5 Gb}", `error: line 1: task "a": output: "5 Gb" could be bits or bytes...`},
		{"- {id: a, work: 1, output: 5 GB, output_mb: 1}", `error: line 1: task "a" has both output and output_mb; keep one`},
		{first + "- {id: b, work: 1, parents: [a: 5]}", `error: line 2: task "b": the data from "a": found "5"...`},
		{first + "- {id: b, work: 1, parents: [a: 5 B, a: 6 B]}", `error: line 2: task "b": the data from "a" has two sizes`},
		{first + "- id: b\n  work: 1\n  parents:\n  - a\n  - c\n", `error: line 6: task "b" has the unknown parent "c"`},
		{"id,work,parents\na,1\nb,1,a; c d: 1 MB\n", `error: line 3: task "b" has the unknown parent "c d"`},
		{"id,work,parents\na,1,b\nb,1,a\n", `error: line 2: the dependencies form a cycle: "a" -> "b" -> "a"`},
		{"id,work,parents\na,1,a\n", `error: line 2: task "a" depends on itself...`},
		{"id,work\na,\"1,200\"\n", `error: line 2: task "a": work: "1,200" is ambiguous...`},
		{"id;work\na;1.200\n", `error: line 2: column "work": "1.200" is ambiguous...`},
		{"id,work\na,\"2,5\"\nb,1.200\n", `error: line 3: column "work": "1.200" is ambiguous...`},
		{"id,work\na,1\nb,2\nTotal,3\n", "error: line 4: the row looks like the total..."},
		{"[{\"id\": \"a\",\n\"work\": 1\n\"parents\": []}]", "error: line 3: bad JSON..."},
		{"tasks:\n\t- id: a\n", "error: yaml: line 2: found character that cannot start any token; YAML must be indented with spaces, not tabs"},
		{first + "---\n" + first, "error: line 3: a second YAML document begins here; keep one"},
		{"id,work\n" + strings.Repeat("a,1\n", 9<<20), "error: the file passes the limit of 32 MiB for this format"},
	})
}
