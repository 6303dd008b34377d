//go:build unix

package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/place"
)

var fixtureData = filepath.Join(fixtureRun, "validation.npz")

func TestALongSearchShowsProgressAndCtrlCKeepsItsBest(t *testing.T) {
	out := filepath.Join(t.TempDir(), "front.json")
	cmd := ppotrain(t, "place "+fixtureData+" --methods cloud+search --search-seconds 60 --threads 1 --out", out)
	if status := stopAfter(t, cmd, "cloud+search is ", 0, os.Interrupt); status != exitInterrupted {
		t.Fatalf("the exit status is %d", status)
	}
	var written struct{ Front place.Front }
	text, err := os.ReadFile(out)
	must(t, err, json.Unmarshal(text, &written))
	unlabelled := func(s place.Schedule) bool { return !strings.HasSuffix(s.Method, "+search") }
	if len(written.Front) < 2 || slices.ContainsFunc(written.Front, unlabelled) {
		t.Errorf("the search from one schedule left %s", text)
	}
}

func TestCtrlCKeepsTheMethodsThatEvalHadFinished(t *testing.T) {
	out := filepath.Join(t.TempDir(), "results.csv")
	cmd := ppotrain(t, "eval --methods ppo,cloud+search --search-seconds 60 --dir "+fixtureRun+" --out", out)
	var table strings.Builder
	cmd.Stdout = &table
	status := stopAfter(t, cmd, "evaluated ppo", 0, os.Interrupt)
	text, err := os.ReadFile(out)
	must(t, err)
	for _, kept := range []string{string(text), table.String()} {
		if status != exitInterrupted || !strings.Contains(kept, "ppo") || strings.Contains(kept, "cloud") {
			t.Errorf("eval exited with %d, and left %s", status, kept)
		}
	}
}
