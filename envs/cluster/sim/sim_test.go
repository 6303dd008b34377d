package sim_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

// simulate runs the rows of a workload on one node of two GPUs. A job of toy takes 300 s on one GPU at the batch 10.
func simulate(t *testing.T, scheduler sim.Scheduler, measured bool, rows string) (*sim.Result, error) {
	t.Helper()
	dir, config := t.TempDir(), sim.Config{Nodes: 1, GPUsPerNode: 2, MeasuredDelays: measured}
	overrides, path := filepath.Join(dir, "limits.yaml"), filepath.Join(dir, "workload.csv")
	must(t, os.WriteFile(overrides, []byte("- {name: toy, first_delay: 100, restart_delay: 5, inference_delay: 7}"), 0o600))
	must(t, os.WriteFile(path, []byte("name,time,application,num_replicas,batch_size\n"+strings.ReplaceAll(rows, " ", "\n")), 0o600))
	set, err := traces.Read("../testdata/traces", overrides)
	must(t, err)
	workload, _, err := sim.ReadWorkload(path, set, config)
	if err != nil {
		return nil, err
	}
	return sim.Run(t.Context(), config, workload, scheduler)
}

func TestWorkedExamples(t *testing.T) {
	const queue = "a,0,toy,1,10 wide,1,toy,2,20 c,2,toy,1,10"
	for _, c := range []struct {
		scheduler string
		measured  bool
		rows      string
		want      string
	}{
		{"fifo", false, "a,0,toy,1,10 b,120,toy,1,10", "a,0,390,330 b,120,450,330"},
		{"fifo", true, "late,86400.5,toy,1,10", "late,86400.5,86860,400"},
		{"fifo", false, "=1+1,5,infer-toy,, b,5,Infer-BERT,9,9", "'=1+1,5,87,27 b,5,88,28"},
		// On two GPUs at the batch 20, the epochs take 62.5, 62.5 and 125 s, and their ends are rounded.
		{"fifo", false, queue, "a,0,390,330 wide,1,699,558 c,2,1050,330"},
		{"tiresias", false, queue, "a,0,390,330 wide,1,699,558 c,2,390,330"},
		// Alone, a job gets both GPUs. It gives one up while another is there.
		{"optimus", true, "a,0,toy,1,20 b,200,infer-toy,1,1", "a,0,440,700 b,200,267,27"},
	} {
		result, err := simulate(t, sim.Baseline(c.scheduler), c.measured, c.rows)
		must(t, err)
		var text bytes.Buffer
		must(t, result.WriteCSV(&text))
		if got := strings.Join(strings.Fields(text.String())[1:], " "); got != c.want {
			t.Errorf("%s on %s:\ngot  %s\nwant %s", c.scheduler, c.rows, got, c.want)
		}
	}
}

func TestTiresiasPausesAJobAfterSixteenGPUHours(t *testing.T) {
	set, err := traces.Synthetic("")
	must(t, err)
	large, err := set.Application("synthetic-large")
	must(t, err)
	workload := []sim.Request{{Name: "a", Application: large, GPUs: 64, Batch: 4096}, {Name: "b", Submitted: 100, Application: large, GPUs: 64, Batch: 4096}}
	result, err := sim.Run(t.Context(), sim.DefaultConfig(), workload, new(sim.Tiresias))
	must(t, err)
	if got := fmt.Sprint(result.Timeline[:2], result.Timeline[2].Job, result.Summary().Restarts); got != "[{0 60 960 64} {1 960 1860 64}] 0 2" {
		t.Errorf("got %s", got)
	}
}

func TestSummary(t *testing.T) {
	result, err := simulate(t, sim.FIFO{}, false, "a,30,toy,1,10 b,120,toy,1,10")
	must(t, err)
	if got := fmt.Sprintf("%.4g", []float64{result.Summary().Mean, result.Summary().P99, result.Summary().Makespan, result.Summary().GPUHours}); got != "[345 359.7 420 0.1833]" {
		t.Errorf("got %s", got)
	}
}

type idler struct{}

func (idler) Schedule(*sim.Simulation) error { return nil }

func TestBadWorkloadsNameTheirFault(t *testing.T) {
	for rows, want := range map[string]string{
		"":                          "there is no job",
		"a,0,tyo,1,10":              `line 2: job "a": unknown application "tyo"`,
		"a,0,toy,3,10":              `line 2: job "a": it asks for 3 GPUs, but the cluster has 2`,
		"#1,0,toy,1,10":             `line 2: "#1" could begin a comment or be a value`,
		"#DIV/0!,0,toy,1,10":        `line 2: "#DIV/0!" could begin a comment or be a value`,
		"#N/A,0,toy,1,10":           `line 2: "#N/A" could begin a comment or be a value`,
		"a,0,toy,0,10":              "it asks for 0 GPUs",
		"a,0,toy,1,41":              `line 2: job "a": toy: the batch 41 is outside the measured range of 10 to 40`,
		"a,-1,toy,1,10":             "its time is -1",
		"a,1e300,toy,1,10":          "its time is 1e+300",
		"a,315359999,toy,1,10":      "limit of 10 simulated years",
		"a,0,toy,1.5,10":            "line 2: column num_replicas",
		"a,0,toy,1,10 a,0,toy,1,10": `line 3: duplicate name "a"`,
	} {
		if _, err := simulate(t, sim.FIFO{}, false, rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rows, err, want)
		}
	}
	if _, err := simulate(t, idler{}, false, "a,0,toy,1,10"); err == nil || !strings.Contains(err.Error(), "would never end") {
		t.Errorf("a scheduler that starts nothing gave %v", err)
	}
}
