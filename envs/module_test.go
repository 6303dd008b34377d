package envs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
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
	run := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOWORK=off")
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	if output := run("test", "-v"); !strings.Contains(output, "PASS: TestContract") {
		t.Errorf("the contract was not checked:\n%s", output)
	}

	output := run("run", ".")
	var time, cost [3]float64
	if _, err := fmt.Sscanf(output, "weight 100: time %f, cost %f\nweight 55: time %f, cost %f\nweight 010: time %f, cost %f",
		&time[0], &cost[0], &time[1], &cost[1], &time[2], &cost[2]); err != nil {
		t.Fatalf("%v in:\n%s", err, output)
	}
	// At best, all the work W runs at the speed 7 in all, or on the first machine, which takes W and costs W.
	if work := cost[2]; time[2] != work || time[0] > 1.3*work/7 {
		t.Errorf("the ends of the front are far from the best:\n%s", output)
	}
}
