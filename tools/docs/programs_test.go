// Package docs tests that the Go programs in the manual compile and run, as a reader's own module.
package docs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/validate"
)

const root, module = "../..", "github.com/ppotrain/ppotrain"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, name))
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// newModule saves some files as a module that requires what this one does, so that it builds with no network.
func newModule(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	checkout, err := filepath.Abs(root)
	must(t, err)
	files["go.sum"] = read(t, "go.sum")
	files["go.mod"] = strings.Replace(read(t, "go.mod"), module, "example.com/machines", 1) +
		fmt.Sprintf("require %s v0.0.0\nreplace %s => %q\n", module, module, checkout)
	dir = t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func execute(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var notes strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "GOWORK=off")
	command.Stderr = &notes
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", program, args, err, output, &notes)
	}
	return string(output)
}

// wholeFile matches a program that a page shows under its file's name.
var wholeFile = regexp.MustCompile("(?s)## (\\w+\\.go)\n\n```go\n(.*?)```")

// buildPage checks and builds a page's program, and returns its folder and the function that runs it.
func buildPage(t *testing.T, page string) (dir string, program func(args ...string) string) {
	t.Helper()
	files := map[string]string{}
	for _, block := range wholeFile.FindAllStringSubmatch(read(t, page), -1) {
		files[block[1]] = block[2]
	}
	dir = newModule(t, files)
	run := func(args ...string) string { return execute(t, dir, "go", args...) }
	if output := run("test", "-v"); !strings.Contains(output, "PASS: TestContract") {
		t.Errorf("the contract was not checked:\n%s", output)
	}

	run("build", "-o", "machines.exe", ".")
	return dir, func(args ...string) string { return execute(t, dir, filepath.Join(dir, "machines.exe"), args...) }
}

func TestAnotherModuleAddsAnEnvironment(t *testing.T) {
	dir, machines := buildPage(t, "docs/new-environment.md")
	machines("pareto", "--weights", "100,55,010", "--dir", "runs/machines")
	var report validate.Comparison
	output := machines("eval", "--methods", "ppo,random", "--json")
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		t.Fatalf("%v in:\n%s", err, output)
	}
	// At best, all the work W runs at the speed 7 in all, or on the first machine, which takes W and costs W.
	ends := report.Methods[0].Weights
	if fastest, cheapest := ends[0], ends[2]; math.Abs(cheapest.Time-cheapest.Cost) > 1e-9 || fastest.Time > 1.3*cheapest.Cost/7 {
		t.Errorf("the ends of the front are far from the best:\n%s", output)
	}
	machines("plot")
	if page, err := os.ReadFile(filepath.Join(dir, "runs", "machines", "report.html")); !bytes.Contains(page, []byte("machines")) {
		t.Errorf("plot wrote no report on the run: %v", err)
	}
}

func TestAPlainProblemLearnsAtItsDefaults(t *testing.T) {
	dir := newModule(t, map[string]string{"main.go": wholeFile.FindStringSubmatch(read(t, "docs/own-problem.md"))[2]})
	execute(t, dir, "go", "build", "-o", "jobs.exe", ".")
	jobs := func(args ...string) string { return execute(t, dir, filepath.Join(dir, "jobs.exe"), args...) }
	jobs("pareto", "--updates", "100", "--validation-count", "2")
	jobs("gen", "--count", "4", "--out", "test.json")
	var report validate.Comparison
	output := jobs("eval", "--data", "test.json", "--methods", "ppo,random,nsga2", "--episodes", "32", "--draws", "32", "--json")
	must(t, json.Unmarshal([]byte(output), &report))
	if policy, chance := report.Methods[0].Hypervolume.Mean, report.Methods[1].Hypervolume.Mean; policy < max(0.85, chance+0.05) {
		t.Errorf("32 episodes reach %.3f of the best known front, and random ones %.3f", policy, chance)
	}
}

func TestTheReleasedProgramRunsUnchanged(t *testing.T) {
	dir, machines := buildPage(t, "tools/docs/testdata/2650084.md")
	machines("pareto", "--weights", "100,55,010", "--updates", "2", "--validation-count", "3", "--dir", "runs/machines")
	machines("plot")
	machines("eval", "--methods", "ppo,random,nsga2", "--generations", "2", "--out", "results.csv")
	results, err := os.ReadFile(filepath.Join(dir, "results.csv"))
	must(t, err)
	if !regexp.MustCompile(`,steps\n0,ppo,.*,"\[(\[\d+,[0-2]\],?){12}\]"\n`).Match(results) {
		t.Errorf("eval lists no 12 steps in:\n%.500s", results)
	}

	var placed struct{ Front place.Front }
	must(t, json.Unmarshal([]byte(machines("place", "--dir", "runs/machines", "--moves", "2000", "--json")), &placed))
	// The cheapest schedule has every job on the first machine, where the time and the cost are both the sum of the work.
	cheapest := placed.Front.Cheapest()
	elsewhere := slices.ContainsFunc(cheapest.Steps, func(step [2]int32) bool { return step[1] != 0 })
	if len(cheapest.Steps) != 12 || elsewhere || math.Abs(cheapest.Named["time"]-cheapest.Cost) > 1e-9 {
		t.Errorf("the cheapest of %d schedules is %+v", len(placed.Front), cheapest)
	}

	var study validate.Study
	must(t, json.Unmarshal([]byte(machines("compare", "runs/machines", "--methods", "random,nsga2", "--json")), &study))
	chance, genetic := study.Rows[1], study.Rows[2]
	if genetic.Hypervolume < 0.97 || genetic.Hypervolume > 1.03 || chance.IGD < genetic.IGD {
		t.Errorf("the reference front is no yardstick: %+v", study.Rows)
	}
}
