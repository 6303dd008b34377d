package simulator_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/simulator"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/table"
)

func recorded(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(reference.Data(t, "astrasim/"+name))
	must(t, err)
	return string(text)
}

func recordedInputs(t *testing.T, program string) *simulator.Settings {
	t.Helper()
	input := func(name string) string { return reference.Data(t, "astrasim/inputs/"+name) }
	return &simulator.Settings{AstraSim: program, System: input("system_base.txt"), Networks: input("network.json"), Workloads: input("workload.txt"), Cache: t.TempDir()}
}

func realProgram(t *testing.T) string {
	return reference.Program(t, "ASTRA_SIM", "the program AnalyticalAstra of ASTRA-sim 1.0")
}

func TestAllFiveResultFilesAreRead(t *testing.T) {
	t.Setenv(recording, reference.Data(t, "astrasim/runs/best"))
	t.Setenv(ending, "0")
	r := run(t, recordedInputs(t, self(t)), 4, 5, 0, 1, 0, 0)
	o := r.Outputs
	if _, unused := o["PayloadSize_Dim3"]; unused || r.Time != 515.397 || r.Cost != 33298 {
		t.Errorf("got %+v", r)
	}
	// The layers' compute times add up to the total, and two files give the third dimension's latency.
	got := fmt.Sprintf("%.3f %.3f %.6f %.6f %.3f %t", o["fwd_compute"]+o["wg_compute"]+o["ig_compute"], o["ComputeTime"],
		o["AverageChunkLatency_Dim2"], o["avg_chunk_delay_dimension_1"], o["workload_finished_at"], o["dim3_util"] > 50 && o["dim3_util"] < 100)
	if want := "256.890 256.890 8.211889 1.099938 515.397 true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if system, _ := os.ReadFile(filepath.Join(r.Dir, "system.txt")); string(system) != recorded(t, "runs/best/system.txt") {
		t.Errorf("the system file is not the recorded one:\n%s", system)
	}
}

func TestRecordedFailuresAreNeverScores(t *testing.T) {
	for name, want := range map[string]string{
		"bad_scheduling_policy": "crashed exit status 1; it said: unknown value for scheduling policy", "splits_zero": "crashed ",
		"chunks_zero": "missing backend_end_to_end.csv: it has no values", "oneRing": "crashed .*Same key entry",
		"shared_folder": `missing backend_end_to_end.csv: it has a row of the run "sample_all_reducesample_all_reduce"`,
	} {
		dir := reference.Data(t, "astrasim/invalid/"+name)
		status, _ := os.ReadFile(filepath.Join(dir, "exit_code.txt"))
		t.Setenv(recording, dir)
		t.Setenv(ending, cmp.Or(string(status), "0"))
		if r := run(t, recordedInputs(t, self(t))); !regexp.MustCompile("^"+want).MatchString(string(r.Status)+" "+r.Reason) || r.Time != 0 {
			t.Errorf("%s: got %+v, want %s", name, r, want)
		}
	}
}

// probe returns settings with one of the changes of invalid/summary.csv, and a single knob that changes nothing.
func probe(t *testing.T, program, name, change string) *simulator.Settings {
	t.Helper()
	system := strings.NewReplacer("splits: 16", "splits: 2").Replace(recorded(t, "inputs/system_base.txt"))
	workload, paths := recorded(t, "inputs/workload.txt"), map[string]string{"network": "network.json", "workload": "workload.txt"}
	var network, changes map[string]json.RawMessage
	must(t, json.Unmarshal([]byte(recorded(t, "inputs/network.json")), &network))
	_ = json.Unmarshal([]byte(change), &changes)
	switch name { // some changes are told by their names alone
	case "no_space_after_colon":
		system = strings.ReplaceAll(system, ": ", ":")
	case "workload_bad_collective":
		workload = strings.ReplaceAll(workload, "ALLREDUCE", "ALLREDUCEE")
	}
	var arguments []string
	for key, raw := range changes {
		value := strings.Trim(string(raw), `"`)
		input, isPath := strings.CutSuffix(key, "-configuration")
		switch {
		case isPath:
			paths[input] = value
		case network[key] != nil:
			network[key] = raw
		case regexp.MustCompile(`^(path|stat_row|unknown_flag)`).MatchString(name):
			arguments = append(arguments, "--"+key+"="+value)
		default:
			system = regexp.MustCompile(`(?m)^`+key+`:.*\n`).ReplaceAllString(system, "")
			if value != "null" {
				system += key + ": " + value + "\n"
			}
		}
	}
	maps.DeleteFunc(network, func(_ string, raw json.RawMessage) bool { return string(raw) == "null" })
	text, err := json.Marshal(network)
	must(t, err)
	return write(t, t.TempDir(), "system.txt", system, "workload.txt", workload, "network.json", string(text), "spec.yaml", fmt.Sprintf(
		"astra_sim: '%s'\nsystem: system.txt\nnetwork: %s\nworkload: %s\ncommand: [%s]\nknobs: {endpoint-delay: [1]}",
		program, paths["network"], paths["workload"], strings.Join(arguments, ", ")))
}

// checkProbes requires the three valid probes to score, and every other case to be refused or to fail.
func checkProbes(t *testing.T, program string) {
	cases, valid := 0, map[string]bool{"control_valid": true, "splits_float": true, "separate_log_off": true}
	must(t, table.Each("summary.csv", []byte(recorded(t, "invalid/summary.csv")), []string{"case", "change"}, func(row *table.Row) error {
		name := row.Text("case")
		// The stand-in gives a score wherever ASTRA-sim gave one under the usual names.
		t.Setenv(ending, row.Text("exit_code"))
		t.Setenv(recording, reference.Data(t, "astrasim/invalid/chunks_zero"))
		if row.Text("CommsTime") != "" {
			t.Setenv(recording, reference.Data(t, "astrasim/runs/base"))
		}
		settings := probe(t, program, name, row.Text("change"))
		cases++
		if row.Text("exit_code") == "timeout" {
			settings.TimeLimit = "0.5"
		}
		if _, err := settings.Open(); err != nil {
			t.Logf("%s: refused: %v", name, err)
			if valid[name] {
				t.Fail()
			}
			return nil
		}
		r := run(t, settings)
		t.Logf("%s: %s %v %.100s", name, r.Status, r.Time, r.Reason)
		if valid[name] != (r.Status == simulator.OK) {
			t.Fail()
		}
		return nil
	}))
	if cases != 32 {
		t.Errorf("there are %d cases", cases)
	}
}

func TestInvalidCasesOnTheStandIn(t *testing.T)       { checkProbes(t, self(t)) }
func TestInvalidCasesOnTheRealSimulator(t *testing.T) { checkProbes(t, realProgram(t)) }

// sample runs some random points, and returns the results by their knobs' values, joined by commas.
func sample(t *testing.T, settings *simulator.Settings, count int) (simulator.Space, map[string]simulator.Result) {
	t.Helper()
	s, err := settings.Open()
	must(t, err)
	rng := rand.New(rand.NewPCG(1, 2))
	results := map[string]simulator.Result{}
	for len(results) < count {
		point := s.Space().Draw(rng)
		result, err := s.Run(t.Context(), point)
		must(t, err)
		results[strings.Join(s.Space().Values(point), ",")] = result
	}
	return s.Space(), results
}

func TestTheRealSimulatorMatchesTheRecordedGrid(t *testing.T) {
	space, visited := sample(t, recordedInputs(t, realProgram(t)), 24)
	must(t, table.Each("sweep.csv", []byte(recorded(t, "sweep.csv")), []string{"CommsTime"}, func(row *table.Row) error {
		key := strings.Join(row.Cells()[:len(space)], ",")
		if trial, found := visited[key]; found {
			for _, name := range []string{"CommsTime", "ExposedCommsTime", "Cost", "TotalPayloadSize", "AverageChunkLatency_Dim2"} {
				if trial.Outputs[name] != row.Float(name) {
					t.Errorf("%s: %s is %v, and was recorded as %s; %s", key, name, trial.Outputs[name], row.Text(name), trial.Reason)
				}
			}
			delete(visited, key)
		}
		return nil
	}))
	if len(visited) > 0 {
		t.Errorf("these are not in the recorded grid: %v", visited)
	}
}

func TestNetworkKnobsGiveTheRealSimulatorAFront(t *testing.T) {
	settings := recordedInputs(t, realProgram(t))
	settings.NetworkKnobs = true
	_, results := sample(t, settings, 40)
	var points []envs.Objectives
	for _, result := range results {
		if result.Status == simulator.OK {
			points = append(points, result.Objectives)
		}
	}
	if front := pareto.NonDominated(points); len(front) < 3 {
		t.Errorf("the front has %d points", len(front))
	}
}

func TestThePresetsKnobsAndChecks(t *testing.T) {
	const network = `{"topology-name": "Hierarchical", "dimensions-count": 2, "topologies-per-dim": ["Ring", "Switch"], "dimension-type": ["N", "P"],
		"units-count": [2, 4], "links-count": [2, 1], "link-bandwidth": [10, 3], "link-latency": [1, 1], "nic-latency": [0, 0],
		"router-latency": [0, 0], "hbm-latency": [1, 1], "hbm-bandwidth": [1, 1], "hbm-scale": [0, 0]}`
	system := "scheduling-policy: FIFO\r\ncollective-optimization: baseline\r\n\r\npreferred-dataset-splits: 4\r\n"
	for _, collective := range []string{"all-reduce", "all-gather", "reduce-scatter", "all-to-all"} {
		system += collective + "-implementation: ring_halvingDoubling\r\n"
	}
	files := []string{
		"spec.yaml", "astra-sim: '" + self(t) + "'\nsystem: s.txt\nnetwork: [four.json, six.json]\nworkload: w.txt\nnetwork knobs: yes",
		"s.txt", system, "four.json", network, "six.json", strings.Replace(network, "[2, 4]", "[2, 6]", 1),
		"w.txt", "DATA\n1\nonly -1 5 NONE 0 5 NONE 0 5 ALLREDUCE 1024 5\n",
	}
	settings := write(t, t.TempDir(), files...)
	s, err := settings.Open()
	must(t, err)
	if got := fmt.Sprint(s.Space()[0], s.Space()[8], s.Space().Size()); got != "{network [four.json six.json]} {link-bandwidth.1 [1.5 3 6 12]} 15360" {
		t.Errorf("got %s", got)
	}
	if r := run(t, settings, 1); r.Status != simulator.Refused || !strings.Contains(r.Reason, "6 units are no power of two") {
		t.Errorf("got %+v", r)
	}
	for want, edit := range map[string][2]string{
		`w.txt: line 3: the weight-gradient collective is "ALLREDUCED"`: {"ALLREDUCE", "ALLREDUCED"},
		`w.txt: line 3: the weight-gradient size is "1e3"`:              {"1024", "1e3"},
		"w.txt: line 3: the file ends where layer 2 of 2":               {"DATA\n1", "DATA\n2"},
		"names 1 of the algorithms for the network's 2 dimensions":      {"ring_halving", "halving"},
		"s.txt: line 4: preferred-dataset-splits is \"0\"":              {"splits: 4", "splits: 0"},
		"four.json: link-bandwidth has 1 entries":                       {"[10, 3]", "[10]"},
		"four.json: line 2": {`"units-count":`, `"units-count"`},
	} {
		edited := make([]string, len(files))
		for i, text := range files {
			edited[i] = strings.ReplaceAll(text, edit[0], edit[1])
		}
		if _, err := write(t, t.TempDir(), edited...).Open(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
