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

var fixtureRun, fixtureData = filepath.Join("testdata", "v1"), filepath.Join("testdata", "v1", "validation.npz")

func TestFilesAreWrittenThoughNobodyReadsTheTables(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err, reader.Close())
	defer writer.Close()
	dir := t.TempDir()
	for words, files := range map[string][]string{
		"place " + fixtureData + " --moves 0 --plot": {"table.json", "table.png"},
		"place " + fixtureData + " --moves 0 --json": {"printed.json"},
		"eval --data " + fixtureData:                 {"results.csv"},
	} {
		cmd := ppotrain(t, words+" --dir "+fixtureRun+" --out", filepath.Join(dir, files[0]))
		if cmd.Stdout = writer; cmd.Run() == nil {
			t.Errorf("%s did not notice the closed pipe", words)
		}
		for _, file := range files {
			if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
				t.Errorf("%s: %v", words, err)
			}
		}
	}
}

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
