package importer

import (
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

func TestJobShopsAsPeopleSaveThem(t *testing.T) {
	const flexible = "0.0=4 [5 -1 4] 0.1=7 [-1 7 -1] 1.0=6 [-1 -1 6] 0.0>0.1:0"
	const plain = "0.0=5 [-1 5] 0.1=4 [4 -1] 1.0=6 [6 -1] 1.1=2.5 [-1 2.5] 0.0>0.1:0 1.0>1.1:0"
	checkImports(t, nil, [][2]string{
		{"2 3\n2 2 0 5 2 4 1 1 7\n1 1 2 6\n", flexible},
		{"2\t3\t1.33\r\n 2  2 1 5 3 4  1 2 7 \r\n\r\n 1  1 3 6", flexible},
		{"Instance: tiny\n# jobs, machines\n2 3 1,33 # flexible\n2 2 1 5 3 4 1 2 7 // first\n1 1 3 6\nEOF\n", flexible},
		{"2,3,,,,,,,\n2,2,0,5,2,4,1,1,7\n1,1,2,6,,,,,\n", flexible},
		{"2 2\n1 5 0 4\n0 6 1 2.5\n", plain},
		{"+++++\n instance tiny\n+++++\n A 2x2 instance, the work of nobody\n 2 2\n 2 5 1 4\n 1 6 2 2,5\n+++++\n", plain},
		{"name, jobs, machines\n2;2\n1;5;0;4\n0;6;1;2,5\n", plain},
		{"1 2\n0 5 1 -4 0 3\n", "0.0=5 [5 -1] 0.1=0 [-1 0] 0.2=3 [3 -1] 0.0>0.1:0 0.1>0.2:0 ! 1 negative runtime or size counts as 0"},
		{"1 3\n1 2 2 5 3 4\n", "0.0=2 [2 -1 -1] 0.1=5 [-1 5 -1] 0.2=4 [-1 -1 4] 0.0>0.1:0 0.1>0.2:0 ! the lines fit both a plain and a flexible job shop, and were read as plain..."},
		{"1 3 2\n1 2 2 5 3 4\n", "0.0=4 [-1 5 4]"},
	})
}

func TestMachineNumberingFallsBackOnTheName(t *testing.T) {
	for name, want := range map[string]string{"a.FJS": "0.0=9 [9 -1 -1] ! neither", "a.txt": "0.0=9 [-1 9 -1] ! neither"} {
		if got := imported(t, name, "1 3 1\n1 1 1 9\n", nil); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
	w, _, err := ReadWorkflow(inputFile(t, "a.fjs", "1 2 1\n1 1 0 9\n"), nil)
	if err != nil || !w.IsShop() || w.Devices[0] != gen.ShopDevice("0") || w.Devices[1] != gen.ShopDevice("1") || w.Duration(0, 0) != 9 {
		t.Errorf("got %v, %v", w, err)
	}
}

func TestFaultsInJobShops(t *testing.T) {
	checkImports(t, gen.DefaultPlatform(), [][2]string{{"1 1\n0 5\n", "error: a job shop brings its own machines, so it takes no platform..."}})
	checkImports(t, nil, [][2]string{
		{"2 2 1\n1 1 0 5\n1 1 2 5\n", "error: line 2 names machine 0 and line 3 names machine 2, but there are 2 machines..."},
		{"2 2\n0 5 1 4\n", "error: line 1: it promises 2 jobs, but 1 follow"},
		{"1 2\n0 5 1 4\n0 5 1 4\n", "error: line 3: line 1 promises 1 jobs, but more follow..."},
		{"2 2\n0 5 1 4\n0 5 1\n", "error: line 3: job 1: expected pairs of machine and duration, but found 3 numbers"},
		{"1 2\n0 5 7 4\n", "error: line 2: job 0: operation 1 names machine 7, but there are 2 machines"},
		{"1 2\n0 5 1 4x\n", `error: line 2: "4x" is not a plain number...`},
		{"1 2 1\n2 1 0 5 1 1\n", "error: line 2: job 0: the line ends before the last of its 2 operations does"},
		{"1 2 1\n1 1 0 5 1\n", "error: line 2: job 0: the line goes on after its 1 operations"},
		{"1 2 1\n1 9 1 5\n", "error: line 2: job 0: operation 0 claims 9 machines, of 2"},
		{"1 2 1\n1 2 0 5 0 6\n", `error: line 2: operation "0.0" has two durations on machine 0`},
		{"1 2 1\n2 1 0 5 0\n", `error: line 2: no device can run "0.1"`},
		{"0 2\n", "error: line 1: a job shop needs at least one job and one machine"},
		{"1 99999999999999999999\n", "error: line 1: the platform passes the limit of 1000 devices"},
		{"999999999 2\n", "error: line 1: the workflow passes the limit of 100000 tasks"},
	})
}
