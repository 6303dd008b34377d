//go:build unix

package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
)

// background is a running program, with its output in a file.
type background struct {
	*exec.Cmd
	log   string
	ended chan struct{}
}

func launch(t *testing.T, cmd *exec.Cmd) *background {
	t.Helper()
	log, err := os.CreateTemp(t.TempDir(), "log")
	must(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start(), log.Close())
	b := &background{cmd, log.Name(), make(chan struct{})}
	go func() {
		_ = cmd.Wait() // status tells how it ended
		close(b.ended)
	}()
	t.Cleanup(func() {
		b.kill()
		if t.Failed() {
			t.Logf("%v:\n%s", cmd.Args, b.output())
		}
	})
	return b
}

func (b *background) output() string {
	text, _ := os.ReadFile(b.log)
	return string(text)
}

func (b *background) said(text string) func() bool {
	return func() bool { return strings.Contains(b.output(), text) }
}

func (b *background) kill() {
	_ = b.Process.Kill() // it may have ended
	<-b.ended
}

func (b *background) exits(t *testing.T, status int) {
	t.Helper()
	until(t, "the program ends", func() bool {
		select {
		case <-b.ended:
			return true
		default:
			return false
		}
	})
	if got := b.ProcessState.ExitCode(); got != status {
		t.Fatalf("%v exited with %d, not %d", b.Args, got, status)
	}
}

// until waits for something to happen. Its deadline only turns a hang into a failure that shows the logs.
func until(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 3*time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// contents returns the files in the folders that match a pattern, or that match it themselves.
func contents(t *testing.T, pattern ...string) map[string]string {
	t.Helper()
	roots, err := filepath.Glob(filepath.Join(pattern...))
	must(t, err)
	files := map[string]string{}
	for _, root := range roots {
		must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			files[path] = string(data)
			return err
		}))
	}
	return files
}

// talliedGrid has six repeats. Each adds to tally/<n>-<repeat> beside the file, and waits while hold-<n>-<repeat> is there.
type talliedGrid string

func newTalliedGrid(t *testing.T, held ...string) talliedGrid {
	g := talliedGrid(t.TempDir())
	must(t, os.WriteFile(g.path("grid.yaml"), []byte(`
axes: {n: [1, 2, 3]}
repeats: 2
command: [probe, tally, "{spec}/tally/{n}-{repeat}", wait-while, "{spec}/hold-{n}-{repeat}", say, "got {n}{repeat}"]
metrics: {got: {pattern: 'got (\d+)'}}
`), 0o666))
	for _, unit := range held {
		must(t, os.WriteFile(g.path("hold-"+unit), nil, 0o666))
	}
	return g
}

func (g talliedGrid) path(name string) string { return filepath.Join(string(g), name) }

func (g talliedGrid) command(t *testing.T, flags ...string) *exec.Cmd {
	return ppotrain(t, "grid --plot=false", append(flags, g.path("grid.yaml"), "--dir", g.path("out"))...)
}

func (g talliedGrid) tally(unit string) int {
	text, _ := os.ReadFile(g.path("tally/" + unit))
	return len(text)
}

// check requires every result once, and that the named repeats alone began twice.
func (g talliedGrid) check(t *testing.T, twice ...string) {
	t.Helper()
	for i, row := range readReport(t, g.path("out")).Rows {
		n := float64(i + 1)
		if got := row.Metrics["got"]; !slices.Equal(got.Values, []float64{10*n + 1, 10*n + 2}) || row.Done != 2 {
			t.Errorf("the cell %v has %+v", row.Values, got)
		}
	}
	for _, unit := range []string{"1-1", "2-1", "3-1", "1-2", "2-2", "3-2"} {
		if got := g.tally(unit); (got == 2) != slices.Contains(twice, unit) || got < 1 || got > 2 {
			t.Errorf("%s began %d times", unit, got)
		}
	}
}

func readReport(t *testing.T, dir string) (report grid.Report) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "report.json"))
	must(t, err, json.Unmarshal(data, &report))
	if len(report.Rows) == 0 {
		t.Fatalf("the report has no cells: %s", data)
	}
	return report
}

func TestStoppedGridRepeatsNothingAndLosesNothing(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: exitInterrupted} {
		// Both of two slots end up held, so the other four repeats are finished by then.
		g := newTalliedGrid(t, "2-1", "3-2")
		first := launch(t, g.command(t, "--parallel", "2"))
		until(t, "the last repeat begins", func() bool { return g.tally("2-1") == 1 && g.tally("3-2") == 1 })
		if _, stderr := expect(t, exitFailure, g.command(t)); !strings.Contains(stderr, "in use by another process") {
			t.Errorf("a second command should be refused: %s", stderr)
		}
		must(t, first.Process.Signal(signal))
		first.exits(t, status)
		finished := contents(t, g.path("out"), "cells")
		if records := contents(t, g.path("out"), "cells", "*", "*", "record.json"); len(records) != 4 {
			t.Fatalf("%v left %d records", signal, len(records))
		}

		must(t, os.Remove(g.path("hold-2-1")), os.Remove(g.path("hold-3-2")))
		expect(t, 0, g.command(t))
		g.check(t, "2-1", "3-2")
		now := contents(t, g.path("out"), "cells")
		maps.DeleteFunc(now, func(path, _ string) bool { _, was := finished[path]; return !was })
		if !maps.Equal(now, finished) {
			t.Errorf("after %v, a finished repeat's files changed", signal)
		}
	}
}

func TestAxisValuesStayText(t *testing.T) {
	values := []string{
		"two words", " padded ", `it's "quoted"`, "../../up/and/out", `back\slash`, "=1+1", "@x", "-5", "010", "$(echo no); *", "{repeat}",
		"a,b", "two\nlines", "", "null", "Größe", "größe", strings.Repeat("long", 200),
	}
	list, err := json.Marshal(values)
	dir := t.TempDir()
	spec, out := filepath.Join(dir, "grid.yaml"), filepath.Join(dir, "out")
	must(t, err, os.WriteFile(spec, fmt.Appendf(nil, `
axes: {v: %s}
repeats: 1
env: {VALUE: "{v}"}
command: [probe, show, "{v}", variable, VALUE]
`, list), 0o666))
	expect(t, 0, ppotrain(t, "grid", spec, "--dir", out))

	text, err := os.ReadFile(filepath.Join(out, "report.csv"))
	must(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	must(t, err)
	report := readReport(t, out)
	for i, v := range values {
		folder := report.Rows[i].Folder
		seen, err := os.ReadFile(filepath.Join(out, folder, "1", "stdout.txt"))
		must(t, err)
		if string(seen) != "<"+v+">\n<"+v+">\n" || report.Rows[i].Values["v"] != v {
			t.Errorf("%q reached the command as %q, and the report as %q", v, seen, report.Rows[i].Values["v"])
		}
		if name := strings.TrimPrefix(folder, "cells/"); strings.ContainsAny(name, "/\\ \"'*$\n") || !strings.HasPrefix(name, "v=") || len(name) > 120 {
			t.Errorf("%q has the folder %q", v, folder)
		}
		if slices.Contains([]string{"=1+1", "@x", "-5"}, v) {
			v = "'" + v
		}
		if rows[i+1][0] != v {
			t.Errorf("%q is %q in the CSV file", v, rows[i+1][0])
		}
	}
}

func TestWeightsTrainSideBySide(t *testing.T) {
	const sweep = "pareto --jobs 3 --capacity 4 --envs 8 --hidden 8 --updates 6 --validation-count 4"
	together, apart := t.TempDir(), t.TempDir()
	expect(t, 0, ppotrain(t, sweep+" --weights 55,64,100,010 --dir", together))
	expect(t, 0, ppotrain(t, sweep+" --weights 55 --dir", apart))
	var array []*background
	for _, code := range []string{"64", "100", "010"} {
		array = append(array, launch(t, ppotrain(t, sweep+" --weights", code, "--dir", apart)))
	}
	for _, task := range array {
		task.exits(t, 0)
	}
	if got, want := outcome(t, apart), outcome(t, together); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
