package envs_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/validate"
)

// moduleFromDocs saves the files of docs/new-environment.md as a module that requires what this one does, so that
// it builds with no network.
func moduleFromDocs(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	const module = "github.com/ppotrain/ppotrain"
	files := map[string]string{
		"go.sum": read("go.sum"),
		"go.mod": strings.Replace(read("go.mod"), module, "example.com/machines", 1) +
			fmt.Sprintf("require %s v0.0.0\nreplace %s => %q\n", module, module, root),
	}
	for _, block := range regexp.MustCompile("(?s)## (\\w+\\.go)\n\n```go\n(.*?)```").FindAllStringSubmatch(read("docs/new-environment.md"), -1) {
		files[block[1]] = block[2]
	}
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAnotherModuleAddsAnEnvironment(t *testing.T) {
	dir := moduleFromDocs(t)
	execute := func(program string, args ...string) string {
		var notes strings.Builder
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), "GOWORK=off"), &notes
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s%s", program, args, err, output, &notes)
		}
		return string(output)
	}
	run := func(args ...string) string { return execute("go", args...) }
	if output := run("test", "-v"); !strings.Contains(output, "PASS: TestContract") {
		t.Errorf("the contract was not checked:\n%s", output)
	}

	run("build", "-o", "machines.exe", ".")
	machines := func(args ...string) string { return execute(filepath.Join(dir, "machines.exe"), args...) }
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
