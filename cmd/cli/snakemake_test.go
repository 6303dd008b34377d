package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/reference"
)

// snakemake runs the example pipeline's folder with two short samples, and returns what it prints.
func snakemake(t *testing.T, dir string, args ...string) string {
	t.Helper()
	program := reference.Program(t, "PPOTRAIN_SNAKEMAKE", "Snakemake")
	cmd := exec.CommandContext(t.Context(), program, append(args, "--config", "samples=2", "unit=0.1")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+filepath.Join(dir, "cache"))
	stdout, _ := expect(t, 0, cmd)
	return stdout
}

func TestARealRunOfSnakemake(t *testing.T) {
	dir := t.TempDir()
	dag, engine, platform := filepath.Join(dir, "dag.dot"), filepath.Join(dir, "engine.yaml"),
		filepath.Join(dir, "two.csv")
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "examples", "snakemake"))))
	snakemake(t, dir, "--cores", "4")
	must(t, os.WriteFile(dag, []byte(snakemake(t, dir, "--dag")), 0o600),
		os.WriteFile(platform, []byte("name,cores\nbox,2\n"), 0o600))

	// The DAG and the log's files give the same pipeline, and no job is quicker than its sleep.
	sleeps := map[string]float64{"index": 0.2, "align": 0.3, "call": 0.15, "report": 0.1}
	for _, path := range []string{dir, dag} {
		input, err := importer.Load(path, importer.Options{})
		must(t, err)
		w := input.Workflow
		var edges []string
		for _, d := range w.Dependencies {
			parent := w.Tasks[d.Parent]
			edges = append(edges, fmt.Sprintf("%s(%v,%v)>%s",
				parent.Group, parent.CoresHeld(), parent.Memory, w.Tasks[d.Child].Group))
			if parent.Work < sleeps[parent.Group]-0.02 {
				t.Errorf("%s: %s took %v s", path, parent.ID, parent.Work)
			}
		}
		slices.Sort(edges)
		want := strings.Repeat("align(2,0.5)>call ", 4) + strings.Repeat("call(1,0)>report ", 4) +
			strings.Repeat("index(1,0)>align ", 2) + "report(1,0)>all"
		if got := strings.Join(edges, " "); got != want || len(w.Tasks) != 9 {
			t.Errorf("%s has %d tasks and the dependencies\n%s\nwant\n%s", path, len(w.Tasks), got, want)
		}
	}

	replayed := func(args ...string) replayedRun {
		stdout, _ := expect(t, 0, ppotrain(t, "replay --json", append(args, dag)...))
		var report replayReport
		must(t, json.Unmarshal([]byte(stdout), &report))
		return report.Runs[0]
	}
	onFour, onTwo := replayed("--fit", engine), replayed("--calibration", engine, "--platform", platform)
	if ratio := onFour.Predicted / *onFour.Recorded; ratio < 0.9 || ratio > 1.1 ||
		onTwo.Predicted < max(onFour.Predicted, 1.2) {
		t.Errorf("the run took %v s, and replay gives %v on its four cores and %v on two",
			*onFour.Recorded, onFour.Predicted, onTwo.Predicted)
	}
	expect(t, 0, ppotrain(t, "place --methods heft", dag, "--platform", platform, "--calibration", engine, "--out",
		filepath.Join(dir, "plan.json")))
}
