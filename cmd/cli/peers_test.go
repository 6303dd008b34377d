package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/internal/reference"
)

// runPython runs one check of testdata/peers.py.
func runPython(t *testing.T, args ...string) {
	t.Helper()
	program := reference.Program(t, "PPOTRAIN_PYTHON", "a Python with numpy, safetensors and tensorboard")
	expect(t, 0, exec.CommandContext(t.Context(), program, append([]string{filepath.Join("testdata", "peers.py")}, args...)...))
}

const tinyRun = "pareto --jobs 4 --devices 5 --speeds 1,2,4 --work 3,50 --capacity 5 --envs 4 --hidden 8 --validate-every 2 --validation-count 3 --weights 55,010"

func TestNumPyOpensOurDatasetAndAgreesWithOurResults(t *testing.T) {
	dir := t.TempDir()
	data, results := filepath.Join(dir, "validation.npz"), filepath.Join(dir, "results.csv")
	expect(t, 0, ppotrain(t, tinyRun+" --updates 1 --dir", dir))
	expect(t, 0, ppotrain(t, "eval --methods all --generations 5 --samples 2 --dir", dir, "--out", results))
	runPython(t, "dataset", data, results)
}

func TestWhateverNumPyWritesMeansTheSame(t *testing.T) {
	dir := t.TempDir()
	original := filepath.Join(dir, "original.npz")
	expect(t, 0, ppotrain(t, "gen --jobs 4 --devices 3 --count 1 --speeds 1,2,4 --work 3,50 --out", original))
	runPython(t, "variants", original, dir)
	answer := func(path string) string {
		facts, _ := expect(t, 0, ppotrain(t, "inspect", path))
		table, _ := expect(t, 0, ppotrain(t, "eval --methods random --data", path))
		return facts + strings.Split(table, "\n\n")[1]
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.npz"))
	if len(paths) < 30 {
		t.Fatalf("there are only %d files", len(paths))
	}
	want := answer(original)
	for _, path := range paths {
		if got := answer(path); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", filepath.Base(path), got, want)
		}
	}
}

func TestPythonOpensOurCheckpointsAndEventsAfterAResume(t *testing.T) {
	dir, state := t.TempDir(), t.TempDir()
	train := func(updates string) { expect(t, 0, ppotrain(t, tinyRun+" --updates "+updates+" --dir", dir)) }
	train("2")
	// Putting an earlier state back leaves the logs and events ahead of it, as a kill does.
	must(t, os.CopyFS(state, os.DirFS(filepath.Join(dir, "state"))))
	train("5")
	must(t, os.RemoveAll(filepath.Join(dir, "state")), os.CopyFS(filepath.Join(dir, "state"), os.DirFS(state)))
	train("4")
	runPython(t, "run", dir)
}

// chromium loads a file with no network, and returns the page once its scripts have run, and whether it used the console.
func chromium(t *testing.T, path string, args ...string) (page string, complaints bool) {
	t.Helper()
	program := reference.Program(t, "PPOTRAIN_CHROMIUM", "Chromium or Chrome")
	args = append(args, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+t.TempDir(),
		"--enable-logging=stderr", "--dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	page, log := expect(t, 0, exec.CommandContext(t.Context(), program, append(args, "file://"+filepath.ToSlash(path))...))
	return page, strings.Contains(log, ":CONSOLE")
}

func TestReportLoadsInChromium(t *testing.T) {
	const name = "<img src=x onerror=console.error(1)><script>console.error(2)"
	dir, out := filepath.Join(t.TempDir(), name), t.TempDir()
	expect(t, 0, ppotrain(t, tinyRun+" --updates 2 --dir", dir))
	expect(t, 0, ppotrain(t, "plot --dir", dir, "--out", out))
	page, complaints := chromium(t, filepath.Join(out, "report.html"))
	if complaints || strings.Count(page, "<img") != 8 || !strings.Contains(page, "<h2>&lt;img src=x onerror") {
		t.Errorf("console messages: %t; %d pictures", complaints, strings.Count(page, "<img"))
	}

	control := filepath.Join(out, "control.html")
	must(t, os.WriteFile(control, []byte(name), 0o600))
	if _, complaints := chromium(t, control); !complaints {
		t.Error("the name as raw HTML should reach the console, or this test proves nothing")
	}
}
