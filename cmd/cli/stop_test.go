//go:build unix

package cli

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
)

const smallSweep = "pareto --jobs 3 --capacity 4 --envs 8 --hidden 8 --updates 6 --validate-every 2 --validation-count 4 --chain"

// outcome lists each checkpoint's hash and the updates in each log.
func outcome(t *testing.T, dir string) (text string) {
	t.Helper()
	run, err := logs.Read(logs.Folder(dir))
	must(t, err)
	for _, h := range run.Weights {
		_, hash, err := models.Load(run.Folder.Model(h.Code))
		must(t, err)
		text += fmt.Sprintln(h.Code, hash, h.Validations, h.Placements)
		for _, u := range h.Updates {
			text += fmt.Sprintln(u.Update, u.Return)
		}
	}
	return text
}

// stopAfter starts a command and sends it a signal some time after its first line that holds a text.
func stopAfter(t *testing.T, cmd *exec.Cmd, text string, delay time.Duration, signal os.Signal) (status int) {
	t.Helper()
	pipe, err := cmd.StderrPipe()
	must(t, err, cmd.Start())
	lines := bufio.NewScanner(pipe)
	for lines.Scan() && !strings.Contains(lines.Text(), text) {
		continue
	}
	time.Sleep(delay)
	_ = cmd.Process.Signal(signal) // it may have finished
	for lines.Scan() {
		continue
	}
	return exitStatus(cmd.Wait())
}

func TestKilledSweepEndsLikeAnUnbrokenOne(t *testing.T) {
	unbroken, broken := t.TempDir(), t.TempDir()
	start := time.Now()
	expect(t, 0, ppotrain(t, smallSweep+" --threads 1 --dir", unbroken))
	// The delays scale with this machine's speed, so that some dozens of kills fall all over the sweep. They grow, since
	// the comparison that ends it begins anew each time.
	span, rng := time.Since(start)/100, rand.New(rand.NewPCG(1, 1))
	kills := 0
	for ; kills < 500; kills++ {
		cmd := ppotrain(t, smallSweep+" --threads 2 --dir", broken)
		var status int
		if kills < 10 { // while the folder is being set up
			must(t, cmd.Start())
			time.Sleep(time.Duration(kills) * 3 * time.Millisecond)
			_ = cmd.Process.Kill()
			status = exitStatus(cmd.Wait())
		} else {
			status = stopAfter(t, cmd, "training", time.Duration(rng.Int64N(int64(span))), os.Kill)
			span += span / 6
		}
		if status == 0 {
			break
		}
		if status != -1 {
			t.Fatalf("after %d kills the sweep exited with %d", kills, status)
		}
	}
	expect(t, 0, ppotrain(t, smallSweep+" --dir", broken))
	if got, want := outcome(t, broken), outcome(t, unbroken); got != want || kills == 0 {
		t.Errorf("after %d kills:\n%s\nwant\n%s", kills, got, want)
	}
	if leftovers, _ := filepath.Glob(filepath.Join(broken, "[ms]*", ".*")); len(leftovers) > 0 {
		t.Errorf("temporary files remain: %v", leftovers)
	}
}

func TestInterruptSavesAndExits130(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		dir := t.TempDir()
		cmd := ppotrain(t, "train --jobs 3 --envs 4 --hidden 8 --updates 1000000 --validate-every 1000000 --dir", dir)
		status := stopAfter(t, cmd, "update 0/", 200*time.Millisecond, signal)
		run, err := logs.Read(logs.Folder(dir))
		must(t, err)
		if h := run.Weights[0]; status != exitInterrupted || h.Progress.Update != len(h.Updates) || h.Progress.Done {
			t.Errorf("%v: status %d, with %d updates logged and %+v saved", signal, status, len(h.Updates), h.Progress)
		}
	}
}

// A limit on the size of files fails writes part of the way through, as a full disk does.
func TestFullDiskLosesNothing(t *testing.T) {
	unbroken, dir := t.TempDir(), t.TempDir()
	const sweep = smallSweep + " --weights 55,64"
	expect(t, 0, ppotrain(t, sweep+" --dir", unbroken))
	expect(t, 0, ppotrain(t, smallSweep+" --weights 55 --dir", dir))
	for _, blocks := range []string{"0", "1", "16"} {
		limited := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f "$0" && exec ppotrain `+sweep+` --dir "$1"`, blocks, dir)
		if _, stderr := expect(t, exitFailure, limited); !strings.Contains(stderr, "file too large") || !strings.Contains(stderr, dir) {
			t.Errorf("the message should name the file and the cause: %s", stderr)
		}
		expect(t, 0, ppotrain(t, "eval --dir", dir))
	}
	expect(t, 0, ppotrain(t, sweep+" --dir", dir))
	if got, want := outcome(t, dir), outcome(t, unbroken); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestReadOnlyFolder(t *testing.T) {
	root, err := os.MkdirTemp("", "ppotrain") //nolint:usetesting // another user could not enter t.TempDir
	must(t, err)
	dir, program := filepath.Join(root, "run"), filepath.Join(root, "ppotrain")
	chmod := func(mode string) { must(t, exec.CommandContext(t.Context(), "chmod", "-R", mode, root).Run()) }
	defer func() {
		chmod("u+w")
		must(t, os.RemoveAll(root))
	}()
	expect(t, 0, ppotrain(t, smallSweep+" --weights 55 --dir", dir))
	binary, err := os.ReadFile(ppotrain(t, "").Path)
	must(t, err, os.WriteFile(program, binary, 0o700))
	before := outcome(t, dir)
	chmod("a=rX")

	for words, status := range map[string]int{smallSweep: exitFailure, "plot": exitFailure, "status": 0, "eval": 0} {
		cmd := ppotrain(t, words+" --dir", dir)
		cmd.Path, cmd.Dir = program, root
		if os.Geteuid() == 0 { // root ignores permissions
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		if _, stderr := expect(t, status, cmd); status != 0 && (!strings.Contains(stderr, "permission denied") || !strings.Contains(stderr, dir)) {
			t.Errorf("%s should name the folder and the cause: %s", words, stderr)
		}
	}
	if outcome(t, dir) != before {
		t.Error("the run changed")
	}
}

// The release's status raced with the signal, and was certainly wrong for one that came early.
func TestAnAgentThatIsStillStartingExitsWithItsSignalsStatus(t *testing.T) {
	for signal, want := range map[syscall.Signal]int{syscall.SIGTERM: 0, syscall.SIGINT: exitInterrupted} {
		config := filepath.Join(t.TempDir(), "config.yaml")
		must(t, syscall.Mkfifo(config, 0o600))
		agent := launch(t, ppotrain(t, "serve --listen 127.0.0.1:0 --config", config))
		pipe, err := os.OpenFile(config, os.O_WRONLY, 0) // waits until the agent reads it
		must(t, err, agent.Process.Signal(signal))
		_, err = pipe.WriteString("threads: 1\n")
		must(t, err, pipe.Close())
		agent.exits(t, want)
	}
}
