//go:build unix && !race

package cli

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/logs"
)

// devServer is Temporal's development server, on loopback, with its database in a file.
type devServer struct {
	t                       *testing.T
	program, port, database string
	process                 *background
}

func startDevServer(t *testing.T) *devServer {
	s := &devServer{t: t, program: reference.Program(t, "PPOTRAIN_TEMPORAL", "Temporal's command-line program"), database: filepath.Join(t.TempDir(), "temporal.db")}
	for _, entry := range os.Environ() { // the developer's own settings may name a real server and its key
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TEMPORAL_") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("TEMPORAL_CONFIG_FILE", filepath.Join(t.TempDir(), "absent.toml"))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s.port = fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	must(t, listener.Close())
	s.start()
	return s
}

func (s *devServer) address() string { return "127.0.0.1:" + s.port }

func (s *devServer) cli(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), s.program, append(args, "--address", s.address())...)
}

func (s *devServer) start() {
	s.process = launch(s.t, exec.CommandContext(s.t.Context(), s.program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", s.port,
		"--db-filename", s.database, "--namespace", "other", "--log-level", "error", "--dynamic-config-value", "frontend.enableServerVersionCheck=false"))
	until(s.t, "the server is up", func() bool { return s.cli(s.t, "workflow", "count").Run() == nil })
}

// flags give each test a task queue of its own.
func (s *devServer) flags(t *testing.T, more ...string) []string {
	return append([]string{"--temporal", s.address(), "--task-queue", t.Name()}, more...)
}

func (s *devServer) workers(t *testing.T, count int, flags ...string) (workers []*background) {
	for range count {
		workers = append(workers, launch(t, ppotrain(t, "worker --threads 1", s.flags(t, flags...)...)))
	}
	return workers
}

// busy returns the worker that has begun the first attempt at a unit, and the other.
func busy(t *testing.T, workers []*background, unit string) (holder, other *background) {
	t.Helper()
	i := -1
	until(t, unit+" begins", func() bool {
		i = slices.IndexFunc(workers, func(w *background) bool { return w.said(unit + ", attempt 1: started")() })
		return i >= 0
	})
	return workers[i], workers[1-i]
}

const (
	remoteUpdates = 60
	remoteSweep   = "pareto --jobs 6 --capacity 8 --envs 16 --hidden 16 --updates 60 --validate-every 2 --validation-count 4 --weights 55,64,010"
)

// remoteRun is a sweep on two workers, one of which is stopped in the middle of the base.
type remoteRun struct {
	dir                   string
	command               func() *exec.Cmd
	client, holder, other *background
}

func startRemoteRun(t *testing.T, s *devServer) *remoteRun {
	r := &remoteRun{dir: t.TempDir()}
	r.command = func() *exec.Cmd { return ppotrain(t, remoteSweep, s.flags(t, "--heartbeat", "4s", "--dir", r.dir)...) }
	workers := s.workers(t, 2)
	r.client = launch(t, r.command())
	r.holder, r.other = busy(t, workers, "weight 55")
	until(t, "some updates are saved", func() bool { return r.progress().Update > 0 })
	must(t, r.holder.Process.Signal(syscall.SIGSTOP))
	if p := r.progress(); p.Update >= remoteUpdates {
		t.Fatalf("the base was over before its worker could be stopped: %+v", p)
	}
	return r
}

func (r *remoteRun) progress() logs.Progress {
	p, _ := logs.Folder(r.dir).ReadProgress("55")
	return p
}

func (r *remoteRun) resume(t *testing.T) { must(t, r.holder.Process.Signal(syscall.SIGCONT)) }

func TestTemporal(t *testing.T) {
	s, local := startDevServer(t), t.TempDir()
	expect(t, 0, ppotrain(t, remoteSweep+" --dir", local))
	want := outcome(t, local)
	sweep := func(name string, mishap func(*testing.T, *remoteRun)) {
		t.Run(name, func(t *testing.T) {
			r := startRemoteRun(t, s)
			mishap(t, r)
			r.client.exits(t, 0)
			if got := outcome(t, r.dir); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			if events := contents(t, r.dir, "tensorboard", "w55"); len(events) != 1 {
				t.Errorf("the base has %d TensorBoard files", len(events))
			}
		})
	}

	t.Run("the front policy", func(t *testing.T) {
		const short = "pareto --jobs 4 --envs 4 --hidden 8 --updates 2 --validation-count 2 --weights 55 --front"
		here, there := t.TempDir(), t.TempDir()
		s.workers(t, 1)
		expect(t, 0, ppotrain(t, short+" --dir", here))
		stdout, _ := expect(t, 0, ppotrain(t, short, s.flags(t, "--dir", there)...))
		got, want := contents(t, there, "models", "front*"), contents(t, here, "models", "front*")
		if len(got) != 1 || !slices.Equal(slices.Collect(maps.Values(got)), slices.Collect(maps.Values(want))) ||
			!strings.Contains(stdout, "ppo-front+search") {
			t.Errorf("the worker's front policy differs, or the comparison is missing:\n%s", stdout)
		}
	})
	sweep("a worker is killed", func(t *testing.T, r *remoteRun) {
		r.holder.kill()
		if stdout, _ := expect(t, 0, ppotrain(t, "status --dir", r.dir)); !strings.Contains(stdout, "unfinished") {
			t.Errorf("status should show the base under way:\n%s", stdout)
		}
		expect(t, 0, ppotrain(t, "plot --dir", r.dir))
		until(t, "the other continues", r.other.said("continuing after update"))
	})
	sweep("a worker is paused until its successor has finished", func(t *testing.T, r *remoteRun) {
		until(t, "the other finishes the base", func() bool { return r.progress().Done })
		must(t, r.other.Process.Signal(syscall.SIGSTOP)) // so that the sweep is still going
		before := contents(t, r.dir, "*", "w55*")
		r.resume(t)
		until(t, "the first gives up", r.holder.said("weight 55, attempt 1: stopped: a later attempt"))
		if !maps.Equal(before, contents(t, r.dir, "*", "w55*")) {
			t.Error("the worker that came back changed its successor's files")
		}
		must(t, r.other.Process.Signal(syscall.SIGCONT))
	})
	sweep("a worker is paused until its successor has begun", func(t *testing.T, r *remoteRun) {
		until(t, "the other continues", r.other.said("continuing after update"))
		r.resume(t)
		until(t, "the first gives up", r.holder.said("weight 55, attempt 1: stopped: a later attempt"))
	})
	sweep("the client is killed", func(t *testing.T, r *remoteRun) {
		r.client.kill()
		r.client = launch(t, r.command())
		until(t, "the new client attaches", r.client.said("attached to the running workflow"))
		r.resume(t)
		r.client.exits(t, 0)
		if r.client.said("started the workflow")() {
			t.Error("the second client started a workflow of its own")
		}
	})
	sweep("the server is restarted", func(t *testing.T, r *remoteRun) {
		s.process.kill()
		r.resume(t)
		s.start()
	})

	t.Run("a grid outlives a paused worker and a killed client", func(t *testing.T) {
		g, workers := newTalliedGrid(t, "2-1"), s.workers(t, 2, "--allow-commands")
		client := launch(t, g.command(t, s.flags(t, "--heartbeat", "4s")...))
		holder, _ := busy(t, workers, "n=2, repeat 1")
		until(t, "all repeats begin", func() bool { return len(contents(t, g.path("tally"))) == 6 })
		must(t, holder.Process.Signal(syscall.SIGSTOP))
		client.kill()
		client = launch(t, g.command(t, s.flags(t)...))
		until(t, "the new client attaches", client.said("attached to the running workflow"))
		until(t, "the other takes the repeat over", func() bool { return g.tally("2-1") == 2 })
		must(t, os.Remove(g.path("hold-2-1")), holder.Process.Signal(syscall.SIGCONT))
		until(t, "the first gives up", holder.said("n=2, repeat 1, attempt 1: stopped: a later attempt"))
		client.exits(t, 0)
		g.check(t, "2-1")
	})
	t.Run("a worker runs only ppotrain", func(t *testing.T) { testConfinement(t, s) })
	t.Run("the advice stops a workflow", func(t *testing.T) { testAdvice(t, s) })
}

// testAdvice runs the commands that the client prints, first with no worker and then with one.
func testAdvice(t *testing.T, s *devServer) {
	dir := t.TempDir()
	flags := s.flags(t, "--namespace", "other", "--heartbeat", "4s", "--updates", "1000000", "--dir", dir)
	const endless = "pareto --jobs 3 --envs 2 --hidden 8 --validate-every 1000000 --validation-count 1 --weights 55"
	stop := func(client *background) {
		must(t, client.Process.Signal(os.Interrupt))
		client.exits(t, exitInterrupted)
		command := advised(t, client, "temporal workflow")
		if _, stderr := expect(t, exitBadInput, ppotrain(t, endless+" --fresh", flags...)); !strings.Contains(stderr, command) {
			t.Errorf("--fresh should advise %q too: %s", command, stderr)
		}
		words := strings.Fields(command)[1:]
		expect(t, 0, exec.CommandContext(t.Context(), s.program, words...))
		describe := append([]string{"workflow", "describe", "--output", "json"}, words[2:]...)
		stdout, _ := expect(t, 0, exec.CommandContext(t.Context(), s.program, describe...))
		if !strings.Contains(stdout, "TERMINATED") {
			t.Errorf("the workflow goes on:\n%s", stdout)
		}
	}
	client := launch(t, ppotrain(t, endless, flags...))
	until(t, "the client waits", client.said("waiting for a worker"))
	stop(client)

	worker := launch(t, ppotrain(t, strings.TrimPrefix(advised(t, client, "ppotrain worker"), "ppotrain ")+" --threads 1"))
	client = launch(t, ppotrain(t, endless, flags...))
	until(t, "the client sees the work begin", client.said("weight 55: update"))
	stop(client)
	until(t, "the worker stops", worker.said("weight 55, attempt 1: stopped"))
	if p, err := logs.Folder(dir).ReadProgress("55"); err != nil || p.Update == 0 {
		t.Errorf("the worker saved %+v: %v", p, err)
	}
}

// advised returns the command with some first words that a process has printed.
func advised(t *testing.T, b *background, words string) string {
	t.Helper()
	command := regexp.MustCompile(words + " .*").FindString(b.output())
	if command == "" {
		t.Fatalf("there is no advice to run %s", words)
	}
	return command
}

// testConfinement also names the server and the namespace in Temporal's own variables.
func testConfinement(t *testing.T, s *devServer) {
	t.Setenv("TEMPORAL_ADDRESS", s.address())
	t.Setenv("TEMPORAL_NAMESPACE", "other")
	launch(t, ppotrain(t, "worker"))
	dir := t.TempDir()
	simulator, mark := filepath.Join(dir, "simulator.yaml"), filepath.Join(dir, "ran")
	must(t, os.WriteFile(simulator, fmt.Appendf(nil, "command: [probe, tally, %q, say, 'took {k}']\nknobs: [{name: k, range: [1, 4]}]\ntime: {pattern: 'took (.+)'}", mark), 0o666))
	for i, c := range []struct {
		recipe, message string
		status          int
	}{
		{"command: [ppotrain, --version]\nenv: {GOGC: 50}", "1/1", 0},
		{"command: [probe, tally, '{spec}/ran']", `refuses "probe"; start it with --allow-commands`, exitBadInput},
		{"command: [ppotrain, --version]\ncleanup: [probe, tally, '{spec}/ran']", `refuses "probe"`, exitBadInput},
		{"command: [ppotrain, --version]\nenv: {PPOTRAIN_CONFINED: ''}", `refuses "PPOTRAIN_CONFINED"`, exitBadInput},
		{"command: [ppotrain, tune, --spec, '{spec}/simulator.yaml']", "--allow-commands", exitFailure},
	} {
		spec, out := filepath.Join(dir, "grid.yaml"), filepath.Join(dir, fmt.Sprint("out", i))
		must(t, os.WriteFile(spec, []byte("axes: {n: [1]}\nrepeats: 1\n"+c.recipe), 0o666))
		stdout, stderr := expect(t, c.status, ppotrain(t, "grid --temporal env --plot=false", spec, "--dir", out))
		if said := fmt.Sprint(stdout, stderr, contents(t, out, "cells")); !strings.Contains(said, c.message) {
			t.Errorf("%s: expected %q in\n%s", c.recipe, c.message, said)
		}
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("the worker ran another program")
	}
	if stdout, _ := expect(t, 0, s.cli(t, "workflow", "list", "--namespace", "other")); !strings.Contains(stdout, "ppotrain-") {
		t.Errorf("the workflows are not in the namespace:\n%s", stdout)
	}
}
