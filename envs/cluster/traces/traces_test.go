package traces_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

// read loads a copy of the small set, after edits that each replace some text in a file. With no text to replace, an
// edit writes the whole file, or removes it.
func read(t *testing.T, edits ...[3]string) (*traces.Set, error) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "set")
	err := os.CopyFS(dir, os.DirFS("../testdata/traces"))
	for _, edit := range edits {
		path := filepath.Join(dir, edit[0])
		text, _ := os.ReadFile(path)
		switch {
		case edit[1] != "":
			err = errors.Join(err, os.WriteFile(path, []byte(strings.ReplaceAll(string(text), edit[1], edit[2])), 0o600))
		case edit[2] != "":
			err = errors.Join(err, os.WriteFile(path, []byte(edit[2]), 0o600))
		default:
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return traces.Read(dir, "")
}

func toy(t *testing.T, edits ...[3]string) *traces.Application {
	t.Helper()
	set, err := read(t, edits...)
	if err != nil {
		t.Fatal(err)
	}
	return set.Applications()[0]
}

func TestThroughput(t *testing.T) {
	a := toy(t)
	for _, c := range []struct {
		placement traces.Placement
		local     int
		want      string
	}{
		{traces.Placement{1}, 10, "{1 0}"}, {traces.Placement{0, 1, 0, 2}, 5, "{1.5 1}"}, {traces.Placement{2, 2}, 10, "{3 2}"},
		{traces.Placement{1}, 21, "toy: a local batch of 21 on the placement 1 is outside the measured range of 5 to 20"},
		{traces.Placement{1, 1, 1}, 5, "toy: a local batch of 5 on 3 GPUs in 3 nodes is outside the measured range"},
		{nil, 5, "toy: a local batch of 5 on 0 GPUs in 0 nodes is outside the measured range"},
	} {
		step, err := a.Throughput(c.placement, c.local)
		if got := fmt.Sprintf("%.6g", step); (err == nil && got != c.want) || (err != nil && err.Error() != c.want) {
			t.Errorf("%v at %d: got %s, %v; want %s", c.placement, c.local, got, err, c.want)
		}
	}
}

func TestPaces(t *testing.T) {
	a := toy(t)
	for _, c := range []struct {
		gpus, batch int
		want        string // the effective batch, a step's seconds, and the rates of the first and the last epoch
	}{
		{1, 10, "10 1 1 1"},
		{1, 20, "20 2 1 0.5"},         // two passes, although one would fit
		{2, 40, "40 2.25 1.78 0.444"}, // the gain is the scale at first, and then 1
		{3, 40, "39 2.3 1.7 0.435"},   // 14 each would pass the largest batch
	} {
		p, err := a.Pace(traces.Packed(c.gpus, 2), c.batch)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%d %.3g %.3g %.3g", p.Batch, p.Seconds, p.Rate(0), p.Rate(2)); got != c.want {
			t.Errorf("%d GPUs at %d: got %s, want %s", c.gpus, c.batch, got, c.want)
		}
	}
	if _, err := a.Pace(traces.Placement{1}, 41); !errors.Is(err, traces.ErrUnmeasured) {
		t.Errorf("a batch above the largest gave %v", err)
	}
	if got := fmt.Sprint(a.Profile(2), a.Efficient(2)); got != "[{1 10 300 1} {2 10 225 0.6666666666666666} {4 40 450 0.16666666666666666}] [{2 10 225 0.6666666666666666}]" {
		t.Errorf("the profile is %s", got)
	}
}

func TestATargetEndsAJobAtTheFirstEpochThatReachesIt(t *testing.T) {
	falling := [][3]string{{"toy/validation-10.csv", ",0.", ",-0."}, {"toy/validation-40.csv", ",0.", ",-0."}}
	for target, want := range map[string]string{"": "[2 2 2]", "0.5": "[0 1 1]", "0.8": "[1 2 2]", "0.99": "[2 2 2]", "-0.5": "[0 1 1]"} {
		edits := [][3]string{{"Applications.CSV", "", "Name;Target metric\nTOY;" + target + "\n"}}
		if strings.HasPrefix(target, "-") {
			edits = append(edits, falling...)
		}
		a, got := toy(t, edits...), []int{}
		for _, batch := range []int{10, 25, 40} {
			last, _ := a.CompletionEpoch(batch)
			got = append(got, last)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("target %q: the last epochs are %v, want %s", target, got, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	saved := toy(t, [3]string{"toy/placements.csv", ",", ";"}, [3]string{"toy/placements.csv", ".", ","}, [3]string{"toy/placements.csv", "\n21;", "\n\n12;"},
		[3]string{"toy/scalability.csv", "\n", "\r\n"}, [3]string{"toy/validation-10.csv", "progress,", "\ufeffRun 7\nProgress,"},
		[3]string{"toy/._validation-10.csv", "", "junk"}, [3]string{"README.md", "", "notes"})
	if got, want := fmt.Sprint(saved.Profile(2)), fmt.Sprint(toy(t).Profile(2)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadTracesNameTheirFault(t *testing.T) {
	for want, edit := range map[string][3]string{
		"placements.csv: no such file":                          {"toy/placements.csv", "", ""},
		"scalability.csv: no such file":                         {"toy/scalability.csv", "", ""},
		"has no file validation-<batch>.csv":                    {"infer/validation-1.csv", "", ""},
		"has no training application":                           {"toy", "", ""},
		"it lacks sync_time":                                    {"toy/placements.csv", "sync_time", "sync"},
		`placements.csv: line 2: column step_time: "NaN"`:       {"toy/placements.csv", "0.5", "NaN"},
		"placements.csv: line 2: step_time is 0":                {"toy/placements.csv", "0.5", "0"},
		"placements.csv: line 4: sync_time is 9":                {"toy/placements.csv", "0.25", "9"},
		`placements.csv: line 6: column placement: "2+1"`:       {"toy/placements.csv", "21", "2+1"},
		"scalability.csv: line 2: 1 GPUs on 2 nodes":            {"toy/scalability.csv", "2,2,", "2,1,"},
		"validation-10.csv: line 3: progress 100":               {"toy/validation-10.csv", "200,200", "100,200"},
		"validation-10.csv: line 2: grad_sqr 0 and grad_var 0":  {"toy/validation-10.csv", "0,1\n", "0,0\n"},
		"validation-10.csv: there is no row":                    {"toy/validation-10.csv", "", "progress,iteration,metric,grad_sqr,grad_var\n"},
		"validation-big.csv: the name must be":                  {"toy/validation-big.csv", "", "x"},
		"was measured on one GPU":                               {"toy/placements.csv", "\n1,", "\n3,"},
		"its shortest validation file has 3":                    {"applications.csv", "", "name,epochs\ntoy,4\n"},
		`applications.csv: line 2: unknown application "tyo"`:   {"applications.csv", "", "name,epochs\ntyo,1\n"},
		`applications.yaml: line 1: unknown field "delay"`:      {"applications.yaml", "", "- {name: toy, delay: 4}\n"},
		`applications.yaml: line 1: first_delay: "-4" must be`:  {"applications.yaml", "", "- {name: toy, first_delay: -4}\n"},
		"the local batches 5 to 21 are outside the measured ra": {"applications.csv", "", "name,max_local_batch\ntoy,21\n"},
	} {
		if _, err := read(t, edit); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), "The system cannot find the", "no such"), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
