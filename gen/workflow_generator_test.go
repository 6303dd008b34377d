package gen

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
	"github.com/ppotrain/ppotrain/internal/setting"
)

func TestEveryKindOfGraphIsValidAndOfTheSizeAskedFor(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for kind := range graphKinds {
		for _, tasks := range []int{1, 2, 3, 7, 50, 51, 52, 53, 2000} {
			g := DefaultWorkflowGenerator()
			g.Graphs, g.Tasks, g.Devices, g.Tables = []string{kind}, []int{tasks}, []int{1 + tasks%13}, 0.5
			g.Machines = 0.5
			for range 1 + 200/(tasks+10) {
				w := g.Generate(rng)
				if err := w.Check(); err != nil || len(w.Tasks) != tasks || len(w.Devices) != g.Devices[0] || w.IsShop() != strings.HasSuffix(kind, "shop") {
					t.Fatalf("%s: %d tasks for %d, %d devices, %v", kind, len(w.Tasks), tasks, len(w.Devices), err)
				}
				if tasks >= 50 && g.Devices[0] > 3 && (len(w.Dependencies) < tasks/10 || len(w.Dependencies) > 20*tasks) {
					t.Fatalf("%s: %d dependencies among %d tasks", kind, len(w.Dependencies), tasks)
				}
			}
		}
	}
}

func TestTransfersHaveTheRatioAskedFor(t *testing.T) {
	g := DefaultWorkflowGenerator()
	g.Transfer, g.Devices = []float64{2}, []int{1}
	w := g.Generate(rand.New(rand.NewPCG(2, 2)))
	var transfer, duration float64
	for _, d := range w.Dependencies {
		transfer += d.Bytes / 1e6 / w.Devices[0].Bandwidth / float64(len(w.Dependencies))
	}
	for _, task := range w.Tasks {
		duration += task.Work / w.Devices[0].Speed / float64(len(w.Tasks))
	}
	if ratio := transfer / duration; ratio < 1.999 || ratio > 2.001 {
		t.Errorf("the ratio is %v", ratio)
	}
}

func TestBadWorkflowSettingsNameTheirFlag(t *testing.T) {
	for name, values := range map[string][]string{
		"tasks": {"", "0", "9,3", "1,2,3", "100001"}, "devices": {"1001"}, "graphs": {"", "trees"}, "transfer-ratio": {"-1", "NaN"}, "table-probability": {"2"},
		"machine-probability": {"-1"},
	} {
		for _, value := range values {
			g := DefaultWorkflowGenerator()
			if err := setting.Apply(map[string]string{name: value}, &g); err != nil {
				t.Fatal(err)
			}
			if err := g.Validate(); err == nil || !strings.Contains(err.Error(), "--"+name) {
				t.Errorf("--%s %q: %v", name, value, err)
			}
		}
	}
}

func readBack(t *testing.T, content *bytes.Buffer) ([]*Workflow, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "set.npz")
	if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadWorkflows(path)
}

func TestWorkflowDatasetsKeepAllButTheNames(t *testing.T) {
	g := DefaultWorkflowGenerator()
	g.Graphs, g.Tasks = []string{"layered", "flexible-jobshop"}, []int{1, 9}
	g.Machines = 0.7
	draw := func(i int) (*Workflow, error) { return g.Generate(rand.New(rand.NewPCG(3, uint64(i)))), nil }
	var content bytes.Buffer
	if err := WriteWorkflows(&content, 20, draw); err != nil {
		t.Fatal(err)
	}
	all, err := readBack(t, &content)
	if err != nil || len(all) != 20 {
		t.Fatal(len(all), err)
	}
	for i, got := range all {
		want, _ := draw(i)
		for j := range want.Tasks {
			want.Tasks[j].ID = got.Tasks[j].ID
		}
		for j := range want.Devices {
			want.Devices[j].Name = got.Devices[j].Name
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("instance %d is %+v, want %+v", i, got, want)
		}
	}
}

func TestBadWorkflowDatasetsNameTheirFault(t *testing.T) {
	for _, c := range []struct {
		key    string
		values []float64
		want   string
	}{
		{"sizes", []float64{3, 1, 1, 0}, `"work": it has 2 rows, but "sizes" adds up to 3`},
		{"sizes", []float64{2, 0.5, 1, 0}, `instance 0 has 0.5 rows of "edges"`},
		{"sizes", nil, `not of workflow`},
		{"devices", nil, `"devices" is missing`},
		{"edges", []float64{0, 7, 0}, `instance 0: `},
		{"edges", []float64{0, 0.5, 0}, `instance 0: `},
		{"devices", []float64{0, 1, 1, 0}, `speed`},
	} {
		arrays := map[string][]float64{"sizes": {2, 1, 1, 0}, "work": {1, 1}, "edges": {0, 1, 5}, "devices": {1, 1, 1, 0}}
		arrays[c.key] = c.values
		var content bytes.Buffer
		archive := newDataset(&content)
		for key, values := range arrays {
			shape := []int{1, len(values)}
			if key == "work" {
				slices.Reverse(shape)
			}
			if values != nil {
				npz.Write(archive, key, shape, values)
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := readBack(t, &content); err == nil || !strings.Contains(err.Error(), "set.npz: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: %v, want %s", c.key, c.values, err, c.want)
		}
	}
}

func TestOnlyMachinesNeedTheSecondVersion(t *testing.T) {
	for machines, version := range map[float64]string{0: "1", 1: "2"} {
		g, content := DefaultWorkflowGenerator(), new(bytes.Buffer)
		g.Machines = machines
		draw := func(int) (*Workflow, error) { return g.Generate(rand.New(rand.NewPCG(4, 4))), nil }
		if err := WriteWorkflows(content, 1, draw); err != nil || !strings.HasSuffix(content.String(), versionPrefix+version) {
			t.Errorf("with the chance %v of machines, the file is not of version %s: %v", machines, version, err)
		}
	}
}

func TestARequestOfNoTaskIsRefused(t *testing.T) {
	var content bytes.Buffer
	archive := newDatasetOf(extendedVersion, &content)
	for key, row := range map[string][]float64{
		"sizes": {1, 0, 1, 0, 1, 0, 0}, "work": {1}, "devices": {1, 1, 1, 0}, "requests": {1, 2, 8},
	} {
		npz.Write(archive, key, []int{1, len(row)}, row)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	const want = `array "requests": instance 0: a row begins with the index 1; it must be a whole number from 0 to 0`
	if _, err := readBack(t, &content); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestEveryGeneratedTaskFitsAMachine(t *testing.T) {
	g, rng := DefaultWorkflowGenerator(), rand.New(rand.NewPCG(5, 5))
	g.Machines, g.Tasks, g.Devices = 1, []int{6}, []int{5}
	for range 5000 {
		if err := g.Generate(rng).Check(); err != nil {
			t.Fatal(err)
		}
	}
}
