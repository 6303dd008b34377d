package cli

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/urfave/cli/v2"

	_ "github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/internal/document"
)

// TestMain puts the program on the PATH, so that tests run it as a user does.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ppotrain": func() { Main(defaultEnv) }, "tinysim": tinySimulator, "probe": probe})
}

func TestScripts(t *testing.T) {
	fixtures, err := filepath.Abs("testdata")
	must(t, err)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "scripts"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			folders, err := filepath.Glob(filepath.Join(fixtures, "v1*"))
			for _, folder := range append(folders, filepath.Join(fixtures, "2650084"), filepath.Join("..", "..", "examples")) {
				err = errors.Join(err, os.CopyFS(filepath.Join(env.WorkDir, filepath.Base(folder)), os.DirFS(folder)))
			}
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// same FILE PATH PATH requires that a value in a JSON file is as one in the last output.
			"same": func(ts *testscript.TestScript, _ bool, args []string) {
				want, wantErr := document.Lookup([]byte(ts.ReadFile(args[0])), args[1])
				got, err := document.Lookup([]byte(ts.ReadFile("stdout")), args[2])
				ts.Check(errors.Join(wantErr, err))
				if got != want {
					ts.Fatalf("got %s, want %s", got, want)
				}
			},
			// exits N ARGS... runs ppotrain and requires that exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := exitStatus(ts.Exec("ppotrain", args[1:]...)); strconv.Itoa(got) != args[0] {
					ts.Fatalf("the exit status is %d, not %s", got, args[0])
				}
			},
		},
	})
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func exitStatus(err error) int {
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// expect runs a command, requires its exit status, and returns its output.
func expect(t *testing.T, status int, cmd *exec.Cmd) (stdout, stderr string) {
	t.Helper()
	var out, diagnostics bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &diagnostics
	if err := cmd.Run(); exitStatus(err) != status {
		t.Fatalf("%v: %v, want the status %d\n%s%s", cmd.Args, err, status, &out, &diagnostics)
	}
	return out.String(), diagnostics.String()
}

// ppotrain returns a command of the given words, followed by arguments that may hold spaces.
func ppotrain(t *testing.T, words string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "ppotrain", append(strings.Fields(words), args...)...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(path string, commands []*cli.Command)
	check = func(path string, commands []*cli.Command) {
		for _, c := range commands {
			if _, example, _ := strings.Cut(c.Description, "Example:"); !strings.Contains(example, path+" "+c.Name) {
				t.Errorf("%s %s has no example", path, c.Name)
			}
			check(path+" "+c.Name, c.Subcommands)
		}
	}
	check("ppotrain", newApp().Commands)
}
