package simulator_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/ppotrain/ppotrain/envs/simulator"
)

// TestMain lets the test program stand in for a simulator, so that every run is a real child process.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == "child":
		act(os.Args[2], os.Args[3:])
	case len(os.Args) > 1 && strings.HasPrefix(os.Args[1], "--network-configuration"):
		replay()
	default:
		_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // the name is valid
		m.Run()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// The variable tally names a file to which each child adds a line.
const tally = "PPOTRAIN_TEST_TALLY"

func act(mode string, args []string) {
	if file, err := os.OpenFile(os.Getenv(tally), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, mode)
		check(file.Close())
	}
	switch mode {
	case "say":
		fmt.Println(strings.Join(args, "\n"))
	case "write":
		check(os.WriteFile(args[0], []byte(strings.Join(args[1:], "\n")), 0o600))
	case "crash":
		fmt.Println("time: 1")
		fmt.Fprintln(os.Stderr, "out of \x1b[31mcheese")
		os.Exit(3)
	case "flood":
		fmt.Println(strings.Repeat("0123456789\n", 1<<20) + "time: 7")
	case "hang", "abandon":
		grandchild := exec.Command(os.Args[0], "child", "tick", args[0])
		check(grandchild.Start())
		for !exists(args[0]) || mode == "hang" {
			time.Sleep(5 * time.Millisecond)
		}
		fmt.Println("time: 1")
	case "tick": // holds a lock for as long as it lives
		lock := flock.New(args[0] + ".lock")
		check(lock.Lock())
		check(os.WriteFile(args[0], nil, 0o600))
		time.Sleep(time.Minute)
		check(lock.Unlock())
	}
}

// These variables tell the stand-in for ASTRA-sim what to do: which recorded folder to give back, and how to end.
const recording, ending = "PPOTRAIN_TEST_RECORDING", "PPOTRAIN_TEST_ENDING"

func replay() {
	dir := os.Getenv(recording)
	paths, _ := filepath.Glob(filepath.Join(dir, "*.csv"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(err)
		check(os.WriteFile(filepath.Base(path), text, 0o600))
	}
	for name, stream := range map[string]*os.File{"stdout.txt": os.Stdout, "stderr.txt": os.Stderr} {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		fmt.Fprintf(stream, "%s", text)
	}
	status, err := strconv.Atoi(strings.TrimSpace(os.Getenv(ending)))
	if err != nil {
		time.Sleep(time.Minute)
	}
	if status < 0 {
		self, err := os.FindProcess(os.Getpid())
		check(err)
		check(self.Kill())
	}
	os.Exit(status)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	must(t, err)
	return path
}

// write puts pairs of a name and a text in a folder, and returns the settings of spec.yaml there. CHILD stands for
// the beginning of a command.
func write(t *testing.T, dir string, files ...string) *simulator.Settings {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		must(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(strings.ReplaceAll(files[i+1], "CHILD", "'"+self(t)+"', child")), 0o600))
	}
	return &simulator.Settings{Spec: filepath.Join(dir, "spec.yaml"), Cache: filepath.Join(dir, "cache")}
}

func run(t *testing.T, settings *simulator.Settings, point ...int32) simulator.Result {
	t.Helper()
	s, err := settings.Open()
	must(t, err)
	result, err := s.Run(t.Context(), append(point, make(simulator.Point, len(s.Space())-len(point))...))
	must(t, err)
	return result
}
