package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

// scatterGather has a wide stage between two chains, on some nodes of four tasks each.
func scatterGather(nodes int, work float64) *gen.Workflow {
	const width, chain = 300, 3
	w, rng := new(gen.Workflow), rand.New(rand.NewPCG(3, 4))
	for i := range nodes {
		w.Devices = append(w.Devices, node(fmt.Sprint("node-", i), 8, 0))
	}
	add := func(group string, parents ...int32) int32 {
		task := int32(len(w.Tasks))
		w.Tasks = append(w.Tasks, gen.Task{ID: fmt.Sprint(task), Group: group, Work: work * (0.5 + rng.Float64()),
			Cores: 2})
		for _, parent := range parents {
			w.Dependencies = append(w.Dependencies, gen.Dependency{Parent: parent, Child: task})
		}
		return task
	}
	last := []int32{add("fetch")}
	for i := range 2 * chain {
		if i == chain {
			parent := last[0]
			for last = nil; len(last) < width; {
				last = append(last, add("wide", parent))
			}
		}
		last = []int32{add(fmt.Sprint("step", i), last...)}
	}
	return w
}

// recorded plays a run whose length is a little off, as no real engine is the model.
func recorded(t *testing.T, e Engine, w *gen.Workflow, off float64) Run {
	t.Helper()
	p, err := e.Predict(w, nil)
	if err != nil {
		t.Fatal(err)
	}
	run := Run{Workflow: w, Seconds: p.Time * off}
	for _, slot := range p.Tasks {
		run.Starts = append(run.Starts, math.Round(slot.Start+e.Overhead))
	}
	return run
}

func TestAFitOnOneSizePredictsTheOthers(t *testing.T) {
	sizes := []int{1, 5, 21}
	for _, truth := range []Engine{{Overhead: 12, Dispatch: 0.05}, {Overhead: 5, Dispatch: 1.5}} {
		for _, size := range sizes {
			e, err := Fit(t.Context(), []Run{recorded(t, truth, scatterGather(size, 20), 1.04)})
			if err != nil {
				t.Fatal(err)
			}
			for _, other := range sizes {
				w := scatterGather(other, 20)
				if got, want := recorded(t, e, w, 1).Seconds,
					recorded(t, truth, w, 1).Seconds; math.Abs(got/want-1) > 0.15 {
					t.Errorf("%v on %d nodes was fitted as %v, which gives %.0f s on %d; want %.0f",
						truth, size, e, got, other, want)
				}
			}
		}
	}
}

func TestLengthsAloneGiveTheConstantsIfTheRunsDiffer(t *testing.T) {
	truth := Engine{Overhead: 10, Dispatch: 1, Bandwidth: 50}
	var runs []Run
	for _, c := range []struct {
		nodes int
		bytes float64
	}{{1, 0}, {21, 0}, {21, 200e6}} {
		w := scatterGather(c.nodes, 10)
		for i := range w.Tasks {
			w.Tasks[i].External = c.bytes
		}
		runs = append(runs, Run{Workflow: w, Seconds: recorded(t, truth, w, 1).Seconds})
	}
	e, err := Fit(t.Context(), runs)
	if off := math.Abs(e.Overhead/10-1) + math.Abs(e.Dispatch-1) + math.Abs(e.Bandwidth/50-1); err != nil || off > 0.1 {
		t.Errorf("got %v, %v; want %v", e, err, truth)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Fit(stopped, runs); !errors.Is(err, context.Canceled) {
		t.Errorf("a fit that was stopped gave %v", err)
	}
	runs[1].Seconds = 0
	if _, err := Fit(t.Context(), runs); err == nil || !strings.Contains(err.Error(), "run 2: its length is 0") {
		t.Errorf("a run of no length gave %v", err)
	}
}

func TestCalibrations(t *testing.T) {
	const version1 = "testdata/v1.yaml"
	want := Engine{Overhead: 13.5, Dispatch: 0.25, Bandwidth: 120}
	var written bytes.Buffer
	if err := want.WriteCalibration(&written); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadCalibration(version1); err != nil || got != want {
		t.Errorf("%s gave %v, %v", version1, got, err)
	}
	path := filepath.Join(t.TempDir(), "engine.yaml")
	for content, fault := range map[string]string{
		written.String(): "",
		"\ufeffOverhead: 13,5\r\ndispatch: 250 ms\r\nstore_mb_s: 120\r\n": "",
		"format_version: 2\nqueue: 5\n":                                   "format version 2 is newer",
		"overhead_s: 1\ndispatch_s: -1\n":                                 "line 2: the time between dispatches is -1",
		"overhead_s: soon\n":                                              `line 1: overhead_s: "soon" is not a time`,
		"overhed_s: 1\n":                                                  `line 1: unknown field "overhed_s"`,
		"":                                                                "expected YAML with overhead_s",
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadCalibration(path)
		if fault == "" && got != want || (err == nil) != (fault == "") || err != nil &&
			!strings.Contains(err.Error(), fault) {
			t.Errorf("%q gave %v, %v; want %q", content, got, err, fault)
		}
	}
}

func TestAWaitForUnknownRequestsIsNotTakenForOverhead(t *testing.T) {
	// Eight tasks of 100 s took turns for memory, 3 s apart, though what they used would let them run side by side.
	w := &gen.Workflow{Devices: []gen.Device{{Name: "box", Speed: 1, Bandwidth: 1, Cores: 8, Memory: 16}}}
	run := Run{Workflow: w, Seconds: 9 * 103}
	for task := range int32(9) {
		w.Tasks = append(w.Tasks, gen.Task{ID: string('a' + task), Group: "step", Work: 100, Memory: 1, Used: gen.Resources{Memory: 1}})
		run.Starts = append(run.Starts, 103*float64(task))
		if task > 0 {
			w.Dependencies = append(w.Dependencies, gen.Dependency{Child: task})
		}
	}
	if e, err := Fit(t.Context(), []Run{run}); err != nil || e != (Engine{Overhead: 3}) || !run.LacksRequests() {
		t.Errorf("the constants are %+v, %v", e, err)
	}
}
