package cli

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/ppotrain/ppotrain/internal/reference"
)

func TestReferenceBadFiles(t *testing.T) {
	for name, fault := range map[string]string{
		"count_mismatch":       `"adj": its count of instances is 1, but "times" has 2`,
		"missing_feat":         `"feat" is missing`,
		"nan_cost":             `instance \d+: array "feat": device \d+: cost is NaN`,
		"ragged_devices":       `"feat": .*ragged`,
		"transposed_adjacency": `"adj": instance \d+: .*transposed`,
		"truncated":            `truncated`,
		"zero_speed":           `instance \d+: array "feat": device \d+: speed is 0`,
	} {
		path := reference.Data(t, "placement/bad/"+name+".npz")
		for _, words := range []string{"inspect", "eval --methods single --data", "pareto --dir " + t.TempDir() + " --validation"} {
			if _, stderr := expect(t, exitBadInput, ppotrain(t, words, path)); !regexp.MustCompile(name + `\.npz: .*` + fault).MatchString(stderr) {
				t.Errorf("%s %s: %s", words, name, stderr)
			}
		}
	}
}

func TestTrainedPoliciesReachTheProvenOptimumAndUntrainedOnesDoNot(t *testing.T) {
	data, optimum := reference.Data(t, "placement/test_3_9.npz"), reference.Data(t, "placement/test_3_9.optimum.csv")
	dir := t.TempDir()
	gaps := func(updates string) (mean, worst float64) {
		expect(t, 0, ppotrain(t, "pareto --jobs 3 --devices 9 --hidden 16 --updates "+updates+" --fresh --dir", dir))
		stdout, _ := expect(t, 0, ppotrain(t, "eval --json --dir", dir, "--data", data, "--optimum", optimum))
		var report evalReport
		must(t, json.Unmarshal([]byte(stdout), &report))
		return report.Methods[0].Gap.Mean, *report.Methods[0].WorstGap
	}
	if mean, _ := gaps("0"); mean < 5 {
		t.Errorf("an untrained network is only %.2f%% off, so the test shows no learning", mean)
	}
	if mean, worst := gaps("10"); mean < -1e-3 || mean > 0.5 || worst > 2 {
		t.Errorf("the gap is %.2f%%, and %.2f%% at the worst weight", mean, worst)
	}
}
