package distributed

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/ppotrain/ppotrain/envs"
	_ "github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func smallSweep(t *testing.T, flag string) (*sweep.Settings, sweep.Options) {
	settings, err := sweep.DefaultSettings("placement")
	must(t, err)
	must(t, setting.Apply(map[string]string{"jobs": "3", "envs": "4", "hidden": "8", "validation-count": "2", "validate-every": "2", flag: "true"}, settings))
	options := sweep.DefaultOptions(t.TempDir())
	options.Updates = 3
	return settings, options
}

// handOver does a client's part, with no server.
func handOver(t *testing.T, settings *sweep.Settings, options sweep.Options, weights ...envs.Scope) (p *plan, term fence.Term) {
	planned, err := newSweepPlan(settings, options)
	must(t, err)
	must(t, sweep.Delegate(t.Context(), settings, options, weights, func(steps []sweep.Step) (err error) {
		planned.Steps = steps
		term, err = fence.Begin(options.Dir)
		return errors.Join(err, (&plan{Sweep: planned}).write(term))
	}))
	p, err = readPlan(term)
	must(t, err)
	return p, term
}

// summary lists a run's files, with the hashes of its checkpoints.
func summary(t *testing.T, dir string) (lines []string) {
	for _, pattern := range []string{"logs/w*", "state/*", "models/*"} {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		must(t, err)
		for _, path := range paths {
			hash := ""
			if pattern == "models/*" {
				hash, err = atomicfile.Hash(path)
				must(t, err)
			}
			lines = append(lines, strings.TrimPrefix(path, dir)+" "+hash)
		}
	}
	return lines
}

func TestStepsGiveTheFilesOfALocalRun(t *testing.T) {
	base := ""
	for _, flag := range []string{"chain", "base", "conditioned"} {
		settings, local := smallSweep(t, flag)
		weights := []envs.Scope{envs.At(envs.TimeWeight(0.7)), envs.At(envs.TimeWeight(0.25))}
		if flag == "conditioned" {
			weights = nil
		} else {
			local.Base = base
		}
		remote := local
		remote.Dir = t.TempDir()
		for _, updates := range []int{3, 5} { // the second extends the run
			local.Updates, remote.Updates = updates, updates
			_, err := sweep.Pareto(t.Context(), settings, local, weights...)
			must(t, err)
			p, term := handOver(t, settings, remote, weights...)
			for unit := range p.count() {
				must(t, new(Worker).attempt(t.Context(), p, assignment{term, unit}, 1, func(string) {}))
			}
			if got, want := summary(t, remote.Dir), summary(t, local.Dir); !slices.Equal(got, want) || len(got) == 0 {
				t.Errorf("with --%s: got\n%v\nwant\n%v", flag, got, want)
			}
		}
		if p, _ := handOver(t, settings, remote, weights...); p.count() != 0 {
			t.Errorf("with --%s, a finished run has the steps %v", flag, p.Sweep.Steps)
		}
		base = logs.Folder(local.Dir).Model("73")
	}
}

func TestLocalCommandShutsWorkersOut(t *testing.T) {
	for _, fresh := range []bool{false, true} {
		settings, options := smallSweep(t, "chain")
		p, term := handOver(t, settings, options, envs.At(envs.TimeWeight(sweep.BaseWeight)))
		stalled, err := term.Claim(0, 1)
		must(t, err)
		options.Updates, options.Fresh = 4, fresh
		_, err = sweep.Pareto(t.Context(), settings, options, envs.At(envs.TimeWeight(sweep.BaseWeight)))
		must(t, err)
		if err := p.Sweep.train(t.Context(), term.Dir, 0, stalled, 1, func(string) {}); !errors.Is(err, fence.ErrSuperseded) {
			t.Errorf("the worker ended with %v", err)
		}
	}
}

// TensorBoard opens an events file once, and reads on from where it stopped.
func TestAnOpenEventsFileGetsEverySave(t *testing.T) {
	settings, options := smallSweep(t, "chain")
	_, term := handOver(t, settings, options, envs.At(envs.TimeWeight(sweep.BaseWeight)))
	attempt, err := term.Claim(0, 1)
	must(t, err)
	m := &mirror{attempt: attempt, shared: term.Dir, own: filepath.Join(attempt.Work, "run"), code: "55"}
	events := func(dir string) string {
		paths, _ := filepath.Glob(filepath.Join(dir, "tensorboard", "w55", "*"))
		if len(paths) != 1 {
			t.Fatalf("the events files are %v", paths)
		}
		return paths[0]
	}
	var reader *os.File
	options.Dir, options.Hooks.Saved = m.own, func(string) (err error) {
		err = m.publish()
		if err == nil && reader == nil {
			reader, err = os.Open(events(m.shared))
		}
		return err
	}
	_, err = sweep.Pareto(t.Context(), settings, options, envs.At(envs.TimeWeight(sweep.BaseWeight)))
	must(t, err)
	got, readErr := io.ReadAll(reader)
	want, err := os.ReadFile(events(m.own))
	must(t, readErr, err, reader.Close())
	if !bytes.Equal(got, want) {
		t.Errorf("the reader got %d bytes of %d", len(got), len(want))
	}
}

// simulate runs the workflow in the SDK's own test environment, and returns the units in the order they began.
func simulate(j job, failing int) (units []int, err error) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	var recording sync.Mutex
	env.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: workflowName})
	env.RegisterActivityWithOptions(func(_ context.Context, a assignment) error {
		recording.Lock()
		defer recording.Unlock()
		units = append(units, a.Unit)
		if a.Unit == failing {
			return temporal.NewNonRetryableApplicationError("refused", badInput, nil)
		}
		return nil
	}, activity.RegisterOptions{Name: activityName})
	env.SetTestTimeout(longestUnit).ExecuteWorkflow(workflowName, j)
	return units, env.GetWorkflowError()
}

func TestWorkflow(t *testing.T) {
	chain := order([]sweep.Step{
		{Task: sweep.Task{Code: "55"}},
		{Task: sweep.Task{Code: "73"}, Ancestors: []string{"64", "55"}},
		{Task: sweep.Task{Code: "82"}, Ancestors: []string{"73", "64", "55"}},
	})
	if units, err := simulate(job{Count: 3, After: chain}, -1); err != nil || !slices.Equal(units, []int{0, 1, 2}) {
		t.Errorf("a chain ran as %v: %v", units, err)
	}
	for _, j := range []job{{Count: 3, After: chain}, {Count: 3, AtOnce: 1}} {
		if units, err := simulate(j, 1); !fault.IsInput(explain(fence.Term{}, err)) || !slices.Equal(units, []int{0, 1}) {
			t.Errorf("with a failure, %+v ran %v: %v", j, units, err)
		}
	}
	if units, err := simulate(job{Count: unitsPerRun + 2}, -1); len(units) != unitsPerRun || !workflow.IsContinueAsNewError(err) {
		t.Errorf("the first batch ran %d units: %v", len(units), err)
	}
	if units, err := simulate(job{From: unitsPerRun, Count: unitsPerRun + 2, After: map[int]int{unitsPerRun: 0, unitsPerRun + 1: unitsPerRun}}, -1); err != nil || !slices.Equal(units, []int{unitsPerRun, unitsPerRun + 1}) {
		t.Errorf("the second batch ran %v: %v", units, err)
	}
}

func TestConnectionFollowsTemporalsSettings(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TEMPORAL_") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	file := filepath.Join(t.TempDir(), "temporal.toml")
	t.Setenv("TEMPORAL_CONFIG_FILE", file)
	if _, err := (Connection{Address: FromEnvironment}).options(); !fault.IsInput(err) {
		t.Errorf("with no address: %v", err)
	}
	must(t, os.WriteFile(file, []byte("[profile.default]\naddress = \"127.0.0.1:1\"\nnamespace = \"filed\"\n"), 0o666))
	o, err := Connection{Address: FromEnvironment}.options()
	if err != nil || o.HostPort != "127.0.0.1:1" || o.Namespace != "filed" || o.ConnectionOptions.TLS != nil || o.Credentials != nil {
		t.Errorf("from the file: %+v, %v", o, err)
	}
	t.Setenv("TEMPORAL_API_KEY", "made-up")
	t.Setenv("TEMPORAL_TLS_SERVER_NAME", "name.test")
	o, err = Connection{Address: "127.0.0.1:2", Namespace: "given"}.options()
	if tls := o.ConnectionOptions.TLS; err != nil || o.HostPort != "127.0.0.1:2" || o.Namespace != "given" || tls == nil || tls.ServerName != "name.test" || o.Credentials == nil {
		t.Errorf("from the flags and variables: %+v, %v", o, err)
	}
}
