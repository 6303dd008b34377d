package replay

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/table"
)

func load(t *testing.T, path string, options importer.Options) Run {
	t.Helper()
	input, err := importer.Load(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return Run{input.Workflow, input.Recorded, input.Starts}
}

// fromTheOthers predicts a run with constants that are fitted on all the other runs.
func fromTheOthers(t *testing.T, runs []Run, i int) (Engine, float64) {
	t.Helper()
	e, err := Fit(t.Context(), slices.Delete(slices.Clone(runs), i, i+1))
	if err != nil {
		t.Fatal(err)
	}
	return e, recorded(t, e, runs[i].Workflow, 1).Seconds
}

func TestNextflowPipelinesFromEachOther(t *testing.T) {
	platform, _, err := importer.LoadPlatform(reference.Data(t, "nextflow/platform.csv"))
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(reference.Data(t, "nextflow/recorded.csv"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	var runs []Run
	var repeats [][]float64
	err = table.Each("recorded.csv", text, []string{"pipeline"}, func(row *table.Row) error {
		name := row.Text("pipeline")
		run := load(t, reference.Data(t, "nextflow/"+name+"/trace.csv"), importer.Options{Platform: platform})
		if math.Round(run.Seconds) != row.Float("run_1") {
			return fmt.Errorf("%s took %v s", name, run.Seconds)
		}
		names, runs = append(names, name), append(runs, run)
		repeats = append(repeats, []float64{row.Float("run_2"), row.Float("run_3"), row.Float("run_4"),
			row.Float("run_5")})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	var misses []float64
	for i, run := range runs {
		e, predicted := fromTheOthers(t, runs, i)
		for _, repeat := range repeats[i] {
			misses = append(misses, math.Abs(predicted/repeat-1))
		}
		t.Logf("%s: recorded %.0f, repeats %v, predicted %.0f with %+v, and %.0f with no constants",
			names[i], run.Seconds, repeats[i], predicted, e, recorded(t, Engine{}, run.Workflow, 1).Seconds)
	}
	t.Logf("median error %.3f, largest %.3f", median(misses), slices.Max(misses))
	if median(misses) > 0.1 {
		t.Error("the median error is above 10%")
	}
}

// This takes minutes, and needs a copy of github.com/wfcommons/WfInstances.
func TestWfInstancesFromEachApplicationsOtherRuns(t *testing.T) {
	root := os.Getenv("PPOTRAIN_WFINSTANCES")
	if root == "" {
		t.Skip("set PPOTRAIN_WFINSTANCES to a copy of wfcommons/WfInstances")
	}
	byFolder := map[string][]Run{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if folder := path.Dir(name); path.Ext(name) == ".json" && !strings.HasPrefix(folder, ".") {
			byFolder[folder] = append(byFolder[folder],
				load(t, filepath.Join(root, name), importer.Options{RecordedMachines: true}))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	near, all := 0, 0
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		runs, within := byFolder[folder], 0
		var misses, plain []float64
		for i, run := range runs {
			_, predicted := fromTheOthers(t, runs, i)
			misses = append(misses, math.Abs(predicted/run.Seconds-1))
			if misses[i] <= 0.25 {
				within++
			}
			plain = append(plain, math.Abs(recorded(t, Engine{}, run.Workflow, 1).Seconds/run.Seconds-1))
		}
		t.Logf("%s: %d of %d within 25%%; median error %.3f, and %.3f with no constants",
			folder, within, len(runs), median(misses), median(plain))
		near, all = near+within, all+len(runs)
	}
	t.Logf("%d of %d within 25%%", near, all)
	if all == 0 || 3*near < 2*all {
		t.Error("that is less than two thirds")
	}
}
