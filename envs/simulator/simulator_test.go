package simulator_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/envs/simulator"
)

const sayTime = "command: [CHILD, say, 'time: {n}']\nknobs: {n: [1, 2]}\ntime: {key: time}\n"

func TestConformance(t *testing.T) {
	envtest.Run(t, write(t, t.TempDir(), "spec.yaml",
		"command: [CHILD, say, 'time: {n}', 'cost: {m}']\nknobs: {n: [1, 20, oops], m: {range: [0, 90], step: 45}}\ntime: {key: time}\ncost: {key: cost}"))
}

func TestKnobsGoIntoFilesAndNothingElseChanges(t *testing.T) {
	dir := t.TempDir()
	s, err := write(t, dir, "spec.yaml", `
Command: [CHILD, say, "{flag}"]
files: {a.txt: base.txt, net.json: [one.json, two.json], new.json: null, kept.bin: kept.bin}
knobs:
  - {name: threads, range: [2, 64], factor: 4, file: a.txt}
  - {name: mode, choices: [010, no], file: a.txt, key: [first mode, second]}
  - {name: width, range: [5, 9], step: 2, file: net.json, key: "links[1].width"}
  - {name: shape, choices: [[1, x], [2.5, true]], file: net.json, key: a.b}
  - {name: label, choices: [7, '"$1'], file: net.json}
  - {name: fresh, choices: [text, 3], file: new.json}
  - {name: other, choices: [1, 2], file: new.json}
  - {name: flag, choices: ["{threads}", "; rm x"]}
time: {key: time}`,
		"base.txt", "\ufeffthreads_max: 1\r\n  threads: 1  # at most 64\r\nfirst mode = x\r\nsecond:\r\n", "kept.bin", "\xff\r\n",
		"one.json", `{"links": [0, {"width": 0}], "a.b": 0, "label": ""}`,
		"two.json", `{"z": 1e3,  "links": [{"width": 1}, {"width": 2}], "a": {"b": null}, "label": "x"}`).Open()
	must(t, err)
	if got := fmt.Sprint(s.Space()[:4]); got != "[{net [one.json two.json]} {threads [2 8 32]} {mode [010 no]} {width [5 7 9]}]" {
		t.Errorf("the space begins with %s", got)
	}
	result, err := s.Run(t.Context(), simulator.Point{1, 2, 0, 1, 0, 1, 0, 1, 0})
	must(t, err)
	for name, want := range map[string]string{
		"a.txt":    "threads_max: 1\n  threads: 32  # at most 64\nfirst mode = 010\nsecond: 010\n",
		"net.json": `{"z": 1e3,  "links": [{"width": 1}, {"width": 7}], "a": {"b": [1,"x"]}, "label": "\"$1"}`,
		"new.json": "{\n  \"fresh\": \"text\",\n  \"other\": 2\n}\n", "kept.bin": "\xff\r\n", "stdout": "{threads}\n",
	} {
		if got, _ := os.ReadFile(filepath.Join(result.Dir, name)); string(got) != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestResultsAndFailures(t *testing.T) {
	for _, c := range [][3]string{
		{`say, 'took 2.5e1 s'`, `{pattern: 'took (\S+)'}`, "ok 25 "},
		{`write, r.csv, Title, 'N;Time (s)', '1;2,5', '', '2;4'`, `{file: r.csv, column: time_s, take: sum}`, "ok 6.5 "},
		{`write, r.json, '{"a": [{"t": 3}]}'`, `{file: r.json, key: a.0.t}`, "ok 3 "},
		{`write, r, 't = 2.5  # seconds'`, `{file: r, key: t}`, "ok 2.5 "},
		{`write, r, 't: 900 ms'`, `{file: r, key: t}`, `missing 0 r: time "900 ms" is more than a number`},
		{`write, r, 't: 1 200'`, `{file: r, key: t}`, `missing 0 r: time "1 200" is more than a number`},
		{`write, r, 't: 9'`, `{file: r, key: u}`, `missing 0 r has no value for time, whose key is "u"`},
		{`flood`, `{key: time}`, "ok 7 "},
		{`crash`, `{key: time}`, "crashed 0 exit status 3; it said: out of  [31mcheese"},
		{`say, done`, `{file: r.csv, column: t}`, "missing 0 r.csv was not written; it said: done"},
		{`write, r.csv, 't,u', ',1'`, `{file: r.csv, column: t}`, `missing 0 r.csv: time "" is not a plain number such as 1234.5`},
		{`write, r.csv, t, 1, 2`, `{file: r.csv, column: t}`, "missing 0 r.csv has 2 values for time; say which with take"},
		{`write, r, 'time: inf'`, `{file: r, key: time}`, `missing 0 r: time "inf" is not a plain number`},
		{`write, r, 'time = -1'`, `{file: r, key: time}`, "missing 0 time is -1, but time and cost must not be negative"},
		{`write, r, 'time: 1e300'`, `{file: r, key: time}`, "missing 0 time is 1e+300, which is beyond"},
	} {
		r := run(t, write(t, t.TempDir(), "spec.yaml", fmt.Sprintf("command: [CHILD, %s]\nfiles: {f: ~}\nknobs: {n: [1]}\ntime: %s", c[0], c[1])))
		if got := fmt.Sprintf("%s %v %s", r.Status, r.Time, r.Reason); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
		if info, err := os.Stat(filepath.Join(r.Dir, "stdout")); err != nil || info.Size() > 600<<10 {
			t.Errorf("%s: the output is not kept within its bound: %v", c[0], err)
		}
	}
}

func TestArchGymsReward(t *testing.T) {
	r := run(t, write(t, t.TempDir(), "spec.yaml",
		"command: [CHILD, say, 'a: {n}', 'b: -1']\nknobs: {n: [3]}\noutputs: {a: {key: a}, b: {key: b}}\ntime: a\nobserve: [A, b]"))
	if got := fmt.Sprintf("%.6f", r.ArchGym); got != "0.333333" {
		t.Errorf("1 / sqrt(1 + 2² + 2²) is not %s: %s", got, r.Reason)
	}
}

func TestNoPointIsPaidForTwice(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(tally, filepath.Join(dir, "tally"))
	expect := func(why string, runs int) {
		t.Helper()
		if text, _ := os.ReadFile(filepath.Join(dir, "tally")); strings.Count(string(text), "\n") != runs {
			t.Fatalf("%s: the simulator has run %d times, want %d", why, strings.Count(string(text), "\n"), runs)
		}
	}
	settings := write(t, dir, "spec.yaml", sayTime+"inputs: [data]", "data", "1")
	var together sync.WaitGroup
	for range 4 {
		together.Go(func() { run(t, settings, 1) })
	}
	together.Wait()
	expect("four simulators at once", 1)

	write(t, dir, "spec.yaml", strings.Replace(sayTime, "[1, 2]", "[2, 5, 6]", 1)+"inputs: [data]\ncost: time")
	if r := run(t, settings, 0); !r.Cached || r.Objectives != (envs.Objectives{Time: 2, Cost: 2}) {
		t.Errorf("with other knob values and outputs, the same configuration gives %+v", r)
	}
	write(t, dir, "data", "2")
	r := run(t, settings, 0)
	expect("another input", 2)
	must(t, os.WriteFile(r.Dir+".json", []byte(`{"format_ver`), 0o600))
	run(t, settings, 0)
	expect("a damaged record", 3)

	record, err := os.ReadFile(filepath.Join("testdata", "cache-v1.json"))
	must(t, errors.Join(err, os.WriteFile(r.Dir+".json", record, 0o600)))
	if r := run(t, settings, 0); r.Status != simulator.TimedOut || !strings.HasPrefix(r.Reason, "stopped at the time limit of 1h0m0s") {
		t.Errorf("a record of version 1 gives %+v", r)
	}

	write(t, dir, "spec.yaml", strings.Replace(sayTime, "say", "crash", 1))
	run(t, settings)
	run(t, settings)
	expect("a failure", 4)
	s, err := settings.Open()
	must(t, err)
	s.RetryFailures = true
	for range 2 {
		_, err = s.Run(t.Context(), simulator.Point{0})
		must(t, err)
	}
	expect("a failure that is to be tried again", 5)
}

func TestNoGrandchildOutlivesARun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows loses sight of a child whose parent has ended")
	}
	for _, how := range []string{"time limit", "cancellation", "abandon"} {
		dir := t.TempDir()
		mode, alive := "hang", filepath.Join(dir, "alive")
		if how == "abandon" {
			mode = how
		}
		settings := write(t, dir, "spec.yaml", fmt.Sprintf("command: [CHILD, %s, '%s', '{n}']\nknobs: {n: [1]}\ntime: {key: time}", mode, alive))
		ctx, stop := context.WithCancel(t.Context())
		go func() {
			for how == "cancellation" && ctx.Err() == nil {
				time.Sleep(time.Millisecond)
				if exists(alive) {
					stop()
				}
			}
		}()
		var got string
		// A timeout is tried again under a longer limit, which a slow machine needs for the grandchild to start.
		for limit := 0.2; !exists(alive); limit *= 2 {
			if how == "time limit" {
				settings.TimeLimit = fmt.Sprint(limit)
			}
			s, err := settings.Open()
			must(t, err)
			r, err := s.Run(ctx, simulator.Point{0})
			got = fmt.Sprintf("%q %t", r.Status, errors.Is(err, context.Canceled))
		}
		stop()
		if want := map[string]string{"time limit": `"timeout" false`, "cancellation": `"" true`, "abandon": `"ok" false`}[how]; got != want {
			t.Errorf("%s: got %s, want %s", how, got, want)
		}
		patient, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		lock := flock.New(alive + ".lock")
		if _, err := lock.TryLockContext(patient, time.Millisecond); err != nil {
			t.Errorf("%s: the grandchild lives on: %v", how, err)
		}
		cancel()
		must(t, lock.Unlock())
	}
}

func TestAFailureEarnsLessThanAnySuccessAndOnlyFailuresStopTheSearch(t *testing.T) {
	dir := t.TempDir()
	problem, err := write(t, dir, "spec.yaml", strings.Replace(sayTime, "[1, 2]", "[1, 1e9, oops]", 1)).Problem()
	must(t, err)
	must(t, envs.Prepare(t.Context(), problem, 2))
	instance, _ := problem.Generate(nil)
	last := 0.0
	for option := range 3 {
		episode, _ := instance.Start(t.Context(), envs.TimeWeight(1))
		outcome, err := episode.Step(t.Context(), 0, option)
		if err != nil || !(outcome.Reward < last && outcome.Reward >= -1) || episode.Objectives().Time*0 != 0 {
			t.Errorf("option %d earns %v after %v, with %+v: %v", option, outcome.Reward, last, episode.Objectives(), err)
		}
		last = outcome.Reward
	}

	problem, err = write(t, dir, "spec.yaml", strings.Replace(sayTime, "say", "crash", 1)).Problem()
	must(t, err)
	if err := envs.Prepare(t.Context(), problem, 2); err == nil || !strings.Contains(err.Error(), "cheese") {
		t.Errorf("a simulator that always fails gave %v", err)
	}
}

func TestBadSpecsNameTheirFault(t *testing.T) {
	const good = "command: [CHILD, say]\nfiles: [a.txt, b.json]\nknobs:\n  - {name: n, choices: [1, 2], file: a.txt}\ntime: {key: time}\n"
	for want, edit := range map[string][2]string{
		"line 1: command must be a list":               {"[CHILD, say]", "./sim --fast"},
		"the simulator cannot be run":                  {"CHILD", "./absent"},
		`line 3: unknown field "nobs"`:                 {"knobs", "nobs"},
		"needs command, knobs and time":                {"time: {key: time}", ""},
		`line 4: the knob "n" goes nowhere`:            {", file: a.txt", ""},
		`goes into "c.txt", which is not under files`:  {"file: a.txt", "file: c.txt"},
		`a.txt: no line begins with the key "m"`:       {"name: n", "name: m"},
		`b.json: there is no key "n.x"`:                {"file: a.txt", "file: b.json, key: n.x"},
		`holds 1, so its value cannot be the text "x"`: {"[1, 2], file: a.txt", "[1, x], file: b.json"},
		`the key "twice" is on more than one line`:     {"name: n", "name: twice"},
		`line 4: knob "n": the choice "1" is empty`:    {"[1, 2]", "[1, 1]"},
		"passes the limit of 4096 values":              {"choices: [1, 2]", "range: [0, 9007199254740992]"},
		"a range must rise":                            {"choices: [1, 2]", "range: [0, 8], factor: 2"},
		`"0.5" is not a whole number`:                  {"choices: [1, 2]", "range: [0.5, 8]"},
		`a knob cannot be named "Time"`:                {"name: n", "name: Time, key: n"},
		`both set "n" in a.txt`:                        {"time:", "  - {name: m, key: n, choices: [1], file: a.txt}\ntime:"},
		`line 2: "../a.txt" must name a file inside`:   {"[a.txt, b.json]", "{../a.txt: a.txt}"},
		"absent.txt": {"b.json]", "absent.txt]"},
		"line 5: time: give one of column, key and":     {"{key: time}", "{file: out}"},
		"the pattern needs exactly one group":           {"{key: time}", "{pattern: time}"},
		`there is no output "latency"`:                  {"{key: time}", "latency"},
		"a.txt is both an input and where time is read": {"{key: time}", "{key: n, file: a.txt}"},
		`line 5: time_limit "0": it must be from`:       {"time:", "time_limit: 0\ntime:"},
	} {
		_, err := write(t, t.TempDir(), "spec.yaml", strings.Replace(good, edit[0], edit[1], 1), "a.txt", "n: 0\ntwice: 1\ntwice: 2", "b.json", `{"n": 1}`).Open()
		if err == nil || !strings.Contains(err.Error(), "spec.yaml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
